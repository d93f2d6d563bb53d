"""A click, and the clicks of a simulated person."""

from typing import NamedTuple

import cv2
import numpy as np

from csda.photos.sizes import Box, Size


class Click(NamedTuple):
    """A place as shares of the width and the height, and whether it is blade."""

    x: float
    y: float
    is_blade: bool

    def cell(self, plane: np.ndarray) -> tuple[int, int]:
        """Its row and column in a plane that covers the frame."""
        height, width = plane.shape[:2]
        return min(int(self.y * height), height - 1), min(int(self.x * width), width - 1)

    def centred(self, size: Size) -> Click:
        """At the centre of its pixel in a photo of that size, which is where a mask is decided."""
        x, y = (
            (min(int(at * side), side - 1) + 0.5) / side
            for at, side in zip(self[:2], size, strict=True)
        )
        return Click(x, y, self.is_blade)

    def within(self, box: Box, size: Size) -> Click | None:
        """The same click in a box of a photo of that size, if it lies there."""
        x = (self.x * size[0] - box[0]) / (box[2] - box[0])
        y = (self.y * size[1] - box[1]) / (box[3] - box[1])
        return Click(x, y, self.is_blade) if 0 <= x <= 1 and 0 <= y <= 1 else None

    def piece(self, region: np.ndarray) -> np.ndarray:
        """The connected piece of a boolean plane that it is on. Empty if it is on none."""
        _, pieces = cv2.connectedComponents(region.view(np.uint8), connectivity=4)
        return np.asarray(region & (pieces == pieces[self.cell(pieces)]))


def click_on_largest_error(
    mask: np.ndarray, truth: np.ndarray, careless: np.random.Generator | None = None
) -> Click | None:
    """At the point of the largest wrong piece that is farthest from its edge and the frame's.

    Args:
        careless: Draws a point anywhere in the piece instead, though seldom near its edge.
    """
    largest, found = 0, None
    for is_blade, wrong in ((True, truth & ~mask), (False, mask & ~truth)):
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(wrong.view(np.uint8), connectivity=4)
        areas = stats[1:, cv2.CC_STAT_AREA]
        if areas.max(initial=0) > largest:
            largest, found = areas.max(), (pieces == areas.argmax() + 1, is_blade)
    if found is None:
        return None
    depth = cv2.distanceTransform(np.pad(found[0], 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    place = careless.choice(np.flatnonzero(depth > depth.max() / 3)) if careless else depth.argmax()
    row, column = divmod(int(place), mask.shape[1])
    return Click((column + 0.5) / mask.shape[1], (row + 0.5) / mask.shape[0], found[1])
