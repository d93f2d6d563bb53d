"""The one way from pixels to a network's input, for training, calibration and inference."""

from typing import Literal

import numpy as np

Normalisation = Literal["unit", "min-max"]


def prepare(pixels: np.ndarray, normalisation: Normalisation) -> np.ndarray:
    """8-bit RGB of shape (S, S, 3) to float32 of shape (3, S, S) in [0, 1]."""
    low, high = (int(pixels.min()), int(pixels.max())) if normalisation == "min-max" else (0, 255)
    prepared = np.ascontiguousarray(pixels.transpose(2, 0, 1), dtype=np.float32)
    prepared -= low
    prepared /= max(high - low, 1)
    return prepared
