"""Run lengths and polygon filling, by pycocotools."""

from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from csda.photos.pillow import MAX_PIXELS
from csda.photos.sizes import Size

Rle = dict[str, Any]


def polygon_to_mask(points: np.ndarray, size: Size) -> np.ndarray:
    """Fill a polygon of shape (N, 2) by the even-odd rule."""
    width, height = size
    # The work grows with the outline's length, so a stray point far outside is pulled in.
    reach = 10 * max(size)
    outline = points.clip(-reach, reach).ravel().tolist()
    return rle_to_mask(coco_mask.frPyObjects([outline], height, width)[0])


def rle_to_mask(rle: Rle) -> np.ndarray:
    # The decoder's result is column-major, which is slow to combine with anything else.
    return np.asarray(cv2.transpose(coco_mask.decode(rle).T)).view(bool)


def counts_to_rle(counts: list[int], rows: int, columns: int) -> Rle:
    """Compress run lengths that go down the columns and start with background."""
    if sum(counts) != rows * columns or min(counts) < 0:
        raise ValueError(f"a mask's run lengths do not add up to its {rows * columns} pixels")
    if rows * columns > MAX_PIXELS:
        raise ValueError(f"a mask is above the limit of {MAX_PIXELS // 10**6} megapixels")
    return dict(coco_mask.frPyObjects({"counts": counts, "size": [rows, columns]}, rows, columns))


def measure_rle(rle: Rle) -> tuple[int, list[float]]:
    """The area, and the bounding box as x, y, width and height."""
    return int(coco_mask.area(rle)), coco_mask.toBbox(rle).tolist()


def mask_to_rle(mask: np.ndarray) -> Rle:
    rle = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    return {"size": list(mask.shape), "counts": rle["counts"].decode()}
