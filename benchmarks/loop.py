"""Walk the inspection loop on one real site, with its true masks standing in for corrections.

python benchmarks/loop.py CLOSEUPS WORK --also WTA [--site farm-a] [--model DIR]

Without --model, it first trains one that has never seen the site.
"""

import argparse
import csv
import json
import os
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import csda
from csda.corrections.proposals import read_list
from csda.datasets.example import BLADE, Example
from csda.datasets.load import load_dataset
from csda.files import write_csv
from csda.labels.labelme import mask_to_labelme

PHOTOS, MINUTES = 20, 5


def manifest_without(data: Path, site: str, path: Path) -> Path:
    rows = list(csv.DictReader((data / "manifest.csv").read_text().splitlines()))
    for row in rows:
        row |= {key: os.path.relpath(data / row[key], path.parent) for key in ("image", "mask")}
    write_csv(path, list(rows[0]), (row for row in rows if row["site"] != site))
    return path


def correct(folder: Path, examples: Sequence[Example]) -> set[str]:
    """Replace each outline with the true one, and give the names of those photos."""
    by_file = {example.photo.name: example for example in examples}
    proposals = read_list(folder).proposals
    for name, proposal in proposals.items():
        label = mask_to_labelme(by_file[proposal.photo].read_label() == BLADE, name)
        accepted = label | {"flags": {"accepted": True}}
        (folder / name).with_suffix(".json").write_text(json.dumps(accepted))
    return {by_file[proposal.photo].name for proposal in proposals.values()}


def scores(data: Path, model: Path, work: Path) -> dict[str, dict[str, float]]:
    """IoU by split and photo. No test photo is scored."""
    table = {}
    for split in ("train", "val"):
        csda.evaluate(data, work / "scores", model=model, split=split)
        rows = csv.DictReader((work / "scores/photos.csv").read_text().splitlines())
        table[split] = {row["photo"]: float(row["iou"]) for row in rows}
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "--model", "--config"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="more training data")
    parser.add_argument("--site", default="farm-a")
    parser.add_argument("--picks", nargs="+", default=["reviewed", "random"])
    args = parser.parse_args()
    data, work, model = args.data, args.work, args.model or args.work / "base"
    if not args.model:
        rest = manifest_without(data, args.site, work / "rest/manifest.csv")
        csda.train([rest, *args.also], model, foreground="1", epochs=10, steps_per_epoch=200)
    examples = [example for example in load_dataset(data).examples if example.site == args.site]
    csda.segment([example.photo for example in examples], work / "out", model=model)
    names = [example.photo.name for example in examples]
    (work / "random.txt").write_text("\n".join(random.Random(0).sample(names, PHOTOS)))
    picks = {"reviewed": {"worst": PHOTOS}, "random": {"listed": work / "random.txt"}}
    before = scores(data, model, work)
    for pick in args.picks:
        fixes, adapted = work / f"{pick}-fixes", work / f"{pick}-model"
        csda.review(work / "out", fixes, **picks[pick])
        corrected = correct(fixes, examples)
        csda.train(
            fixes, adapted, start=model, config=args.config, max_minutes=MINUTES, overwrite=True
        )
        after = scores(data, adapted, work)
        others = [example.name for example in examples if example.name not in corrected]
        errors = [1 - fmean(table["train"][name] for name in others) for table in (before, after)]
        val = [fmean(table["val"].values()) for table in (before, after)]
        print(
            f"{pick}: error on the other {len(others)} photos {errors[0]:.4f} -> {errors[1]:.4f}; "
            f"validation site's IoU {val[0]:.4f} -> {val[1]:.4f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
