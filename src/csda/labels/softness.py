"""Tell a soft mask, which is one class in many shades, from a mask of several classes.

Anti-aliasing, JPEG compression and a network's probabilities all give shades. The full colour is
the one that stands for certain blade: white in a grey mask, or else the brightest shade.
"""

import cv2
import numpy as np

from csda.labels.mask_pixels import MAX_CLASSES, WHITE, code_to_colour, colour_to_code

NOISE = 32
"""Levels this near to black or to the full colour count as those."""
PATCH = 5
"""A class has a patch of one level that is so many pixels wide. A slope has none."""
MAX_STRAY_SHARE = 0.25
"""In a soft mask of few shades, at most this share of the middle ones lies away from the blade."""
HUE_TOLERANCE = 0.25
"""How far the channels of two shades of one colour may differ, once both are at full brightness."""
MAX_SMEARED_SHARE = 0.02
"""The share of a JPEG's bright pixels that may have another hue."""

_SQUARE = np.ones((PATCH, PATCH), np.uint8)
_LUMA = (0.299, 0.587, 0.114)
_SAMPLE = 100_000
_PEAK, _FLANK = 4, 20


def full_colour(values: np.ndarray, is_lossy: bool) -> int | None:
    """The code of the colour of which all bright pixels are shades. None if there are several."""
    if values.ndim == 2:
        return WHITE
    brightest = np.maximum.reduce(cv2.split(values))
    # JPEG smears colours along edges.
    bright = values[(cv2.erode(brightest, _SQUARE) if is_lossy else brightest) > WHITE // 4]
    if not len(bright):
        return WHITE
    bright = bright[:: len(bright) // _SAMPLE + 1]
    peaks = bright.max(axis=1)
    colour = np.median(bright[peaks >= np.percentile(peaks, 90)], axis=0)
    if _differs_in_hue(bright, colour).mean() > (MAX_SMEARED_SHARE if is_lossy else 0):
        return None
    return WHITE if np.ptp(colour) < NOISE else colour_to_code(*map(round, colour.tolist()))


def is_shade_of(code: int, full: int) -> bool:
    return not _differs_in_hue(np.array([code_to_colour(code)]), np.array(code_to_colour(full)))[0]


def brightness(code: int) -> float:
    return round(float(np.dot(code_to_colour(code), _LUMA)), 3)


def values_to_levels(values: np.ndarray) -> np.ndarray:
    """Each pixel's brightness, which is what JPEG keeps at full resolution."""
    return np.asarray(cv2.cvtColor(values, cv2.COLOR_RGB2GRAY)) if values.ndim == 3 else values


def above_half(values: np.ndarray, full: int) -> np.ndarray:
    return np.asarray(values_to_levels(values) > int(brightness(full) / 2))


def is_soft(levels: np.ndarray, full: int, shades: int, is_lossy: bool) -> bool:
    """Whether a mask of so many `shades`, black apart, fades from black to the full colour."""
    top = brightness(full)
    if shades <= MAX_CLASSES and not is_lossy:
        is_middle = cv2.inRange(levels, np.array(top / 4), np.array(top * 3 / 4)) > 0
        if shades < 2 or not is_middle.any():
            return False
        is_stray = cv2.dilate(levels, _SQUARE)[is_middle] < top * 3 / 4
        if is_stray.mean() > MAX_STRAY_SHARE:
            return False
    margin = NOISE * top / WHITE
    return not any(margin < level < top - margin for level in _plateaus(levels))


def _plateaus(levels: np.ndarray) -> list[int]:
    """The levels of flat patches that stand out in the histogram, as a gentle slope does not."""
    is_flat = (cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, _SQUARE) == 0).view(np.uint8)
    counts = cv2.calcHist([levels], [0], None, [256], [0, 256]).ravel()
    flat_counts = cv2.calcHist([levels], [0], is_flat, [256], [0, 256]).ravel()
    near = np.convolve(counts, np.ones(2 * _PEAK + 1), "same")
    flanks = np.convolve(counts, np.ones(2 * _FLANK + 1), "same") - near
    return [int(level) for level in np.flatnonzero((flat_counts > 0) & (near > flanks))]


def _differs_in_hue(colours: np.ndarray, other: np.ndarray) -> np.ndarray:
    hues = colours / colours.max(axis=1, keepdims=True)
    return np.asarray(np.abs(hues - other / other.max()).max(axis=1) > HUE_TOLERANCE)
