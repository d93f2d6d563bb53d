"""Decode a mask image of any tool, and give each pixel a code.

A code is a grey value, a palette index or a colour. Code 0 is background.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from csda.choices import MaskEncoding
from csda.errors import DataError
from csda.photos.image_file import UnreadablePhotoError, open_image

WHITE = 255
MAX_CLASSES = 32
"""More values than this in one mask are shades, and no classes."""
MIN_CLASS_PIXELS = 25
"""Colours on a clear ground are classes if they have so many pixels each, on average."""

Storage = Literal["1-bit", "grey", "16-bit", "palette", "colour", "opaque colour", "alpha"]

_COLOUR_FLAG = 1 << 24
_WHITE_16_BIT = 2**16 - 1


@dataclass(frozen=True)
class Decoding:
    """The choices that one file cannot settle, and that hold for all masks of a data set.

    Attributes:
        stated: The user's `--mask-encoding`.
        by_alpha: Whether a mask that is opaque all over is all blade.
        by_colour: Whether a palette image is read by its colours, and not by index.
        scales_16_bit: Whether 16-bit values are shades up to 65535, and not class numbers.
    """

    stated: MaskEncoding = "auto"
    by_alpha: bool = False
    by_colour: bool = False
    scales_16_bit: bool = False


class MaskPixels(NamedTuple):
    """An upright mask.

    Attributes:
        values: Shape (H, W), or 8-bit RGB of shape (H, W, 3).
        palette: The code of each index's colour, where the values are indices.
    """

    values: np.ndarray
    storage: Storage
    is_lossy: bool
    palette: tuple[int, ...]


def decode_mask(path: Path, decoding: Decoding) -> MaskPixels:
    try:
        with open_image(path) as image:
            is_lossy = image.format in ("JPEG", "MPO")
            if decoding.stated == "alpha" and not image.has_transparency_data:
                raise DataError(f"{path} has no transparency, but --mask-encoding is alpha.")
            ImageOps.exif_transpose(image, in_place=True)
            values, storage = _read_values(image, decoding)
            palette = _read_palette(image) if storage == "palette" else ()
    except UnreadablePhotoError as error:
        raise DataError(str(error)) from None
    if palette and decoding.by_colour:
        colours = np.array([code_to_colour(code) for code in palette], np.uint8)
        values, palette = _grey_if_possible(colours[values]), ()
    return MaskPixels(values, storage, is_lossy, palette)


def values_to_codes(values: np.ndarray) -> np.ndarray:
    """`colour_to_code` for every pixel, shape (H, W)."""
    if values.ndim == 2:
        return values
    packed = cv2.cvtColor(values, cv2.COLOR_RGB2BGRA)
    packed[..., 3] = 1  # As the highest byte, this is the flag of a colour.
    codes = packed.view("<u4")[..., 0]
    np.copyto(codes, values[..., 0], where=_is_grey(values))
    return codes


def distinct(codes: np.ndarray) -> frozenset[int]:
    # Masks are long runs of one value, and the start of each run stands for it.
    flat = codes.ravel()
    return frozenset(np.unique(flat[1:][flat[1:] != flat[:-1]]).tolist() + flat[:1].tolist())


def colour_to_code(red: int, green: int, blue: int) -> int:
    return red if red == green == blue else _COLOUR_FLAG | red << 16 | green << 8 | blue


def code_to_colour(code: int) -> tuple[int, ...]:
    return tuple((code - _COLOUR_FLAG).to_bytes(3)) if is_colour(code) else (code, code, code)


def code_to_text(code: int) -> str:
    return f"#{code - _COLOUR_FLAG:06x}" if is_colour(code) else str(code)


def is_colour(code: int) -> bool:
    return code >= _COLOUR_FLAG


def _read_values(image: Image.Image, decoding: Decoding) -> tuple[np.ndarray, Storage]:
    if decoding.stated == "alpha":
        return np.asarray(image.convert("RGBA").getchannel("A")), "alpha"
    values, storage = _read_channels(image, decoding)
    if decoding.stated not in ("bright", "dark"):
        return values, storage
    if image.mode == "P" or image.has_transparency_data:
        ground = Image.new("RGBA", image.size, "black" if decoding.stated == "bright" else "white")
        values = np.asarray(Image.alpha_composite(ground, image.convert("RGBA")).convert("RGB"))
        storage = "colour"
    if values.ndim == 3:
        values = np.maximum.reduce(cv2.split(values))
    return (values if decoding.stated == "bright" else WHITE - values), storage


def _read_channels(image: Image.Image, decoding: Decoding) -> tuple[np.ndarray, Storage]:
    if _has_clear_colour(image):
        image = image.convert("RGBA")
    if image.mode == "1":
        return np.asarray(image.convert("L")), "1-bit"
    if image.mode in ("L", "P"):
        return np.asarray(image), "grey" if image.mode == "L" else "palette"
    if image.mode == "F":
        values = np.nan_to_num(np.asarray(image))
        return _whole_numbers(values * WHITE if values.max() <= 1 else values), "grey"
    if image.mode.startswith("I"):
        scale = np.float32(WHITE / _WHITE_16_BIT if decoding.scales_16_bit else 1)
        return _whole_numbers(np.asarray(image) * scale), "16-bit"
    colours = np.asarray(image.convert("RGB"))
    if "A" not in image.getbands():
        return _grey_if_possible(colours), "colour"
    alpha = np.asarray(image.getchannel("A"))
    if alpha.min() == WHITE and not decoding.by_alpha:
        return _grey_if_possible(colours), "opaque colour"
    if not alpha.any() or not _are_classes(colours[alpha == alpha.max()]):
        return alpha, "alpha"
    return _grey_if_possible(colours * (alpha > alpha.max() // 2)[..., np.newaxis]), "colour"


def _has_clear_colour(image: Image.Image) -> bool:
    """Whether it is an alpha mask whose values alone would show the clear ground as the blade.

    Optimisers of PNG files replace an alpha channel by one clear colour or palette entry.
    """
    if image.mode not in ("L", "RGB", "P") or not image.has_transparency_data:
        return False
    values = np.atleast_3d(np.asarray(image))
    if image.mode == "P" and (_read_palette(image.copy())[0] or WHITE in values):
        return False  # Its colours tell the order, or what is clear is VOC's void.
    is_clear = np.asarray(image.convert("RGBA").getchannel("A")) == 0
    return bool(values[is_clear].any())


def _are_classes(solid: np.ndarray) -> bool:
    """A few flat colours on a clear ground are classes. One colour, or a cut-out photo, is not."""
    count = len(distinct(values_to_codes(solid[np.newaxis])))
    return 1 < count <= min(MAX_CLASSES, len(solid) // MIN_CLASS_PIXELS)


def _read_palette(image: Image.Image) -> tuple[int, ...]:
    """The colours as they look on black, so that a transparent one is background."""
    image.apply_transparency()
    entries = np.reshape(image.getpalette("RGBA") or [], (-1, 4)).astype(int)
    codes = [colour_to_code(*entry) for entry in (entries[:, :3] * entries[:, 3:] // 255).tolist()]
    return (*codes, *[0] * (256 - len(codes)))


def _whole_numbers(values: np.ndarray) -> np.ndarray:
    values = np.rint(values.clip(0, _COLOUR_FLAG - 1))
    return np.asarray(values, np.uint8 if values.max() <= WHITE else np.int32)


def _grey_if_possible(colours: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(colours[..., 0]) if _is_grey(colours).all() else colours


def _is_grey(colours: np.ndarray) -> np.ndarray:
    return np.asarray((colours[..., 0] == colours[..., 1]) & (colours[..., 0] == colours[..., 2]))
