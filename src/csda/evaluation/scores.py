"""Scores of a mask against its label. Void pixels count nowhere."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, TypedDict

import cv2
import numpy as np

from csda.datasets.example import BLADE, VOID

SCORES = ("iou", "miou", "f1", "precision", "recall", "accuracy", "boundary_iou")
MISS = 0.9
"""A photo with a lower blade IoU is a miss."""

_BAND = 0.005
"""The width of the boundary band, as a share of the diagonal."""


class Counts(NamedTuple):
    """Pixels of one photo, or added up over several."""

    hit: int
    extra: int
    missed: int
    background: int
    band_both: int
    band_either: int

    def scores(self) -> dict[str, float]:
        hit, wrong = self.hit, self.extra + self.missed

        def ratio(part: int, whole: int) -> float:
            # 0/0 is 1 when prediction and truth are both empty, and 0 when only one is.
            return part / whole if whole else float(wrong == 0)

        iou = ratio(hit, hit + wrong)
        return {
            "iou": iou,
            "miou": (iou + ratio(self.background, self.background + wrong)) / 2,
            "f1": ratio(2 * hit, 2 * hit + wrong),
            "precision": ratio(hit, hit + self.extra),
            "recall": ratio(hit, hit + self.missed),
            "accuracy": ratio(hit + self.background, hit + self.background + wrong),
            "boundary_iou": ratio(self.band_both, self.band_either),
        }


class Summary(TypedDict):
    """Scores as the mean over photos, and pooled over their pixels."""

    photos: int
    misses: int
    mean: dict[str, float]
    pooled: dict[str, float]


def count_pixels(found: np.ndarray, label: np.ndarray) -> Counts:
    """Compare a boolean mask with a label of the same shape."""
    pixels, reach = label.size, max(1, round(_BAND * math.hypot(*label.shape)))
    # A pixel beyond all that either marks, there is only background to count.
    left, top, width, height = cv2.boundingRect(label | found.view(np.uint8))
    window = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    found, label = found[window], label[window]
    void = label == VOID
    # Void takes the prediction's side, so that it makes no boundary of its own.
    truth = (label == BLADE) | (void & found)
    valid = ~void
    hit, predicted, true = (
        np.count_nonzero(part & valid) for part in (found & truth, found, truth)
    )
    found_band, true_band = _band(found, reach) & valid, _band(truth, reach) & valid
    counts = (
        hit,
        predicted - hit,
        true - hit,
        pixels - np.count_nonzero(void) - predicted - true + hit,
        np.count_nonzero(found_band & true_band),
        np.count_nonzero(found_band | true_band),
    )
    return Counts(*map(int, counts))


def _band(mask: np.ndarray, reach: int) -> np.ndarray:
    """Blade pixels near background (Cheng et al., CVPR 2021). The frame is no boundary."""
    core = cv2.erode(mask.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8))
    band: np.ndarray = mask ^ core.view(bool)
    return band


def summarise(photos: Sequence[Counts]) -> Summary:
    scores = [counts.scores() for counts in photos]
    return {
        "photos": len(photos),
        "misses": sum(photo["iou"] < MISS for photo in scores),
        "mean": {name: fmean(photo[name] for photo in scores) for name in SCORES},
        "pooled": Counts(*map(sum, zip(*photos, strict=True))).scores(),
    }
