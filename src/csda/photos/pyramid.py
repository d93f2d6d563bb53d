"""Any part of a photo at any scale, from the cheapest decode that is sharp enough."""

import threading

import cv2
import numpy as np

from csda.photos.decode import Photo
from csda.photos.sizes import Box, Size, shrink_within

_OVERVIEW_SIDE = 1280
"""The least that the overview's long side has, where the photo's has as much."""


class Pyramid:
    """Keeps each decode for the next view. Several threads may share one."""

    def __init__(self, photo: Photo) -> None:
        self.size = photo.size
        self._photo = photo
        self._levels: dict[int, np.ndarray] = {}
        self._decoding = threading.Lock()
        self._coarsest = shrink_within(max(photo.size) / _OVERVIEW_SIDE)

    def overview(self) -> np.ndarray:
        """The whole photo, at about the size of a screen."""
        return self._level(self._coarsest)

    def view(self, box: Box, size: Size) -> np.ndarray:
        """A box in the photo's pixels, stretched to `size`."""
        extent = np.subtract(box[2:], box[:2])
        pixels = self._level(min(self._coarsest, shrink_within(max(extent / size))))
        scale = np.divide(pixels.shape[1::-1], self.size)
        low = np.floor(box[:2] * scale).astype(int)
        high = np.ceil(box[2:] * scale).astype(int)
        pixels = pixels[low[1] : high[1], low[0] : high[0]]
        start, step = box[:2] * scale - low, extent * scale / size
        if max(step) > 1.5 or max(pixels.shape) > 32_000:  # Beyond what `warpAffine` does well.
            smaller = np.minimum(pixels.shape[1::-1], np.ceil(pixels.shape[1::-1] / step))
            ratio = smaller / pixels.shape[1::-1]
            pixels = cv2.resize(pixels, smaller.astype(int).tolist(), interpolation=cv2.INTER_AREA)
            start, step = start * ratio, step * ratio
        return magnified(pixels, start, step, size)

    def _level(self, shrink: int) -> np.ndarray:
        if shrink not in self._levels:
            with self._decoding:
                width, height = (max(1, side // shrink) for side in self.size)
                self._levels[shrink] = (
                    self._photo.resized((width, height)) if shrink > 1 else self._photo.pixels()
                )
        return self._levels[shrink]


def magnified(pixels: np.ndarray, start: np.ndarray, step: np.ndarray, size: Size) -> np.ndarray:
    """A picture of `size` whose corner is at `start` in `pixels`, with `step` of them a pixel."""
    places = np.column_stack([np.diag(step), start + step / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, places, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
