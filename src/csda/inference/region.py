"""The part of a photo that a defect detector gets: a mask, and a margin around it."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from csda.errors import SettingsError, check_count
from csda.inference.runs import Runs
from csda.photos.sizes import Box, Size

MARGIN_SHARE = 0.02
"""The default margin, as a share of the photo's diagonal. benchmarks/margin.py measures it."""

_MOST_SPANS = 1 << 18
"""How many are merged at a time, which bounds the memory that a wide margin takes."""


def default_margin(size: Size) -> int:
    return round(MARGIN_SHARE * float(np.hypot(*size)))


def check_tiling(size: int, overlap: int) -> None:
    check_count("The tile size", size, 16)
    check_count("The tile overlap", overlap, 0)
    if overlap > size * 3 // 4:
        raise SettingsError(f"Tiles of {size} pixels can overlap by at most {size * 3 // 4}.")


@dataclass(frozen=True)
class Region:
    """Every pixel that is at most `margin` pixels from one of `runs`."""

    runs: Runs
    margin: int

    def cells(self, cell: Size = (1, 1)) -> np.ndarray:
        """Which cells of a grid over the photo hold any of the region, shape (rows, columns)."""
        (width, height), (y, starts, stops) = self.runs.size, self.runs.spans
        columns, rows = -(-width // cell[0]), -(-height // cell[1])
        reach = min(-(-self.margin // cell[1]), rows)
        steps = np.arange(-reach, reach + 1)[:, None]
        found = Runs((columns, rows), np.empty(0, int))
        for some in np.array_split(steps, min(len(steps), len(steps) * len(y) // _MOST_SPANS + 1)):
            row = y // cell[1] + some
            room = (
                self.margin**2
                - _gap(y, y + 1, row * cell[1], np.minimum((row + 1) * cell[1], height)) ** 2
            )
            across = np.sqrt(room.clip(0)).astype(int)
            left = np.maximum(starts - across, 0) // cell[0]
            right = -(-np.minimum(stops + across, width) // cell[0])
            is_near = (room >= 0) & (row >= 0) & (row < rows)
            found = found.with_spans(row[is_near], left[is_near], right[is_near])
        return found.to_mask()

    def touches(self, boxes: np.ndarray) -> np.ndarray:
        """Whether each box holds any of the region. A box has every pixel that it covers a part of.

        Args:
            boxes: Left, top, right and bottom, shape (n, 4).
        """
        y, starts, stops = self.runs.spans
        near = np.floor(boxes[:, :2])
        far = np.minimum(np.maximum(np.ceil(boxes[:, 2:]), near + 1), self.runs.size)
        near = np.maximum(near, 0)
        touching = np.zeros(len(boxes), bool)
        for index in np.flatnonzero((near < far).all(1)):
            (left, top), (right, bottom) = near[index], far[index]
            rows = slice(*y.searchsorted((int(top) - self.margin, int(bottom) + self.margin)))
            across = _gap(starts[rows], stops[rows], left, right)
            down = _gap(y[rows], y[rows] + 1, top, bottom)
            touching[index] = (across**2 + down**2 <= self.margin**2).any()
        return touching

    def tiles(self, size: int, overlap: int = 0) -> list[Box]:
        """The tiles of a grid that hold any of the region, row by row.

        The last row and column move back into the frame, so that all tiles have one size.
        """
        check_tiling(size, overlap)
        width, height = self.runs.size
        lefts, tops = (
            [*range(0, side - size, size - overlap), max(side - size, 0)]
            for side in (width, height)
        )
        boxes = [
            (x, y, min(x + size, width), min(y + size, height)) for y, x in product(tops, lefts)
        ]
        return [
            box for box, is_in in zip(boxes, self.touches(np.array(boxes)), strict=True) if is_in
        ]


def _gap(
    start: np.ndarray, stop: np.ndarray, other_start: np.ndarray, other_stop: np.ndarray
) -> np.ndarray:
    """The distance between the nearest pixels of two spans. Zero where they share one."""
    return np.asarray((np.maximum(start - other_stop, other_start - stop) + 1).clip(0))
