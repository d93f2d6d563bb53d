"""Write a manifest of `closeups` with only 30 photos to learn from, and its whole test split.

python recipes/thirty_photos.py CLOSEUPS MANIFEST.csv
"""

import argparse
import csv
from pathlib import Path

from csda.files import write_csv

_KEPT = {"train": 24, "val": 6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("closeups", "manifest"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    closeups = args.closeups.resolve()
    rows = list(csv.DictReader((closeups / "manifest.csv").read_text().splitlines()))
    kept = [row for row in rows if row["split"] == "test"]
    for split, count in _KEPT.items():
        pool = [row for row in rows if row["split"] == split]
        kept += [pool[place * len(pool) // count] for place in range(count)]
    whole_paths = [row | {key: closeups / row[key] for key in ("image", "mask")} for row in kept]
    write_csv(args.manifest, ["image", "mask", "site", "split"], whole_paths)


if __name__ == "__main__":
    main()
