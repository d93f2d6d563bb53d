"""Score a model, and its doubt, on the validation photos: other cameras, close-ups and backdrops.

python benchmarks/cameras.py DATA [--model DIR]

DATA holds `cameras`, `closeups` and `backdrops`. These are the photos to choose a model by.
One photo can move the mean of `cameras` by 0.014, so crops of them are scored too.
"""

import argparse
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from csda import Result, Segmenter
from csda.datasets.example import Example
from csda.datasets.load import load_dataset
from csda.evaluation.scores import MISS, count_pixels
from csda.labels.classes import BLADE
from csda.photos.decode import Photo
from csda.threads import map_in_threads

VALIDATION_BACKDROPS = ("boruszyn", "gb82", "poly-haven")
CROP_SIDES = (1, 0.85, 0.65, 0.5, 0.35)
"""As shares of the photo's."""


class Outcome(NamedTuple):
    """`loses_blade`: with no margin, would the cutout black out a tenth of the true blade?"""

    name: str
    site: str
    iou: float
    needs_review: bool
    loses_blade: bool


def judge(photo: Path, result: Result, label: np.ndarray | None) -> Outcome:
    """Without a label, the IoU is 1 where the mask is empty, and otherwise 0."""
    label = np.zeros(result.mask.shape, np.uint8) if label is None else label
    scores = count_pixels(result.mask, label).scores()
    loses_blade = label.any() and scores["recall"] <= 0.9 and not result.needs_review
    return Outcome(
        photo.name, photo.parent.name, scores["iou"], result.needs_review, bool(loses_blade)
    )


def crops(example: Example, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pixels and labels, every other one mirrored. Each holds some blade, if one can be found."""
    rng, pixels = np.random.default_rng(seed), Photo(example.photo).fitted(1400)
    label = cv2.resize(example.read_label(), pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    for number, side in enumerate(CROP_SIDES):
        height, width = (int(side * length) for length in label.shape)
        for _ in range(20):
            top, left = rng.integers(np.subtract(label.shape, (height, width)) + 1)
            window = np.s_[top : top + height, left : left + width]
            if (label[window] == BLADE).mean() > 0.05:
                break
        direction = 1 if number % 2 else -1
        yield pixels[window][:, ::direction].copy(), label[window][:, ::direction].copy()


def score_crops(segmenter: Segmenter, data: Path) -> list[Outcome]:
    def outcomes(seed: int) -> list[Outcome]:
        return [
            judge(examples[seed].photo, segmenter.segment(pixels), label)
            for pixels, label in crops(examples[seed], seed)
        ]

    examples = load_dataset(data / "cameras").examples
    return list(chain.from_iterable(map_in_threads(outcomes, range(len(examples)))))


def score(segmenter: Segmenter, data: Path, name: str) -> list[Outcome]:
    def outcome(photo: Path, label: np.ndarray | None = None) -> Outcome:
        return judge(photo, segmenter.segment(photo), label)

    if name == "backdrops":
        photos = (sorted((data / name / site).iterdir()) for site in VALIDATION_BACKDROPS)
        return list(map_in_threads(outcome, [photo for site in photos for photo in site]))
    examples = [one for one in load_dataset(data / name).examples if one.split == "val"]
    return list(map_in_threads(lambda one: outcome(one.photo, one.read_label()), examples))


def table(outcomes: dict[str, list[Outcome]]) -> Iterator[str]:
    yield "| Photos | Count | Mean IoU | Misses | Flagged | Unflagged misses | Lose blade |"
    yield "|---" * 7 + "|"
    for name, rows in outcomes.items():
        misses = [row for row in rows if row.iou < MISS]
        counts = (
            len(misses),
            sum(row.needs_review for row in rows),
            sum(not row.needs_review for row in misses),
            sum(row.loses_blade for row in rows),
        )
        mean = np.mean([row.iou for row in rows])
        yield f"| {name} | {len(rows)} | {mean:.3f} | {' | '.join(map(str, counts))} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    model = Segmenter(args.model, threads=1)
    sets = {name: score(model, args.data, name) for name in ("cameras", "closeups", "backdrops")}
    cameras, sets["crops of cameras"] = sets["cameras"], score_crops(model, args.data)
    for source in sorted({row.site for row in cameras}):
        sets[f"cameras, {source}"] = [row for row in cameras if row.site == source]
    print(*table(sets), sep="\n")
    for row in sorted(cameras, key=lambda row: row.iou):
        if row.iou < MISS or row.needs_review:
            print(f"{row.name}: {row.iou:.3f}" + ", flagged" * row.needs_review)
