"""Run the network again on four overlapping parts of the photo, each enlarged."""

from collections.abc import Callable
from itertools import product

import cv2
import numpy as np

from csda.photos.decode import Photo

_ZOOM = 1.5
_WEIGHT = 0.5
_NEAR = 6
"""In cells. Two edges this near each other are the same edge."""
_OPEN = 1.0
"""Where a logit of the first look is nearer to zero than this, the tiles have a say."""


def look_at_tiles(
    logits: np.ndarray, photo: Photo, size: int, look: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Finer logits, where the photo has the pixels for them.

    Without the whole scene, a tile mistakes a blade for a tower or the sky. So it may only move an
    edge that both looks see, and settle what the first left open.

    Args:
        logits: The first look, square and positive on blade.
        look: From RGB (size, size, 3) to such logits.
    """
    cells, side = len(logits), int(_ZOOM * size)
    if min(photo.size) < side:
        return logits
    detailed, first = photo.resized((side, side)), cv2.resize(logits, None, fx=_ZOOM, fy=_ZOOM)
    near, unsure = _near_edge(first), (np.abs(first) < _OPEN).view(np.uint8)
    # The logits pass through zero at any edge, however sure. That thin line is not open.
    is_open = cv2.morphologyEx(unsure, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    # Each tile fades out towards its sides, where it sees least of the surroundings.
    fade = np.bartlett(cells + 2)[1:-1].clip(0, 0.4).astype(np.float32)
    fade = np.outer(fade, fade)
    change, weights = np.zeros((2, *first.shape), np.float32)
    for corner in product((0, len(first) - cells), repeat=2):
        window = tuple(slice(start, start + cells) for start in corner)
        weights[window] += fade
        if near[window].any():
            top, left = (start * size // cells for start in corner)
            closer = look(detailed[top : top + size, left : left + size])
            say = (near[window] & _near_edge(closer) | is_open[window]).astype(np.float32)
            change[window] += fade * cv2.blur(say, (3, 3)) * (closer - first[window])
    return np.asarray(first + _WEIGHT * change / weights)


def _near_edge(logits: np.ndarray) -> np.ndarray:
    square = np.ones((2 * _NEAR + 1,) * 2, np.uint8)
    return cv2.morphologyEx((logits > 0).view(np.uint8), cv2.MORPH_GRADIENT, square)
