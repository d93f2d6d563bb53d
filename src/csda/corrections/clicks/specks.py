"""Clear the specks and pinholes that a click leaves beside what it changed."""

from collections.abc import Sequence

import cv2
import numpy as np

from csda.corrections.clicks.click import Click
from csda.corrections.edits import enlarged, inverted, replaced, touched
from csda.inference.runs import Runs
from csda.photos.sizes import Box

_CELLS = 256
_SPECK, _PINHOLE = 0.1, 0.02
"""The largest speck of blade, and of background, as a share of what the click changed."""
_SMALLEST, _LARGEST = 4, 0.01 * _CELLS**2
"""The bounds on that, in cells."""
_NEAR = np.ones((7, 7), np.uint8)


def clear_specks(before: Runs, after: Runs, clicks: Sequence[Click], box: Box) -> Runs:
    """A speck is a small piece that is not yet what the last click says, and has no click on it.

    Args:
        before, after: The mask around that click.
        clicks: In the box, outside which nothing changes.
    """
    adds = clicks[-1].is_blade
    was, now = (touched(inverted(mask) if adds else mask, box, _CELLS) for mask in (before, after))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(now.view(np.uint8))
    pieces, changed = np.asarray(labels, np.intp), was & ~now
    limit = np.clip((_PINHOLE if adds else _SPECK) * changed.sum(), _SMALLEST, _LARGEST)
    is_speck = np.zeros(len(stats), bool)
    is_speck[pieces[cv2.dilate(changed.view(np.uint8), _NEAR).view(bool)]] = True
    is_speck &= stats[:, cv2.CC_STAT_AREA] <= limit
    clicked = [pieces[click.cell(pieces)] for click in clicks if click.is_blade != adds]
    is_speck[[0, *clicked]] = False  # Piece 0 is all that lies between the pieces.
    if not is_speck.any():
        return after
    # Positive far past each speck's cells, and still short of any other piece's.
    where = enlarged(is_speck[pieces] - np.float32(0.01), box, after.size)
    return replaced(after, where, where if adds else inverted(where))
