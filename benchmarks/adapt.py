"""Adapt the bundled model to its two worst sources in `cameras`, with the default command.

python benchmarks/adapt.py DATA WORK

Every other photo of each source trains, and the rest are scored. Then the halves change places.
DATA holds `cameras` and `closeups`. The adapted models have seen `cameras`, so never ship them.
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


def halves(cameras: Path, sources: list[str], work: Path) -> tuple[Path, Path]:
    """Two manifests: of the odd photos of each source, and of the even ones."""
    rows = list(csv.DictReader((cameras / "manifest.csv").read_text().splitlines()))
    manifests = work / "odd.csv", work / "even.csv"
    for first, manifest in enumerate(manifests):
        half = [
            {"image": cameras / row["image"], "mask": cameras / row["mask"], "site": source}
            for source in sources
            for row in [row for row in rows if row["site"] == source][first::2]
        ]
        write_csv(manifest, ["image", "mask", "site"], half)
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
    odd, even = halves(data / "cameras", worst, work)
    table = ["| Learnt from | Scored on | Count | IoU before | After | Change in error |"]
    table.append("|---" * 6 + "|")
    for to_learn, to_score in ((odd, even), (even, odd)):
        model, start = work / to_learn.stem, time.monotonic()
        command = ["train", to_learn, "-o", model, "--from", "bundled", "--overwrite"]
        subprocess.run([sys.executable, "-m", "csda", *command, *train_options], check=True)
        print(f"Adapting took {time.monotonic() - start:.0f} s.")
        rows = [*changes(model, to_score, "all"), *changes(model, data / "closeups", "val")]
        table += [f"| {to_learn.stem} | {row} |" for row in rows]
    print(*table, sep="\n")


if __name__ == "__main__":
    main()
