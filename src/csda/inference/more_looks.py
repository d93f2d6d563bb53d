"""Two more looks at a hard photo. Together they err less, and where they differ is doubt."""

from collections.abc import Callable

import cv2
import numpy as np

from csda.inference.confidence import (
    DOUBTFUL,
    POSSIBLE,
    UNDECIDED,
    agreement,
    confidence,
    emptiness,
)
from csda.inference.postprocess import drop_small_pieces

_NO_BLADE = 0.005
"""With a smaller share of sure blade, a photo is hard: a lost blade causes no hesitation."""
_MARGIN = 8
"""The look from further off leaves one part in this many around the photo, on each side."""
_SMALL = 0.05
"""A share of the photo."""
_CONFIRMED = 0.25
"""The share of a small piece that all looks must see for it to stay."""


def more_looks(
    first: np.ndarray, pixels: np.ndarray, look: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, float]:
    """The mean of the looks and their agreement, which for an easy photo are `first` and 1.

    Args:
        first: The first look, square and positive on blade.
        pixels: The square picture (S, S, 3) that it is of.
        look: From such a picture to such logits.
    """
    if confidence(first) >= DOUBTFUL and (first > UNDECIDED).mean() >= _NO_BLADE:
        return first, 1.0
    turned = np.rot90(look(cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE)), -1)
    further = _from_further_off(cv2.flip(pixels, 1), look)[:, ::-1]
    # `first` is finer than a look where `second_look` came before.
    looks = np.array([first, *(cv2.resize(one, first.shape) for one in (turned, further))])
    mean = looks.mean(0)
    is_confirmed = (looks.min(0) > 0) & (mean > UNDECIDED)
    logits = drop_small_pieces(
        mean, _SMALL, is_confirmed, lambda confirmed, areas: confirmed < _CONFIRMED * areas
    )
    if logits.max() > 0:
        return logits, agreement(looks)
    # Three looks have turned it down, so no later step may take it up again.
    return np.minimum(logits, POSSIBLE), agreement(looks) * emptiness(looks)


def _from_further_off(pixels: np.ndarray, look: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    margin = len(pixels) // _MARGIN
    smaller = cv2.resize(pixels, (len(pixels) - 2 * margin,) * 2, interpolation=cv2.INTER_AREA)
    logits = look(cv2.copyMakeBorder(smaller, margin, margin, margin, margin, cv2.BORDER_REFLECT))
    rim = len(logits) // _MARGIN
    return cv2.resize(logits[rim : len(logits) - rim, rim : len(logits) - rim], logits.shape)
