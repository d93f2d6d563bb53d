"""Copies of a photo with the faults that `--quality` looks for, for quality.py."""

from collections.abc import Iterator

import cv2
import numpy as np
import simplejpeg

from csda.inference.pose import measure_pose
from csda.inference.runs import Runs

BLUR = 0.006
"""Across a disc or along a streak, as a share of the photo's long side."""
CLIPPED = 0.6
NOISE = 2.0
"""In 8-bit levels. A sensor adds its noise after the blur."""

_FINE = 8


def disc(across: float) -> np.ndarray:
    x, y = _places(across)
    return _kernel(np.hypot(x, y) <= across / 2)


def streak(length: float, degrees: float) -> np.ndarray:
    """Counter-clockwise from level, as the blade's angle is."""
    (x, y), cos, sin = _places(length), np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return _kernel((np.abs(x * cos - y * sin) <= length / 2) & (np.abs(x * sin + y * cos) <= 0.25))


def faulty_copies(
    pixels: np.ndarray, mask: np.ndarray, rng: np.random.Generator, blur: float = BLUR
) -> Iterator[tuple[str, str, bytes]]:
    """The name of each copy, the verdict that it should get, and its JPEG."""
    length = blur * max(mask.shape)
    along = measure_pose(Runs.from_mask(mask)).angle
    grain = np.tile(rng.normal(0, NOISE, (512, 512, 1)).round().astype(np.int8), 3)
    noise = cv2.repeat(grain, -(-len(mask) // 512), -(-mask.shape[1] // 512))
    noise = noise[: len(mask), : mask.shape[1]]
    kernels = {
        "defocus": disc(length),
        "motion": streak(length, rng.uniform(0, 180)),
        "motion along": streak(length, 90 if along is None else along),
    }
    for name, kernel in kernels.items():
        blurred = cv2.filter2D(pixels, -1, kernel)
        yield name, "blurred", _jpeg(blurred)
        yield f"{name}, noise", "blurred", _jpeg(cv2.add(blurred, noise, dtype=cv2.CV_8U))
    yield "dark", "dark", _jpeg(pixels // 8)
    dimmest = np.quantile(pixels[::8, ::8][mask[::8, ::8]].min(1), 1 - CLIPPED)
    yield "burnt", "burnt", _jpeg(cv2.convertScaleAbs(pixels, alpha=255 / max(dimmest, 1)))


def _places(size: float) -> tuple[np.ndarray, np.ndarray]:
    side = 2 * int(size / 2) + 3
    steps = (np.arange(side * _FINE) + 0.5) / _FINE - side / 2
    return steps[None], steps[:, None]


def _kernel(fine: np.ndarray) -> np.ndarray:
    kernel = fine.reshape(len(fine) // _FINE, _FINE, -1, _FINE).sum((1, 3))
    return (kernel / kernel.sum()).astype(np.float32)


def _jpeg(pixels: np.ndarray) -> bytes:
    return simplejpeg.encode_jpeg(pixels, 92, colorsubsampling="420")
