"""An image of any mode and bit depth as 8-bit RGB."""

import cv2
import numpy as np
from PIL.ExifTags import Base

from csda.photos.image_file import check_size
from csda.photos.pillow import Image

_PNG_BIT_DEPTH = 24
"""The place of that byte in a PNG file."""
_UNSIGNED, _WHITE_IS_ZERO = (1,), 0
"""Values of a TIFF's tags."""
_BULK = 0.999
"""The share of the values that decides the bit depth, so that a few hot pixels do not."""
_MOST_BITS_OF_BLACK = 12
"""Read as 16 bits, values of up to so many bits are a black picture."""
_STRETCH = 257
"""The factor between 8-bit values and the 16-bit ones of the same picture."""


def image_to_rgb(image: Image.Image, content: bytes = b"") -> np.ndarray:
    """Shape (H, W, 3). A TIFF comes upright, and any other image as it is stored.

    Args:
        content: The image's file, where it has one.
    """
    check_size(image.size)
    if image.mode == "F":
        raise ValueError("its pixels are floating point, so their range is unknown")
    if image.mode.startswith("I"):
        return cv2.cvtColor(_deep_grey(image), cv2.COLOR_GRAY2RGB)
    pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    # Of 16-bit colour Pillow keeps only the high bytes, which are too few if they are all low.
    if _is_16_bit_colour(image, content) and _bits_in_use(256 * _sample(pixels).astype(int)) < 16:
        return _deep_colour(content, _has_profile(image))
    return pixels


def _is_16_bit_colour(image: Image.Image, content: bytes) -> bool:
    if not content or image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "PNG":
        return content[_PNG_BIT_DEPTH] == 16
    return 16 in getattr(image, "tag_v2", {}).get(Base.BitsPerSample, ())


def _has_profile(image: Image.Image) -> bool:
    """A colour profile marks a developed photo, whose white is the largest value of its type."""
    return bool(image.info.get("icc_profile")) or "srgb" in image.info


def _deep_grey(image: Image.Image) -> np.ndarray:
    values, tags = np.asarray(image), getattr(image, "tag_v2", {})
    if tags and image.mode == "I" and tags.get(Base.SampleFormat, _UNSIGNED) == _UNSIGNED:
        values = values.view(np.uint32)  # Pillow holds them as signed.
    if values.min() < 0:
        raise ValueError("some of its pixels are negative, so their range is unknown")
    grey = _to_8_bits(values, _has_profile(image))
    return 255 - grey if tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO else grey


def _deep_colour(content: bytes, has_profile: bool) -> np.ndarray:
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    values = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    if values is None:
        raise ValueError("its 16-bit colour cannot be decoded")
    return cv2.cvtColor(_to_8_bits(values, has_profile), cv2.COLOR_BGR2RGB)


def _to_8_bits(values: np.ndarray, has_profile: bool) -> np.ndarray:
    """Cameras put 10, 12 or 14 bits into 16 or 32 without saying so, so the values must tell."""
    sample = _sample(values)
    bits = _bits_in_use(sample)
    is_only_dark = (has_profile and bits > _MOST_BITS_OF_BLACK) or not (sample % _STRETCH).any()
    if is_only_dark:
        bits = max(bits, 16)
    return np.asarray(np.minimum(values >> (bits - 8), 255), np.uint8)


def _bits_in_use(values: np.ndarray) -> int:
    """The smallest even number, from 8 up, that holds the bulk of the values."""
    bits = int(np.quantile(values, _BULK, method="higher")).bit_length()
    return max(8, bits + bits % 2)


def _sample(pixels: np.ndarray) -> np.ndarray:
    step = 1 + min(pixels.shape[:2]) // 512
    return pixels[::step, ::step]
