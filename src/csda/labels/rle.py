"""COCO's run-length encoding (RLE), and polygons filled as COCO fills them.

Runs go down the columns, and the first is background. pycocotools encodes and fills. Its decoder
always makes a whole frame and does not notice runs that end early, so decoding is done here.
"""

from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from csda.labels.patch import EMPTY, Patch, pull_in
from csda.photos.pillow import MAX_PIXELS
from csda.photos.sizes import Size

Rle = dict[str, Any]
"""`size` is the rows and columns, and `counts` the compressed run lengths."""

_DIGIT_BITS, _SIGN_BIT, _GOES_ON_BIT = 5, 0b10000, 0b100000


def mask_to_rle(mask: np.ndarray) -> Rle:
    return _as_text(coco_mask.encode(np.asfortranarray(mask, np.uint8)))


def counts_to_rle(counts: list[int], rows: int, columns: int) -> Rle:
    _check_counts(np.array(counts), rows, columns)
    plain = {"counts": counts, "size": [rows, columns]}
    return _as_text(coco_mask.frPyObjects(plain, rows, columns))


def measure_rle(rle: Rle) -> tuple[int, list[float]]:
    """The area, and the bounding box as x, y, width and height."""
    return int(coco_mask.area(rle)), coco_mask.toBbox(rle).tolist()


def polygon_to_patch(points: np.ndarray, size: Size) -> Patch:
    """Fill a polygon of shape (N, 2) by the even-odd rule."""
    width, height = size
    (rle,) = coco_mask.frPyObjects([pull_in(points, size).ravel().tolist()], height, width)
    return rle_to_patch(_as_text(rle))


def rle_to_patch(rle: Rle) -> Patch:
    rows, columns = rle["size"]
    counts = _text_to_counts(rle["counts"])
    _check_counts(counts, rows, columns)
    lengths, ends = counts[1::2], np.cumsum(counts)[1::2]
    lengths, ends = lengths[lengths > 0], ends[lengths > 0]
    if not len(lengths):
        return EMPTY
    x, y = np.divmod(ends - lengths, rows)
    left, right = x[0], (ends[-1] - 1) // rows + 1
    top, bottom = y.min(), (y + lengths).max()
    if bottom > rows:  # A run goes on into the next column.
        top, bottom = 0, rows
    width, height = right - left, bottom - top
    starts = (x - left) * height + y - top
    edges = np.column_stack([starts, starts + lengths]).ravel()
    runs = np.diff(edges, prepend=0, append=width * height)
    by_column = np.repeat(np.arange(len(runs)).astype(np.uint8) % 2, runs).reshape(width, height)
    return Patch(int(left), int(top), np.asarray(cv2.transpose(by_column)).view(bool))


def _as_text(rle: Rle) -> Rle:
    return {"size": list(map(int, rle["size"])), "counts": rle["counts"].decode()}


def _check_counts(counts: np.ndarray, rows: int, columns: int) -> None:
    if counts.sum() != rows * columns or counts.min() < 0:
        raise ValueError(f"a mask's run lengths do not add up to its {rows * columns} pixels")
    if rows * columns > MAX_PIXELS:
        raise ValueError(f"a mask is above the limit of {MAX_PIXELS // 10**6} megapixels")


def _text_to_counts(text: str) -> np.ndarray:
    """Each number is a few characters, the lowest digit first, in two's complement."""
    digits = np.frombuffer(text.encode("ascii"), np.uint8).astype(np.int64) - ord("0")
    lasts = np.flatnonzero(digits & _GOES_ON_BIT == 0)
    if not len(lasts) or lasts[-1] != len(digits) - 1:
        raise ValueError("a mask's run lengths are cut short")
    lengths = np.diff(lasts, prepend=-1)
    firsts = lasts + 1 - lengths
    places = np.arange(len(digits)) - np.repeat(firsts, lengths)
    counts = np.add.reduceat(digits % 2**_DIGIT_BITS << _DIGIT_BITS * places, firsts)
    counts -= np.where(digits[lasts] & _SIGN_BIT, 1 << _DIGIT_BITS * lengths, 0)
    # From the fourth on, a number is the difference from the count two places before it.
    counts[1::2], counts[2::2] = np.cumsum(counts[1::2]), np.cumsum(counts[2::2])
    return np.asarray(counts)
