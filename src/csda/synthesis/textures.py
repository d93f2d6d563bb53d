"""Random values and textures that the painters share."""

import math

import cv2
import numpy as np
from numpy.random import Generator


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def vary(rng: Generator, colour: tuple[int, int, int], spread: float = 0.2) -> np.ndarray:
    """A colour near this one: its brightness varies by `spread`, and its hue a little."""
    factors = rng.uniform(1 - spread, 1 + spread) * rng.normal(1, spread / 5, 3)
    return np.asarray(factors * colour, np.float32)


def noise(
    rng: Generator,
    shape: tuple[int, ...],
    cells: tuple[float, float],
    octaves: int = 1,
    roughness: float = 0.55,
) -> np.ndarray:
    """Fractal float32 noise of about unit deviation, with `cells` blobs down and across."""
    field: np.ndarray = np.zeros((1, 1), np.float32)
    for octave in range(octaves):
        rows, columns = (min(shape[axis], int(cells[axis] * 2**octave) + 1) for axis in (0, 1))
        field = cv2.resize(field, (columns, rows), interpolation=cv2.INTER_CUBIC)
        field += (rng.random((rows, columns), np.float32) - 0.5) * (3.5 * roughness**octave)
    return cv2.resize(field, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def blend(under: np.ndarray, over: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """Lay a picture or one colour over an 8-bit picture, with an opacity of shape (H, W)."""
    if over.ndim == 1:
        over = flat(under.shape, over)
    opacity = np.clip(opacity, 0, 1, dtype=np.float32)
    return np.asarray(cv2.blendLinear(under, over, 1 - opacity, opacity))


def flat(shape: tuple[int, ...], colour: np.ndarray) -> np.ndarray:
    pixel: np.ndarray = np.clip(colour, 0, 255).astype(np.uint8).reshape(1, 1, 3)
    return cv2.repeat(pixel, shape[0], shape[1])


def shade(pixels: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Multiply an 8-bit picture by a gain that broadcasts to (H, W)."""
    gain = np.broadcast_to(gain.astype(np.float32), pixels.shape[:2])
    return cv2.multiply(pixels, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), dtype=cv2.CV_8U)
