"""Masks to polygons that are simple enough to edit by hand."""

import math
from itertools import pairwise

import cv2
import numpy as np

from csda.labels.shortcuts import fewest_points

_SPECK = 16
"""A ring of so few points keeps every corner, or simplifying would close it."""
_CANDIDATES = 400
_ROUNDING = 0.05
"""The part of the tolerance, in pixels, that is left for filling the polygon again."""


def tolerance(mask: np.ndarray) -> float:
    """How far an outline may stray, in pixels: one, or 0.05% of the diagonal if that is more."""
    return max(1, 0.0005 * math.hypot(*mask.shape))


def mask_to_outlines(mask: np.ndarray, *, on_pixels: bool = False) -> list[np.ndarray]:
    """Integer (x, y) of shape (N, 2) for each piece. A hole hangs on a bridge of no width.

    Args:
        on_pixels: Give the indices of the outermost pixels, for a tool that paints the outline
            too. Otherwise the points are pixel corners, and the outline runs around the pixels.
    """
    grid: np.ndarray = np.ascontiguousarray(mask, bool).view(np.uint8)
    if not on_pixels:
        grid = cv2.dilate(np.pad(grid, (0, 1)), np.ones((2, 2), np.uint8), anchor=(1, 1))
    contours, hierarchy = cv2.findContours(grid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    pieces: dict[int, list[np.ndarray]] = {}
    for index, contour in enumerate(contours):
        parent = int(hierarchy[0, index, 3])
        rings = pieces.setdefault(index if parent < 0 else parent, [])
        rings.insert(0 if parent < 0 else len(rings), contour[:, 0])
    slack = tolerance(mask) - _ROUNDING
    return [_simplify(_bridge(grid, outer, holes), slack) for outer, *holes in pieces.values()]


def _bridge(grid: np.ndarray, outer: np.ndarray, holes: list[np.ndarray]) -> np.ndarray:
    """One closed chain of (x, y, is fixed)."""
    chain = _closed(outer)
    # Where the blade meets the frame, the outline stays on it and leaves no blank strip.
    on_frame = np.hstack([outer == 0, outer == np.subtract(grid.shape[::-1], 1)])
    goes_on = np.roll(on_frame, 1, axis=0) & np.roll(on_frame, -1, axis=0)
    chain[:-1, 2] |= (on_frame & ~goes_on).any(axis=1)
    # A bridge goes straight up to the next edge, so it crosses no hole. That edge is already
    # in the chain, because higher holes come first.
    for hole in sorted(holes, key=lambda points: points[:, 1].min()):
        loop = _closed(np.roll(hole, -hole[:, 1].argmin(), axis=0))
        x, y = loop[0, :2]
        top = np.flatnonzero(grid[:y, x] == 0).max(initial=-1) + 1
        at = np.abs(chain[:, :2] - (x, top)).sum(axis=1).argmin()
        chain[at, 2] = True
        chain = np.concatenate([chain[: at + 1], loop, chain[at:]])
    return chain


def _closed(points: np.ndarray) -> np.ndarray:
    chain = np.pad(np.concatenate([points, points[:1]]), ((0, 0), (0, 1)))
    chain[[0, -1], 2] = True
    if len(points) <= _SPECK:
        chain[1:-1, 2] = np.diff(chain[:, :2], n=2, axis=0).any(axis=1)
    return chain


def _simplify(chain: np.ndarray, slack: float) -> np.ndarray:
    """The fewest vertices between the fixed points, each on a pixel of the chain."""
    points, keep = chain[:, 0] + 1j * chain[:, 1], chain[:, 2].astype(bool)
    for start, end in pairwise(np.flatnonzero(keep)):
        if end > start + 1:
            part = points[start : end + 1]
            keep[start + np.array(fewest_points(part, slack, _candidates(part, slack)))] = True
    if keep.sum() < 4:
        # A hairline still needs the three points that every tool asks for.
        keep[[len(chain) // 4, len(chain) * 3 // 4]] = True
    outline = chain[keep, :2][:-1]
    return np.pad(outline, ((0, max(0, 3 - len(outline))), (0, 0)), mode="edge")


def _candidates(points: np.ndarray, slack: float) -> np.ndarray:
    """Evenly spaced points, and every point of a step whose chord strays too far.

    Choosing among all points saves few more vertices, and takes seconds on a large photo.
    """
    step = 1 + len(points) // _CANDIDATES
    keep = np.arange(len(points)) % step == 0
    keep[-1] = True
    starts = np.maximum.accumulate(np.where(keep, np.arange(len(points)), 0))
    ends = np.minimum(starts + step, len(points) - 1)
    offsets, chords = points - points[starts], points[ends] - points[starts]
    along = (offsets / np.where(chords == 0, 1, chords)).real.clip(0, 1)
    strays = np.abs(offsets - along * chords) > slack
    return np.flatnonzero(keep | np.isin(starts, starts[strays]))
