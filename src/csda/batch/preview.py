"""What the report of `segment` shows of one photo. Every photo pays for it, so it is frugal."""

from typing import NamedTuple

import cv2
import numpy as np

from csda.inference.colorspace_pictures import colorspace_picture
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.photos.jpeg import encode_jpeg

_LONG_SIDE = 640
_MOST_PIECES = 30
_MOST_POINTS = 200


class Preview(NamedTuple):
    """The layout of a JPEG that holds the photo, and below it the pictures of Y.

    Attributes:
        height: Of the photo.
        strip: The height of the pictures of Y. Zero for a method without one.
        outline: An SVG path through the blade's outermost pixels.
        channels: Of Y. Zero where that is not known.
    """

    width: int
    height: int
    strip: int
    outline: str
    channels: int = 0


def make_preview(result: Result) -> tuple[Preview, bytes]:
    """One file for both pictures, since each file costs as much as its pixels do."""
    pixels = result.photo.thumbnail(_LONG_SIDE)
    height, width = pixels.shape[:2]
    channels = 0
    if result.small_colorspace is not None:
        channels = len(result.small_colorspace)
        pictures = colorspace_picture(result.small_colorspace)
        count = pictures.shape[1] // result.small_colorspace.shape[2]
        pixels = np.vstack([pixels, cv2.resize(pictures, (width, -(-height // count)))])
    preview = Preview(width, height, len(pixels) - height, "", channels)
    return with_outline(preview, result.runs), encode_jpeg(pixels, 75)


def with_outline(preview: Preview, runs: Runs) -> Preview:
    """The picture holds no mask, so another mask needs only another outline."""
    mask = runs.shrunk((preview.width, preview.height)).to_mask()
    return preview._replace(outline=_svg_path(mask))


def _svg_path(mask: np.ndarray) -> str:
    """Of bounded length, however ragged the mask: the report holds one for each photo."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    pieces, slack = sorted(contours, key=cv2.contourArea)[-_MOST_PIECES:], 1.0
    while True:
        pieces = [cv2.approxPolyDP(piece, slack, closed=True) for piece in pieces]
        if sum(map(len, pieces)) <= _MOST_POINTS:
            return "".join(f"M{' '.join(map(str, piece.ravel().tolist()))}Z" for piece in pieces)
        slack *= 2
