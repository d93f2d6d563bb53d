"""Run lengths and polygon filling, by pycocotools."""

import warnings
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from csda.photos.decode import Size

Rle = dict[str, Any]

# pycocotools' decoder predates NumPy 2's `copy` keyword. Its results are not affected.
warnings.filterwarnings("ignore", "__array__ implementation", DeprecationWarning, "pycocotools")


def polygon_to_mask(points: np.ndarray, size: Size) -> np.ndarray:
    """Fill a polygon of shape (N, 2) by the even-odd rule."""
    width, height = size
    # The work grows with the outline's length, so a stray point far outside is pulled in.
    reach = 10 * max(size)
    outline = points.clip(-reach, reach).ravel().tolist()
    return rle_to_mask(coco_mask.frPyObjects([outline], height, width)[0])


def rle_to_mask(rle: Rle) -> np.ndarray:
    return np.asarray(coco_mask.decode(rle)).view(bool)


def counts_to_rle(counts: list[int], rows: int, columns: int) -> Rle:
    """Compress run lengths that go down the columns and start with background."""
    if sum(counts) != rows * columns or min(counts) < 0:
        raise ValueError(f"a mask's run lengths do not add up to its {rows * columns} pixels")
    return dict(coco_mask.frPyObjects({"counts": counts, "size": [rows, columns]}, rows, columns))


def mask_to_rle(mask: np.ndarray) -> Rle:
    rle = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    return {"size": list(mask.shape), "counts": rle["counts"].decode()}
