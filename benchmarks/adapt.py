"""Adapt the bundled model to its two worst sources in `cameras`, with the default command.

python benchmarks/adapt.py DATA WORK

Every other photo of each source trains, and the rest are scored. DATA holds `cameras` and
`closeups`. The adapted model has seen `cameras`, so it must never be shipped.
"""

import argparse
import csv
import subprocess
import sys
import time
from pathlib import Path

import csda
from csda.files import write_csv


def halves(cameras: Path, sources: list[str], work: Path) -> tuple[Path, Path]:
    """Two manifests: of the photos to learn from, and of those to score."""
    rows = list(csv.DictReader((cameras / "manifest.csv").read_text().splitlines()))
    manifests = work / "learn.csv", work / "score.csv"
    for first, manifest in enumerate(manifests):
        half = [
            {"image": cameras / row["image"], "mask": cameras / row["mask"], "site": source}
            for source in sources
            for row in [row for row in rows if row["site"] == source][first::2]
        ]
        write_csv(manifest, ["image", "mask", "site"], half)
    return manifests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    args, train_options = parser.parse_known_args()
    data, work = args.data.resolve(), args.work
    sites = csda.evaluate(data / "cameras", work / "before")["sites"]
    worst = sorted(sites, key=lambda source: sites[source]["mean"]["iou"])[:2]
    to_learn, to_score = halves(data / "cameras", worst, work)
    model, start = work / "adapted", time.monotonic()
    command = ["train", to_learn, "-o", model, "--from", "bundled", "--overwrite", *train_options]
    subprocess.run([sys.executable, "-m", "csda", *command], check=True)
    print(f"Adapting took {time.monotonic() - start:.0f} s.")
    print("| Photos | Count | IoU before | After | Change in error |\n|---|---|---|---|---|")
    for name, labelled, split in (("half", to_score, "all"), ("val", data / "closeups", "val")):
        metrics = csda.evaluate(labelled, work / name, model=model, against="bundled", split=split)
        for site, both in metrics["comparison"]["sites"].items():
            before, after = (both[which]["mean"]["iou"] for which in ("against", "model"))
            change = (1 - after) / (1 - before) - 1
            count = both["model"]["photos"]
            print(f"| {site} | {count} | {before:.3f} | {after:.3f} | {change:+.0%} |")


if __name__ == "__main__":
    main()
