"""Tell which classes mark something on the blade, such as a crack, by where they lie."""

import logging
import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from csda.labels.classes import LabelClass, list_classes

WITHIN_SHARE = 0.8
"""A class is on the blade if this share of its pixels lies within blades."""
MEASURED_PHOTOS = 20
"""The share is measured on at most so many of the photos with that class, evenly spread."""

_TOUCH = 2
"""Blade pixels up to this far from a piece touch it."""

log = logging.getLogger(__name__)


class ClassMap(NamedTuple):
    """One photo's classes, and a function from some of them to their bool pixels, shape (H, W)."""

    classes: frozenset[LabelClass]
    pixels_of: Callable[[Collection[LabelClass]], np.ndarray]


def find_damage(
    maps: Sequence[ClassMap], blade: frozenset[LabelClass], foreground: str | None
) -> frozenset[LabelClass]:
    """The other classes that count as blade. With `foreground` none does, and they are named."""
    others = {found for one in maps for found in one.classes} - blade
    others = {found for found in others if found.is_object and not found.names_other_object}
    damage: set[LabelClass] = set()
    # One kind of damage may lie within another.
    while blade and (more := _within(maps, others - damage, blade | damage)):
        damage |= more
    if damage and foreground:
        log.warning(
            "These classes lie within blades, but are background since --foreground leaves them "
            "out: %s. If they are damage, add them: --foreground %s",
            list_classes(damage),
            ",".join([foreground, *sorted({found.key for found in damage})]),
        )
        return frozenset()
    return frozenset(damage)


def _within(
    maps: Sequence[ClassMap], candidates: set[LabelClass], blade: frozenset[LabelClass]
) -> set[LabelClass]:
    within: set[LabelClass] = set()
    for key in {found.key for found in candidates}:
        spellings = {found for found in candidates if found.key == key}
        holding = [one for one in maps if one.classes & spellings]
        inside = total = 0
        for one in holding[:: math.ceil(len(holding) / MEASURED_PHOTOS)]:
            pixels = one.pixels_of(spellings)
            inside += _count_within(pixels, one.pixels_of(blade))
            total += int(np.count_nonzero(pixels))
        if total and inside >= WITHIN_SHARE * total:
            within |= spellings
    return within


def _count_within(pixels: np.ndarray, blade: np.ndarray) -> int:
    """How many pixels lie on the blade, or between blade pixels that touch their piece.

    In a mask image a pixel has one class, so damage is a hole in the blade or a notch in its edge.
    """
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(pixels.view(np.uint8))
    reach, count = np.ones((2 * _TOUCH + 1, 2 * _TOUCH + 1), np.uint8), 0
    for number, (left, top, width, height, _) in enumerate(boxes[1:], 1):
        rows = slice(max(top - _TOUCH, 0), top + height + _TOUCH)
        columns = slice(max(left - _TOUCH, 0), left + width + _TOUCH)
        piece = (pieces[rows, columns] == number).view(np.uint8)
        covered = blade[rows, columns].astype(np.uint8)
        touching = cv2.bitwise_and(cv2.dilate(piece, reach), covered)
        outlines, _ = cv2.findContours(touching, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if outlines:
            cv2.fillConvexPoly(covered, cv2.convexHull(np.concatenate(outlines)), (1,))
        count += int(np.count_nonzero(covered & piece))
    return count
