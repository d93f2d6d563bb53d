"""A first guess at what a click means, from the photo's colours alone."""

from collections.abc import Sequence

import cv2
import numpy as np

from csda.corrections.clicks.click import Click

_BACKGROUND, _BLADE = 1, 2
_REACH = 0.35
"""How far from the click the mask is in doubt, as a share of the frame's side."""
_RIM = np.ones((5, 5), np.uint8)
"""The mask's own edge is in doubt everywhere."""


def flood(pixels: np.ndarray, mask: np.ndarray, clicks: Sequence[Click]) -> np.ndarray:
    """A watershed that grows from the clicks, and from the mask where the last one leaves it sure.

    Args:
        pixels: A small picture (n, n, 3).
        mask: bool (n, n), as is the result.
    """
    last = clicks[-1]
    background, blade = (cv2.erode(side.view(np.uint8), _RIM) for side in (~mask, mask))
    seeds = _BACKGROUND * background + _BLADE * blade
    near = cv2.circle(np.zeros_like(seeds), last.cell(mask)[::-1], int(_REACH * len(mask)), 1, -1)
    seeds[near.view(bool) & last.piece(mask != last.is_blade)] = 0
    for click in clicks:
        seeds[click.cell(mask)] = _BLADE if click.is_blade else _BACKGROUND
    # OpenCV takes the outermost pixels for a dam.
    framed = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    basins = cv2.watershed(framed, np.pad(seeds, 1).astype(np.int32))[1:-1, 1:-1]
    return np.where(basins > 0, basins == _BLADE, mask)
