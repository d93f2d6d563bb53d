"""Two more looks at a hard photo. Together they err less, and where they differ is doubt."""

from collections.abc import Callable

import cv2
import numpy as np

from csda.inference.confidence import agreement, emptiness
from csda.inference.hard_photos import is_hard, settled

_MARGIN = 8
"""The look from further off leaves one part in this many around the photo, on each side."""


def more_looks(
    first: np.ndarray, pixels: np.ndarray, look: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, float]:
    """The mean of the looks and their agreement, which for an easy photo are `first` and 1.

    Args:
        first: The first look, square and positive on blade.
        pixels: The square picture (S, S, 3) that it is of.
        look: From such a picture to such logits.
    """
    if not is_hard(first):
        return first, 1.0
    turned = np.rot90(look(cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE)), -1)
    further = _from_further_off(cv2.flip(pixels, 1), look)[:, ::-1]
    # `first` is finer than a look where `second_look` came before.
    looks = np.array([first, *(cv2.resize(one, first.shape) for one in (turned, further))])
    logits = settled(looks.mean(0), looks)
    return logits, agreement(looks) * (1 if logits.max() > 0 else emptiness(looks))


def _from_further_off(pixels: np.ndarray, look: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    margin = len(pixels) // _MARGIN
    smaller = cv2.resize(pixels, (len(pixels) - 2 * margin,) * 2, interpolation=cv2.INTER_AREA)
    logits = look(cv2.copyMakeBorder(smaller, margin, margin, margin, margin, cv2.BORDER_REFLECT))
    rim = len(logits) // _MARGIN
    return cv2.resize(logits[rim : len(logits) - rim, rim : len(logits) - rim], logits.shape)
