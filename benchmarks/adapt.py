"""Adapt the bundled model to its two worst sources in `cameras`, with the default command.

python benchmarks/adapt.py DATA WORK

Every other photo of those sources trains, and the rest of `cameras` is scored. Then the halves
change places. DATA holds `cameras` and `closeups`. Never ship a model that has seen `cameras`.
"""

import argparse
import csv
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import csda
from csda.files import write_csv


def divide(cameras: Path, sources: list[str], first: int, work: Path) -> tuple[Path, Path]:
    """Two manifests: of every other photo of the sources, from `first` on, and of all the rest."""
    rows = [
        {"image": cameras / row["image"], "mask": cameras / row["mask"], "site": row["site"]}
        for row in csv.DictReader((cameras / "manifest.csv").read_text().splitlines())
    ]
    half = [row for site in sources for row in [r for r in rows if r["site"] == site][first::2]]
    manifests = work / f"learn-{first}.csv", work / f"score-{first}.csv"
    for manifest, part in zip(manifests, (half, [r for r in rows if r not in half]), strict=True):
        write_csv(manifest, ["image", "mask", "site"], part)
    return manifests


def changes(model: Path, labelled: Path, split: str) -> Iterator[str]:
    """For each site, the cells of the table that compare the model with the bundled one."""
    out = model.with_name(f"{model.name}-{split}")
    metrics = csda.evaluate(labelled, out, model=model, against="bundled", split=split)
    for site, both in metrics["comparison"]["sites"].items():
        before, after = (both[which]["mean"]["iou"] for which in ("against", "model"))
        change, count = (1 - after) / (1 - before) - 1, both["model"]["photos"]
        yield f"{site} | {count} | {before:.3f} | {after:.3f} | {change:+.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    args, train_options = parser.parse_known_args()
    data, work = args.data.resolve(), args.work
    sites = csda.evaluate(data / "cameras", work / "before")["sites"]
    worst = sorted(sites, key=lambda source: sites[source]["mean"]["iou"])[:2]
    table = ["| Learnt from | Scored on | Count | IoU before | After | Change in error |"]
    table.append("|---" * 6 + "|")
    for first, half in enumerate(("odd", "even")):
        to_learn, to_score = divide(data / "cameras", worst, first, work)
        model, start = work / half, time.monotonic()
        command = ["train", to_learn, "-o", model, "--from", "bundled", "--overwrite"]
        subprocess.run([sys.executable, "-m", "csda", *command, *train_options], check=True)
        print(f"Adapting took {time.monotonic() - start:.0f} s.")
        rows = [*changes(model, to_score, "all"), *changes(model, data / "closeups", "val")]
        table += [f"| {half} | {row} |" for row in rows]
    print(*table, sep="\n")


if __name__ == "__main__":
    main()
