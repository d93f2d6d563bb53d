"""Labels that are shapes, and how they become pixels.

Coordinates are continuous: the pixel at (0, 0) covers the square from (0, 0) to (1, 1).
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from csda.labels.classes import BACKGROUND, BLADE, VOID, VOID_NAMES, LabelClass
from csda.labels.patch import Patch
from csda.labels.rle import Rle, polygon_to_patch, rle_to_patch
from csda.photos.sizes import Size

Fill = Callable[[Size], Patch]
"""Gives a shape's pixels in a photo of that size."""

BOUNDING_BOX = "bounding box"


@dataclass(frozen=True)
class Shape:
    """One shape. A line, a point or a detector's bounding box has no `fill`."""

    label: LabelClass
    kind: str
    fill: Fill | None = None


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

    @property
    def area_classes(self) -> frozenset[LabelClass]:
        return frozenset(shape.label for shape in self.shapes if shape.fill)

    def only(self, classes: Collection[LabelClass]) -> Self:
        return replace(self, shapes=tuple(shape for shape in self.shapes if shape.label in classes))

    def render(self, size: Size, blade: Collection[LabelClass]) -> np.ndarray:
        """BACKGROUND, BLADE and VOID, shape (H, W)."""
        label = np.zeros(size[::-1], np.uint8)
        for shape in self.shapes:
            other = VOID if shape.label.key in VOID_NAMES else BACKGROUND
            value = BLADE if shape.label in blade else other
            if shape.fill and (value != BACKGROUND or self.is_layered):
                shape.fill(size).paint(label, value)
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
    return Shape(label, "polygon", partial(polygon_to_patch, points))


def rectangle(label: LabelClass, corners: np.ndarray, degrees: float = 0) -> Shape:
    """A box from two opposite corners, turned clockwise about its centre."""
    signs = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    offsets = signs * (corners[1] - corners[0]) / 2
    return polygon(label, corners.mean(axis=0) + _turn(offsets, degrees))


def ellipse(label: LabelClass, centre: np.ndarray, radii: np.ndarray, degrees: float = 0) -> Shape:
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    offsets = np.column_stack([np.cos(angles), np.sin(angles)]) * radii
    return polygon(label, centre + _turn(offsets, degrees))


def brushed(label: LabelClass, rle: Rle, left: int = 0, top: int = 0) -> Shape:
    """A mask whose first pixel lies at (left, top) in the photo."""
    return Shape(label, "mask", partial(_fill_mask, rle, left, top))


def _fill_mask(rle: Rle, left: int, top: int, size: Size) -> Patch:
    return rle_to_patch(rle).moved(left, top)


def _turn(offsets: np.ndarray, degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return as_points(offsets @ np.array([[cos, sin], [-sin, cos]]))
