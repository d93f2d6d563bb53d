"""How much of the true blade the tiles hold, and how many tiles that takes.

python benchmarks/tile_cover.py DATA [--model DIR] [--size PIXELS]
"""

import argparse
from pathlib import Path

import numpy as np

from csda import Segmenter
from csda.datasets.example import BLADE
from csda.datasets.load import load_dataset
from csda.inference.region import Region, default_margin
from csda.inference.runs import Runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--size", type=int, default=256)
    arguments = parser.parse_args()
    examples = load_dataset(arguments.data).examples
    results = Segmenter(arguments.model).segment_many(example.photo for example in examples)
    rows = []
    for example, result in zip(examples, results, strict=True):
        truth = example.read_label() == BLADE
        boxes, missed = result.region().tiles(arguments.size), truth.copy()
        for left, top, right, bottom in boxes:
            missed[top:bottom, left:right] = False
        needed = Region(Runs.from_mask(truth), default_margin(result.photo.size)).tiles(
            arguments.size
        )
        rows.append((truth.sum(), missed.sum(), len(boxes), len(needed), result.needs_review))
        if missed.sum() > 0.005 * truth.sum():
            print(f"{example.photo.name} loses {missed.sum() / truth.sum():.1%} of its blade")

    blade, missed, tiles, needed, flagged = np.array(rows).T
    print(f"{len(rows)} photos, of which {flagged.sum()} need review and keep the whole frame")
    print(f"The tiles hold {1 - missed.sum() / blade.sum():.2%} of the true blade's pixels")
    print(f"In the mean over photos: {1 - np.mean(missed[blade > 0] / blade[blade > 0]):.2%}")
    for name, some in (("Unflagged photos", flagged == 0), ("All photos", flagged >= 0)):
        made, wanted = tiles[some].sum(), needed[some].sum()
        print(f"{name}: {made} tiles, where the true masks need {wanted} ({made / wanted:.2f}x)")


if __name__ == "__main__":
    main()
