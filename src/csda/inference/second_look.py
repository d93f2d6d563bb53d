"""Run the network again, zoomed in, where all that it found is too thin for its input."""

from collections.abc import Callable

import cv2
import numpy as np

from csda.inference.confidence import POSSIBLE
from csda.inference.postprocess import greatest_width
from csda.photos.decode import Photo

_THIN = 0.05
"""A blade under this share of the frame wide gets a second look."""
_MOST_ZOOM = 3
_LARGEST_WINDOW = 0.6
"""A window over more of the frame would show too little that is new."""
_WEIGHT = 0.75
"""Of the second look. The first has the rest, since only it saw the whole scene."""


def second_look(
    logits: np.ndarray, photo: Photo, size: int, look: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """The same logits, or finer ones.

    Args:
        logits: The first look, square and positive on blade.
        look: From RGB (size, size, 3) to such logits.
    """
    cells, likely = len(logits), logits > POSSIBLE
    if not 0 < greatest_width(likely) - 1 < _THIN * cells:
        return logits
    left, top, width, height = cv2.boundingRect(likely.view(np.uint8))
    window = np.array([_around(top, height, cells), _around(left, width, cells)])
    if np.diff(window).prod() > _LARGEST_WINDOW * cells**2:
        return logits
    # A finer decode would double the time of a large photo.
    detailed = photo.resized((_MOST_ZOOM * size,) * 2, decode_for=(size, size))
    rows, columns = (slice(*span) for span in window * len(detailed) // cells)
    closer = look(cv2.resize(detailed[rows, columns], (size, size), interpolation=cv2.INTER_AREA))
    finer: np.ndarray = cv2.resize(logits, None, fx=_MOST_ZOOM, fy=_MOST_ZOOM)
    part = finer[tuple(slice(*span) for span in window * _MOST_ZOOM)]
    part += _WEIGHT * (cv2.resize(closer, part.shape[::-1]) - part)
    return finer


def _around(start: int, length: int, cells: int) -> tuple[int, int]:
    """A span with some of its surroundings, inside the frame."""
    wanted = int(np.clip(1.25 * length + 0.1 * cells, -(-cells // _MOST_ZOOM), cells))
    first = int(np.clip(start + (length - wanted) / 2, 0, cells - wanted))
    return first, first + wanted
