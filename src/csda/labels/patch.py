"""The pixels of one shape, cut to the box around it, so that a small shape costs little."""

from typing import NamedTuple, Self

import numpy as np

from csda.photos.sizes import Box, Size


class Patch(NamedTuple):
    """Bool `pixels` of shape (h, w), whose first lies at (left, top) in the photo."""

    left: int
    top: int
    pixels: np.ndarray

    def paint(self, frame: np.ndarray, value: int) -> None:
        """Set these pixels in a frame of shape (H, W). Any that lie outside it are left out."""
        pixels = self.pixels[max(-self.top, 0) :, max(-self.left, 0) :]
        window = frame[max(self.top, 0) :, max(self.left, 0) :]
        rows, columns = np.minimum(pixels.shape, window.shape)
        np.copyto(window[:rows, :columns], value, where=pixels[:rows, :columns])

    def moved(self, right: int, down: int) -> Self:
        return self._replace(left=self.left + right, top=self.top + down)


EMPTY = Patch(0, 0, np.zeros((0, 0), bool))


def box_around(points: np.ndarray, size: Size) -> Box | None:
    """A box in the frame with room for whatever is drawn through the points, if there is one."""
    left, top = np.floor(points.min(axis=0) - 1).clip(0, size).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=0) + 2).clip(0, size).astype(int).tolist()
    return (left, top, right, bottom) if left < right and top < bottom else None


def pull_in(points: np.ndarray, size: Size) -> np.ndarray:
    """Bring stray points nearer, since filling takes longer the longer the outline is."""
    reach = 10 * max(size)
    return points.clip(-reach, reach)
