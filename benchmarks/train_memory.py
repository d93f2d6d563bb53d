"""Peak memory of `csda train` on many labelled photos of 20 MP.

python benchmarks/train_memory.py WORK [--count 2000]
"""

import argparse
from pathlib import Path

from edges import write_scenes
from speed import CSDA, measure

from csda.files import write_csv

DISTINCT = 10

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("work", type=Path)
parser.add_argument("--count", type=int, default=2000)
args = parser.parse_args()
write_scenes(args.work, range(DISTINCT))
data, rows = args.work / f"data-{args.count}", []
data.mkdir(exist_ok=True)
for number in range(args.count):
    scene = number % DISTINCT
    row = {
        "image": f"{number}.jpg",
        "mask": f"{number}.png",
        "split": "train" if scene > 1 else "val",
    }
    for link, original in (
        (row["image"], f"images/{scene}.jpg"),
        (row["mask"], f"masks/{scene}.png"),
    ):
        if not (data / link).exists():
            (data / link).hardlink_to(args.work / original)
    rows.append(row)
write_csv(data / "manifest.csv", list(rows[0]), rows)
model = args.work / "model"
seconds, peak = measure(*CSDA, "train", data, "-o", model, "--epochs", 1, out=model)
print(f"{args.count} photos, one epoch: {seconds:.0f} s, {peak:.0f} MB at the peak")
