"""How sharp a blade is, from its edges and from the marks on its surface."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

_PATCH = 32
_CANDIDATES, _MARKS = 32, 6
"""Of the strongest corners on the blade, those with the most fine detail are its marks."""
_DIRECTIONS = 8
_COARSE, _FINE, _NOISE = (0.06, 0.125), (0.16, 0.3), (0.35, 0.5)
"""Bands, in cycles a pixel."""
_ABOVE_NOISE = 30.0
"""A mark's coarse detail has this many times the power of the noise, or it tells nothing."""

_REACH = 10
"""How far from the mask's outline the edge is looked for."""
_SPAN = 6
"""An edge's contrast is taken this far to each side."""
_FAINT = 15
"""A contrast, in 8-bit levels, that is too faint to measure."""
_MOST_POINTS, _FEWEST_POINTS = 1000, 10


class Marks(NamedTuple):
    """The power of the sharpest marks' detail, compared in decibels.

    Attributes:
        sharpness: Fine detail against coarse, in the direction where that is least.
        streak: Fine detail in the direction with most against that in the one with least.
    """

    sharpness: float
    streak: float


def measure_marks(grey: np.ndarray, mask: np.ndarray) -> Marks | None:
    """None for a blade that is too thin or too clean to tell. Both are uint8, shape (H, W)."""
    left, top, width, height = cv2.boundingRect(mask)
    grey, mask = (plane[top : top + height, left : left + width] for plane in (grey, mask))
    if min(width, height) < _PATCH:
        return None
    inside = cv2.erode(mask, np.ones((_PATCH + 5,) * 2, np.uint8), borderValue=0)
    corners = cv2.goodFeaturesToTrack(grey, _CANDIDATES, 0.01, _PATCH / 3, mask=inside, blockSize=5)
    if corners is None:
        return None
    x, y = corners.reshape(-1, 2).astype(int).T - _PATCH // 2
    patches = np.lib.stride_tricks.sliding_window_view(grey, (_PATCH, _PATCH))[y, x]
    coarse, fine, noise = _band_powers(patches)
    floor = np.median(noise.min(1))
    marks = np.argsort(fine.min(1))[-_MARKS:]
    if np.median(coarse[marks]) < _ABOVE_NOISE * floor:
        return None
    fine = np.maximum(fine[marks] - floor, floor / 4)
    coarse_level, fine_level = (
        10 * np.log10(power + 1e-6).mean(0) for power in (coarse[marks], fine)
    )
    return Marks(float((fine_level - coarse_level).min()), float(np.ptp(fine_level)))


def measure_edge_width(grey: np.ndarray, mask: np.ndarray) -> float | None:
    """In pixels: contrast over steepest slope, on the sharpest quarter of the outline."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return None
    points = np.concatenate(contours).reshape(-1, 2).astype(np.float32)
    along = np.roll(points, -8, 0) - np.roll(points, 8, 0)
    along /= np.hypot(*along.T)[:, None] + 1e-6
    in_frame = ((points > _SPAN) & (points < np.subtract(grey.shape[::-1], _SPAN + 1))).all(1)
    chosen = np.flatnonzero(in_frame)[:: max(2, len(points) // _MOST_POINTS + 1)]
    if len(chosen) < _FEWEST_POINTS:
        return None
    # Half a pixel apart across the edge. Averaged along it, the background's texture fades.
    steps = np.arange(-_REACH - _SPAN, _REACH + _SPAN + 0.5, 0.5, dtype=np.float32)[:, None]
    across = along[chosen, None, ::-1] * np.array([1, -1], np.float32)
    places = points[chosen, None] + across * steps
    beside = [places + side * along[chosen, None] for side in (-3, 0, 3)]
    profiles = sum(
        cv2.remap(grey, at, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) / np.float32(3)
        for at in beside
    )
    spans = np.lib.stride_tricks.sliding_window_view(profiles, 4 * _SPAN + 1, axis=1)
    slopes = np.abs(spans[..., 2 * _SPAN + 1] - spans[..., 2 * _SPAN - 1])
    contrasts = np.ptp(spans[np.arange(len(spans)), slopes.argmax(1)], axis=1)
    widths = (contrasts / (slopes.max(1) + 1e-3))[contrasts > _FAINT]
    return float(np.quantile(widths, 0.25)) if len(widths) >= _FEWEST_POINTS else None


def _band_powers(patches: np.ndarray) -> np.ndarray:
    """Coarse, fine and noise, by patch and direction: shape (3, n, directions)."""
    window, shading, bands = _filters()
    faded = patches.reshape(len(patches), -1) * window
    faded -= faded @ shading @ shading.T
    power = np.abs(np.fft.rfft2(faded.reshape(patches.shape))) ** 2
    return np.asarray(power.reshape(len(patches), -1) @ bands)


@cache
def _filters() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A patch's window, a basis of smooth shading under it, and each band's weights."""
    fade = np.hanning(_PATCH + 2)[1:-1]
    window = np.outer(fade, fade).ravel() / (fade @ fade)
    y, x = np.indices((_PATCH, _PATCH)).reshape(2, -1) / _PATCH
    shading = np.linalg.qr((np.array([x**0, x, y, x * x, x * y, y * y]) * window).T)[0]
    frequency = (np.fft.rfftfreq(_PATCH) + 1j * np.fft.fftfreq(_PATCH)[:, None]).reshape(-1, 1)
    turns = np.angle(frequency) / np.pi - np.arange(_DIRECTIONS) / _DIRECTIONS
    sectors = (1 - np.abs(turns - turns.round()) * _DIRECTIONS / 1.3).clip(0)
    bands = np.array(
        [
            sectors * ((low <= abs(frequency)) & (abs(frequency) < high))
            for low, high in (_COARSE, _FINE, _NOISE)
        ]
    )
    return window, shading, bands / bands.sum(1, keepdims=True)
