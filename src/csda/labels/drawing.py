"""Labels that are shapes, and how they become pixels.

Coordinates are continuous: the pixel at (0, 0) covers the square from (0, 0) to (1, 1).
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from csda.labels.classes import BACKGROUND, BLADE, VOID, VOID_NAMES, LabelClass
from csda.labels.rle import Rle, mask_to_rle, polygon_to_mask, rle_to_mask
from csda.photos.sizes import Size

Paint = Callable[[Size], np.ndarray]
"""Gives a shape's pixels in a photo of that size, as bool of shape (H, W)."""

BOUNDING_BOX = "bounding box"


@dataclass(frozen=True)
class Shape:
    """One shape. A line, a point or a detector's bounding box has no `paint`."""

    label: LabelClass
    kind: str
    paint: Paint | None = None


@dataclass(frozen=True)
class Drawing:
    """The shapes on one photo.

    Attributes:
        photo: The photo's path as the label file writes it.
        size: The photo's size as the label file states it, if it does.
        is_layered: Whether a later shape of another class hides an earlier one.
        subset: The name of the split, where the label file gives one.
        tags: What is said of the whole photo: LabelMe's ticked flags, or CVAT's tags.
        notes: Text that the tool keeps with the photo, by name: LabelMe's keys and all its
            flags, or CVAT's tags with their first attribute.
    """

    photo: str
    size: Size | None
    shapes: tuple[Shape, ...]
    is_layered: bool = False
    subset: str = ""
    tags: frozenset[str] = frozenset()
    notes: Mapping[str, str] = field(default_factory=dict)

    def render(self, size: Size, blade: Collection[LabelClass]) -> np.ndarray:
        """BACKGROUND, BLADE and VOID, shape (H, W)."""
        label = np.zeros(size[::-1], np.uint8)
        for shape in self.shapes:
            other = VOID if shape.label.key in VOID_NAMES else BACKGROUND
            value = BLADE if shape.label in blade else other
            if shape.paint and (value != BACKGROUND or self.is_layered):
                np.copyto(label, value, where=shape.paint(size))
        return label


class LabelFile(NamedTuple):
    """A file's drawings, and the classes that it lists, used or not."""

    drawings: list[Drawing]
    declared: Collection[LabelClass] = ()


def as_size(width: Any, height: Any) -> Size | None:
    """A stated size. Some tools leave it out or write zeros."""
    size = int(float(width or 0)), int(float(height or 0))
    return size if all(size) else None


def as_points(coordinates: Any) -> np.ndarray:
    """Numbers, flat or in pairs, as shape (N, 2)."""
    points = np.asarray(coordinates, float)
    if points.size % 2 or not np.isfinite(points).all():
        raise ValueError("a shape's coordinates are not pairs of numbers")
    return points.reshape(-1, 2)


def polygon(label: LabelClass, points: np.ndarray) -> Shape:
    if len(points) < 3:
        return Shape(label, "line")
    return Shape(label, "polygon", partial(polygon_to_mask, points))


def rectangle(label: LabelClass, corners: np.ndarray, degrees: float = 0) -> Shape:
    """A box from two opposite corners, turned clockwise about its centre."""
    signs = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    offsets = signs * (corners[1] - corners[0]) / 2
    return polygon(label, corners.mean(axis=0) + _turn(offsets, degrees))


def ellipse(label: LabelClass, centre: np.ndarray, radii: np.ndarray, degrees: float = 0) -> Shape:
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    offsets = np.column_stack([np.cos(angles), np.sin(angles)]) * radii
    return polygon(label, centre + _turn(offsets, degrees))


def brushed(label: LabelClass, patch: np.ndarray, left: int, top: int) -> Shape:
    """A small mask at its place in the photo, cut off at the frame."""
    return Shape(label, "mask", partial(_place, mask_to_rle(patch), left, top))


def _place(rle: Rle, left: int, top: int, size: Size) -> np.ndarray:
    mask = np.zeros(size[::-1], bool)
    patch = rle_to_mask(rle)[max(-top, 0) :, max(-left, 0) :]
    window = mask[max(top, 0) :, max(left, 0) :][: patch.shape[0], : patch.shape[1]]
    window[:] = patch[: window.shape[0], : window.shape[1]]
    return mask


def _turn(offsets: np.ndarray, degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return as_points(offsets @ np.array([[cos, sin], [-sin, cos]]))
