"""The pictures that `--save` adds for each photo."""

import cv2
import numpy as np

from csda.inference.colorspace_pictures import colorspace_picture
from csda.inference.overlay import paint_overlay
from csda.inference.result import Result
from csda.photos.image_file import UnreadablePhotoError
from csda.photos.jpeg import encode_jpeg
from csda.photos.sizes import fit

_COLORSPACE_SIDE = 640
_JPEG_SIDE = 65_500


def overlay_jpeg(result: Result) -> bytes:
    """The full-size photo, with the blade tinted and outlined."""
    pixels = result.photo.own_pixels()
    check_fits_jpeg(pixels)
    paint_overlay(pixels, result.mask)
    return encode_jpeg(pixels)


def probability_png(result: Result) -> bytes:
    """8-bit grey. The sigmoid is taken in place, since one full-size float array is large."""
    halves = cv2.resize(result.logits / 2, result.photo.size)
    return _png(cv2.convertScaleAbs(np.tanh(halves, out=halves), alpha=127.5, beta=127.5))


def colorspace_png(result: Result) -> bytes:
    """The pictures of Y side by side, each in the photo's proportions."""
    assert result.small_colorspace is not None
    size = fit(result.photo.size, _COLORSPACE_SIDE)
    y = np.stack([cv2.resize(channel, size) for channel in result.small_colorspace])
    return _png(cv2.cvtColor(colorspace_picture(y), cv2.COLOR_RGB2BGR))


def check_fits_jpeg(pixels: np.ndarray) -> None:
    if max(pixels.shape) > _JPEG_SIDE:
        cause = f"an overlay or a cutout can be at most {_JPEG_SIDE} pixels a side"
        raise UnreadablePhotoError("The photo", cause)


def _png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", pixels)[1].tobytes()
