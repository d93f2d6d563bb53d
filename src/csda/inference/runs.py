"""A full-size mask as runs of blade pixels, which cost as much as its edge, not its area."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from csda.photos.sizes import Box, Size


@dataclass(frozen=True)
class Runs:
    """Where each run starts and stops, in turn.

    Attributes:
        flips: Rising positions y * (width + 1) + x. A run may stop in the spare column.
    """

    size: Size
    flips: np.ndarray

    @classmethod
    def from_mask(cls, mask: np.ndarray) -> Runs:
        """From a boolean mask (H, W)."""
        flips = np.flatnonzero(np.diff(mask, axis=1, prepend=False, append=False))
        return cls((mask.shape[1], mask.shape[0]), flips)

    @classmethod
    def from_logits(cls, logits: np.ndarray, size: Size) -> Runs:
        """Where `logits`, enlarged bilinearly to `size`, are positive.

        Only the rows are enlarged. Along a row, each crossing of zero is solved for.
        """
        width, height = size
        cells = logits.shape[1]
        rows = cv2.resize(logits, (cells, height))
        changes = np.diff(rows > 0, axis=1, prepend=False, append=False)
        y, after = np.divmod(np.flatnonzero(changes), cells + 1)
        x = np.where(after == 0, 0.0, width)
        inner = (after > 0) & (after < cells)
        left, right = (rows[y[inner], after[inner] - back].astype(np.float64) for back in (1, 0))
        x[inner] = (after[inner] - 0.5 + left / (left - right)) * width / cells
        return cls._from_crossings(x, y, size)

    @classmethod
    def from_outlines(cls, outlines: Sequence[np.ndarray], size: Size) -> Runs:
        """The pixels whose centres lie inside an odd number of closed outlines, each (n, 2)."""
        starts = np.concatenate([np.empty((0, 2)), *outlines])
        ends = np.concatenate([np.empty((0, 2)), *(np.roll(line, -1, 0) for line in outlines)])
        rows = np.ceil(np.sort([starts[:, 1], ends[:, 1]], 0) - 0.5).clip(0, size[1]).astype(int)
        counts = rows[1] - rows[0]
        side = np.repeat(np.arange(len(starts)), counts)
        y = np.arange(len(side)) + (rows[1] - counts.cumsum())[side]
        (x0, y0), (x1, y1) = starts[side].T, ends[side].T
        return cls._from_crossings(x0 + (y + 0.5 - y0) / (y1 - y0) * (x1 - x0), y, size)

    @classmethod
    def _from_crossings(cls, x: np.ndarray, y: np.ndarray, size: Size) -> Runs:
        """From where the edge crosses each row. Two between the same pixel centres cancel."""
        columns = np.ceil(x - 0.5).clip(0, size[0]).astype(int)
        flips, counts = np.unique(y * (size[0] + 1) + columns, return_counts=True)
        return cls(size, flips[counts % 2 == 1])

    @classmethod
    def whole(cls, size: Size) -> Runs:
        """Every pixel."""
        return cls(size, (np.arange(size[1])[:, None] * (size[0] + 1) + (0, size[0])).ravel())

    def with_spans(self, y: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> Runs:
        """These runs and some more, which may overlap and come in any order."""
        if not len(y):
            return self
        rows = y * (self.size[0] + 1)
        first = np.sort(np.concatenate([self.flips[::2], rows + starts]))
        last = np.sort(np.concatenate([self.flips[1::2], rows + stops]))
        is_gap = first[1:] > last[:-1]
        merged = first[np.r_[True, is_gap]], last[np.r_[is_gap, True]]
        return Runs(self.size, np.column_stack(merged).ravel())

    def shrunk(self, size: Size) -> Runs:
        """At a size no larger than this one."""
        (full_width, full_height), (width, height) = self.size, size
        small_row = np.full(full_height, -1)
        small_row[((np.arange(height) + 0.5) * full_height / height).astype(int)] = range(height)
        y, x = np.divmod(self.flips, full_width + 1)
        flips = small_row[y] * (width + 1) + np.rint(x * width / full_width).astype(int)
        return Runs(size, flips[small_row[y] >= 0])

    @property
    def spans(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each run's row, its first column, and the column after its last."""
        y, x = np.divmod(self.flips, self.size[0] + 1)
        return y[::2], x[::2], x[1::2]

    @property
    def bbox(self) -> Box | None:
        y, starts, stops = self.spans
        return (int(starts.min()), int(y[0]), int(stops.max()), int(y[-1]) + 1) if len(y) else None

    @property
    def area(self) -> int:
        return int((self.flips[1::2] - self.flips[::2]).sum())

    def to_mask(self) -> np.ndarray:
        """The boolean mask (H, W)."""
        width, height = self.size
        lengths = np.diff(self.flips - self.flips // (width + 1), prepend=0, append=width * height)
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(height, width)
