"""Nudge the logits' edge onto the step in colour that the network's input shows."""

import cv2
import numpy as np

from csda.inference.postprocess import slope_at

_PROBES = np.linspace(-1.2, 1.2, 9, dtype=np.float32)
"""Along the edge's normal, in cells."""
_USUAL_ERROR = 0.3
"""Of the network's edge, in cells."""
_FAINT = 3.0
"""A step in colour, in 8-bit levels, that is too faint to follow."""
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_MOST_CELLS = 30_000
"""`cv2.remap` takes no more, and so long an edge is noise."""


def snap_edges(logits: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Only the cells beside the edge change, each by its slope times the distance to go.

    Args:
        logits: Square, and positive on blade.
        pixels: The square picture (S, S, 3) that they are of.
    """
    beside = cv2.morphologyEx((logits > 0).view(np.uint8), cv2.MORPH_GRADIENT, _CROSS)
    y, x = np.divmod(np.flatnonzero(beside.view(bool)), len(logits))
    if not 0 < len(y) <= _MOST_CELLS:
        return logits
    rise = slope_at(logits, x, y)
    slope = np.hypot(*rise) + 1e-3
    along_normal = _PROBES[:, None] - (logits[y, x] / slope).clip(-1, 1)
    places = np.array([x, y], np.float32)[:, None] + (rise / slope)[:, None] * along_normal
    columns, rows = (places + 0.5) * (len(pixels) / len(logits)) - 0.5
    colours = cv2.remap(pixels, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    squares = np.square(cv2.absdiff(colours[2:], colours[:-2]), dtype=np.float32)
    steps = np.sqrt(squares @ np.ones(3, np.float32)).T
    snapped = logits.copy()
    snapped[y, x] -= slope * offset_of_step(steps, _PROBES[1:-1], _USUAL_ERROR, _FAINT, power=2)
    return snapped


def offset_of_step(
    steps: np.ndarray, offsets: np.ndarray, usual_error: float, faint: float, power: int
) -> np.ndarray:
    """For each of n points of an edge, where along its normal the photo's own edge lies.

    Args:
        steps: The step in colour (n, k) at each of the `offsets` (k,) from the point.
        usual_error: A step counts less the further off it is, by a Gaussian of this width.
        faint: Steps well below this leave the point where it is.
        power: The higher it is, the more the strongest step decides alone.
    """
    weights = (steps * np.exp(-0.5 * (offsets / usual_error) ** 2)) ** power
    return np.asarray(weights @ offsets / (weights.sum(1) + faint**power))
