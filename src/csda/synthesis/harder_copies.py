"""Harder copies of a labelled photo: what other pilots, cameras and weather would have given."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from csda.labels.classes import BLADE
from csda.synthesis.camera import add_glare
from csda.synthesis.textures import shade

Labelled = tuple[np.ndarray, np.ndarray]
"""RGB pixels (H, W, 3), and their label (H, W)."""

Variant = Callable[[Generator, np.ndarray, np.ndarray], Labelled | None]
"""Gives None for a photo that has no such copy."""

_TRIES = 300


def turned(rng: Generator, pixels: np.ndarray, label: np.ndarray) -> Labelled:
    """Turned a quarter, and cropped to three quarters of each side, against one corner."""
    turns = int(rng.choice([1, 3]))
    pixels, label = np.rot90(pixels, turns), np.rot90(label, turns)
    rows, columns = (
        slice(side // 4, None) if rng.random() < 0.5 else slice(side - side // 4)
        for side in label.shape
    )
    return pixels[rows, columns].copy(), label[rows, columns].copy()


def dark(rng: Generator, pixels: np.ndarray, label: np.ndarray) -> Labelled:
    return cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.25, 0.45)), label


def hazy(rng: Generator, pixels: np.ndarray, label: np.ndarray) -> Labelled:
    haze = rng.uniform(0.5, 0.7)
    return cv2.convertScaleAbs(pixels, alpha=1 - haze, beta=210 * haze), label


def backlit(rng: Generator, pixels: np.ndarray, label: np.ndarray) -> Labelled:
    blade = cv2.blur((label == BLADE).astype(np.float32), (3, 3))
    return add_glare(rng, shade(pixels, 1.3 - blade * rng.uniform(0.8, 1))), label


def all_blade(rng: Generator, pixels: np.ndarray, label: np.ndarray) -> Labelled | None:
    """The largest square found that is 80% blade or more."""
    return _crop(rng, pixels, label, lambda share: share >= 0.8, smallest=0.08)


def no_blade(rng: Generator, pixels: np.ndarray, label: np.ndarray) -> Labelled | None:
    """The largest square found that holds no blade."""
    return _crop(rng, pixels, label, lambda share: share == 0, smallest=0.2)


def _crop(
    rng: Generator,
    pixels: np.ndarray,
    label: np.ndarray,
    accept: Callable[[float], bool],
    smallest: float,
) -> Labelled | None:
    sums = cv2.integral((label == BLADE).astype(np.uint8))
    for side in np.ceil(np.geomspace(0.9, smallest, _TRIES) * min(label.shape)).astype(int):
        top, left = (rng.integers(extent - side + 1) for extent in label.shape)
        bottom, right = top + side, left + side
        blade = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        if accept(blade / side**2):
            return pixels[top:bottom, left:right].copy(), label[top:bottom, left:right].copy()
    return None


VARIANTS: dict[str, Variant] = {
    "turned": turned,
    "dark": dark,
    "hazy": hazy,
    "backlit": backlit,
    "all-blade": all_blade,
    "no-blade": no_blade,
}
