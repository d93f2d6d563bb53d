"""Change a full-size mask at the cost of its edge, not of its area."""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from csda.inference.runs import Runs
from csda.photos.sizes import Box, Size


def replaced(mask: Runs, where: Runs, patch: Runs) -> Runs:
    """The mask, but inside `where` the patch."""
    places = np.unique(np.concatenate([mask.flips, where.flips, patch.flips]))
    in_mask, is_there, in_patch = (_holds(runs, places) for runs in (mask, where, patch))
    inside = np.where(is_there, in_patch, in_mask)
    return Runs(mask.size, places[np.diff(inside, prepend=False)])


def inverted(mask: Runs) -> Runs:
    return Runs(mask.size, np.setxor1d(mask.flips, Runs.whole(mask.size).flips, assume_unique=True))


def enlarged(logits: np.ndarray, box: Box, size: Size) -> Runs:
    """Where logits that cover a box of the photo are positive."""
    return placed(Runs.from_logits(logits, (box[2] - box[0], box[3] - box[1])), box, size)


def placed(runs: Runs, box: Box, size: Size) -> Runs:
    """The mask of a box, as one of the whole photo."""
    y, x = np.divmod(runs.flips, runs.size[0] + 1)
    return Runs(size, (y + box[1]) * (size[0] + 1) + x + box[0])


def shares(mask: Runs, box: Box, cells: int) -> np.ndarray:
    """The share of blade in each cell of a square grid over a box, as float32."""
    across, down = (
        (low + (np.arange(4 * cells) + 0.5) * (high - low) / (4 * cells)).astype(np.int64)
        for low, high in (box[::2], box[1::2])
    )
    starts = down * (mask.size[0] + 1)
    first, last = (np.searchsorted(mask.flips, starts + x) for x in (0, mask.size[0] + 1))
    rows = np.repeat(np.arange(len(down)), last - first)
    flips = mask.flips[np.arange(len(rows)) + (last - (last - first).cumsum())[rows]]
    columns = np.searchsorted(across, flips - starts[rows])
    samples = Runs((len(across), len(down)), rows * (len(across) + 1) + columns).to_mask()
    levels = cv2.resize(samples * np.uint8(16), (cells, cells), interpolation=cv2.INTER_AREA)
    return np.asarray(levels / np.float32(16))


def touched(mask: Runs, box: Box, cells: int) -> np.ndarray:
    """Whether each cell of a square grid over a box holds any blade at all."""
    left, top, right, bottom = box
    y, starts, stops = mask.spans
    inside = (top <= y) & (y < bottom) & (starts < right) & (stops > left)
    rows = _cells_between(y[inside], y[inside] + 1, top, bottom, cells)
    columns = _cells_between(starts[inside], stops[inside], left, right, cells)
    corners = np.zeros((cells + 1, cells + 1), np.int32)
    for down, across in product((0, 1), repeat=2):
        np.add.at(corners, (rows[down], columns[across]), (-1) ** (down + across))
    return np.asarray(corners.cumsum(0).cumsum(1)[:-1, :-1] > 0)


def brushed(
    mask: Runs, points: Sequence[tuple[float, float]], radius: float, is_blade: bool
) -> Runs:
    """The mask after a round brush has passed through points, in the photo's pixels."""
    path = np.floor([*points, points[-1]]).astype(np.int32)
    left, top = np.clip(path.min(0) - radius - 2, 0, mask.size).astype(int).tolist()
    right, bottom = np.clip(path.max(0) + radius + 2, 0, mask.size).astype(int).tolist()
    if left == right or top == bottom:
        return mask
    canvas = np.zeros((bottom - top, right - left), np.uint8)
    cv2.polylines(canvas, [path - (left, top)], False, 1, max(1, round(2 * radius)))
    stroke = placed(Runs.from_mask(canvas.view(bool)), (left, top, right, bottom), mask.size)
    return replaced(mask, stroke, stroke if is_blade else inverted(stroke))


def _cells_between(
    starts: np.ndarray, stops: np.ndarray, low: int, high: int, cells: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first cell that each stretch of pixels reaches, and the one after its last."""
    first, last = ((ends.clip(low, high) - low) * cells for ends in (starts, stops))
    return first // (high - low), -(-last // (high - low))


def _holds(runs: Runs, places: np.ndarray) -> np.ndarray:
    return np.asarray(np.searchsorted(runs.flips, places, "right") % 2 == 1)
