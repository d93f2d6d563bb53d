"""The pictures that `--save` adds for each photo."""

import io

import cv2
import numpy as np
from PIL import Image

from csda.batch.metadata import upright_exif, upright_xmp
from csda.inference.result import Result
from csda.photos.decode import Size, UnreadablePhotoError, fit
from csda.reports.colorspace import colorspace_picture
from csda.reports.pictures import jpeg

MARGIN_SHARE = 0.02
"""The default margin, as a share of the photo's diagonal. benchmarks/margin.py measures it."""

_ORANGE = (255, 112, 0)
_TINT = 0.25
_COLORSPACE_SIDE = 640
_JPEG_SIDE = 65_500
_THICKEST_LINE = 32_767


def default_margin(size: Size) -> int:
    return round(MARGIN_SHARE * float(np.hypot(*size)))


def overlay_jpeg(result: Result) -> bytes:
    """The full-size photo, with the blade tinted and outlined."""
    pixels, mask = _jpeg_pixels(result), result.mask.view(np.uint8)
    tint = np.column_stack([np.eye(3) * (1 - _TINT), np.multiply(_ORANGE, _TINT)])
    overlay = cv2.transform(pixels, tint)
    cv2.copyTo(pixels, 1 - mask, overlay)
    _draw_edge(overlay, mask, _ORANGE, max(1, max(mask.shape) // 1000))
    return jpeg(overlay)


def cutout_jpeg(result: Result, margin: int | None) -> bytes:
    """The whole upright frame with its EXIF and XMP, black beyond `margin` pixels of the blade."""
    photo, pixels, mask = result.photo, _jpeg_pixels(result), result.mask.view(np.uint8)
    margin = default_margin(photo.size) if margin is None else margin
    kept = np.ones_like(mask) if result.needs_review else mask.copy()
    if margin:
        _draw_edge(kept, mask, (1,), min(2 * margin, _THICKEST_LINE))
    image, content = Image.fromarray(cv2.copyTo(pixels, kept)), io.BytesIO()
    try:
        exif, xmp = upright_exif(photo.exif, photo.size), upright_xmp(photo.xmp)
        image.save(content, "JPEG", quality=95, subsampling="4:4:4", exif=exif, xmp=xmp)
    except ValueError as error:  # A JPEG has room for 64 KB of each.
        cause = f"its EXIF or XMP cannot be written into a cutout ({error})"
        raise UnreadablePhotoError("The photo", cause) from None
    return content.getvalue()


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


def _jpeg_pixels(result: Result) -> np.ndarray:
    if max(result.photo.size) > _JPEG_SIDE:
        cause = f"an overlay or a cutout can be at most {_JPEG_SIDE} pixels a side"
        raise UnreadablePhotoError("The photo", cause)
    return result.photo.pixels()


def _draw_edge(picture: np.ndarray, mask: np.ndarray, colour: tuple[int, ...], width: int) -> None:
    """A line costs as much as the edge is long, where a dilation would cost the photo's area."""
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, contours, -1, colour, width)


def _png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", pixels)[1].tobytes()
