"""A picture with its label, as every step of making a sample takes and gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from csda.labels.classes import BLADE, VOID


@dataclass(frozen=True)
class Planes:
    """A photo (H, W, 3), and each pixel's share of blade and of void (H, W), all from 0 to 255."""

    pixels: np.ndarray
    blade: np.ndarray
    void: np.ndarray

    @classmethod
    def from_label(cls, pixels: np.ndarray, label: np.ndarray) -> Planes:
        """The label is averaged down to the size of `pixels`, so edges keep their place."""
        size = pixels.shape[1::-1]
        blade, void = (cv2.inRange(label, np.array(v), np.array(v)) for v in (BLADE, VOID))
        return cls(pixels, resize(blade, size), resize(void, size))

    def resized(self, size: Sequence[int]) -> Planes:
        return Planes(*(resize(plane, size) for plane in self))

    def label(self) -> np.ndarray:
        return np.where(self.void > 127, VOID, self.blade > 127).astype(np.uint8)

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.pixels, self.blade, self.void))


def resize(plane: np.ndarray, size: Sequence[int]) -> np.ndarray:
    shrinks = size[0] <= plane.shape[1] and size[1] <= plane.shape[0]
    return cv2.resize(plane, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
