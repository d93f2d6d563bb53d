"""Mask images of any tool, as one code a pixel.

A code is a grey value, a palette index or a colour. 0 is background.
"""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from csda.errors import DataError
from csda.labels.classes import BLADE, VOID, LabelClass, list_classes
from csda.photos.image_file import UnreadablePhotoError, open_image
from csda.photos.sizes import Size

WHITE = 255
MAX_INDEX = 63
"""Beside class numbers up to this, 255 is VOC's void. Beside brighter greys it is a class."""

_COLOUR = 1 << 24
_PATCH = np.ones((5, 5), np.uint8)
_NOISE = 32
_MAX_CLASSES = 32
_SAMPLE = 100_000


class MaskContent(NamedTuple):
    """What one mask holds.

    Attributes:
        storage: How the codes are stored, in words.
        codes: Every code but 0.
    """

    size: Size
    storage: str
    codes: frozenset[int]


def survey_mask(path: Path, *, by_alpha: bool = False) -> MaskContent:
    codes, storage = _read_codes(path, by_alpha)
    return MaskContent((codes.shape[1], codes.shape[0]), storage, _distinct(codes) - {0})


def read_mask(
    path: Path, blade: Collection[int], void: Collection[int] = (), *, by_alpha: bool = False
) -> np.ndarray:
    """A mask as BACKGROUND, BLADE and VOID, given the codes that stand for the last two.

    Args:
        by_alpha: Whether a mask that is opaque all over is all blade.
    """
    codes, _ = _read_codes(path, by_alpha)
    label = np.zeros(codes.shape, np.uint8)
    for value, wanted in ((BLADE, blade), (VOID, void)):
        for code in wanted:
            np.copyto(label, value, where=codes == code)
    return label


def read_prediction(path: Path) -> np.ndarray:
    """One blade mask from any tool, as bool of shape (H, W). It may be empty."""
    codes, _ = _read_codes(path, by_alpha=False)
    found = _distinct(codes) - {0}
    if len(found) > _MAX_CLASSES and codes.dtype == np.uint8:
        return np.asarray(codes > WHITE // 2)  # A probability map.
    if found == {1, WHITE}:
        found = frozenset({1})
    if len(found) > 1:
        classes = list_classes(LabelClass(code_to_text(code)) for code in found)
        raise DataError(f"{path} has several classes ({classes}). Give masks of the blade alone.")
    return np.asarray(codes == max(found, default=1))


def colour_to_code(red: int, green: int, blue: int) -> int:
    return red if red == green == blue else _COLOUR | red << 16 | green << 8 | blue


def code_to_text(code: int) -> str:
    return f"#{code - _COLOUR:06x}" if code >= _COLOUR else str(code)


def _read_codes(path: Path, by_alpha: bool) -> tuple[np.ndarray, str]:
    try:
        with open_image(path) as image:
            is_lossy = image.format in ("JPEG", "MPO")
            ImageOps.exif_transpose(image, in_place=True)
            pixels, storage = _channels(image, by_alpha)
    except UnreadablePhotoError as error:
        raise DataError(str(error)) from None
    codes = _colours_to_codes(pixels) if pixels.ndim == 3 else pixels
    found = _distinct(codes) - {0}
    if storage == "palette" or pixels.dtype != np.uint8 or len(found) < 2 - is_lossy:
        return codes, storage
    if (hard := _harden(pixels, is_lossy, is_coarse=len(found) <= _MAX_CLASSES)) is not None:
        return hard, f"soft-edged {storage}"
    if is_lossy:
        raise DataError(
            f"{path} is a JPEG that is not one bright class on black, and compression has mixed "
            "its values. Export the masks as PNG."
        )
    return codes, storage


def _channels(image: Image.Image, by_alpha: bool) -> tuple[np.ndarray, str]:
    """The channels that hold the mask, shape (H, W) or (H, W, 3), and their name."""
    if image.mode in ("P", "L", "1"):
        storage = {"P": "palette", "L": "grey", "1": "1-bit"}[image.mode]
        return np.asarray(image.convert("L") if image.mode == "1" else image), storage
    if image.mode == "F" or image.mode.startswith("I"):
        values = np.nan_to_num(np.asarray(image)).clip(0)
        top = values.max()
        scale = 255 if image.mode == "F" and top <= 1 else 1 / 257 if top >= 2**15 else 1
        values = np.rint(values * np.float32(scale))
        return values.astype(np.uint8 if values.max() <= WHITE else np.int32), "grey"
    pixels, storage = np.asarray(image.convert("RGB")), "colour"
    if "A" in image.getbands():
        alpha = np.asarray(image.getchannel("A"))
        if alpha.min() == WHITE and not by_alpha:
            storage = "opaque colour"
        else:
            # A few flat colours on a clear ground are classes. One, or a cut-out photo, is not.
            solid = pixels[alpha == alpha.max()][np.newaxis]
            if not alpha.any() or not 1 < len(_distinct(_colours_to_codes(solid))) <= _MAX_CLASSES:
                return alpha, "alpha"
            pixels = pixels * (alpha > alpha.max() // 2)[..., np.newaxis]
    return (np.ascontiguousarray(pixels[..., 0]) if _is_grey(pixels).all() else pixels), storage


def _colours_to_codes(pixels: np.ndarray) -> np.ndarray:
    """`colour_to_code` for every pixel."""
    packed = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA)
    packed[..., 3] = 1
    codes = packed.view("<u4")[..., 0]
    np.copyto(codes, pixels[..., 0], where=_is_grey(pixels))
    return codes


def _is_grey(pixels: np.ndarray) -> np.ndarray:
    return np.asarray((pixels[..., 0] == pixels[..., 1]) & (pixels[..., 0] == pixels[..., 2]))


def _distinct(codes: np.ndarray) -> frozenset[int]:
    # Masks are long runs of one value, and the start of each run stands for it.
    flat = codes.ravel()
    return frozenset(np.unique(flat[1:][flat[1:] != flat[:-1]]).tolist() + flat[:1].tolist())


def _harden(pixels: np.ndarray, is_lossy: bool, is_coarse: bool) -> np.ndarray | None:
    """Threshold one class with soft edges at half. None if the values are classes instead.

    Args:
        is_coarse: Whether the values are few enough to be classes.
    """
    colour = _only_colour(pixels, is_lossy) if pixels.ndim == 3 else np.full(3, WHITE)
    if colour is None:
        return None
    # Brightness is what JPEG keeps at full resolution.
    level = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    top = float(colour @ [0.299, 0.587, 0.114])
    is_edge = (level > top / 4) & (level < top * 3 / 4)
    if level.max() < top / 2 or not (is_lossy or is_edge.any()):
        return None
    # An edge is a slope beside the blade. A class has flat patches, or lies by itself.
    if (
        is_coarse
        and not is_lossy
        and (cv2.dilate(level, _PATCH)[is_edge] < top * 3 / 4).mean() > 0.25
    ):
        return None
    spread = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _PATCH)
    is_expected = _is_near(pixels, colour * 0, _NOISE / 2) | _is_near(pixels, colour, _NOISE)
    if (_is_near(spread, colour * 0, 0) & ~is_expected).any():
        return None
    if is_lossy:
        colour = np.minimum(np.rint(colour / 64).astype(int) * 64, WHITE)
    code = colour_to_code(*colour.tolist())
    return np.asarray((level > top / 2) * np.min_scalar_type(code).type(code))


def _only_colour(pixels: np.ndarray, is_lossy: bool) -> np.ndarray | None:
    """The colour of which all bright pixels are shades, if there is one."""
    brightest = np.maximum.reduce(cv2.split(pixels))
    # JPEG smears colours along edges.
    bright = pixels[(cv2.erode(brightest, _PATCH) if is_lossy else brightest) > WHITE // 4]
    if not len(bright):
        return None
    bright = bright[:: len(bright) // _SAMPLE + 1]
    peaks = bright.max(axis=1, keepdims=True)
    colour = np.median(bright[peaks[:, 0] >= np.percentile(peaks, 90)], axis=0)
    is_other = np.abs(bright / peaks - colour / colour.max()).max(axis=1) > 0.25
    return None if is_other.mean() > 0.02 * is_lossy else np.asarray(colour.round(), int)


def _is_near(pixels: np.ndarray, colour: np.ndarray, reach: float) -> np.ndarray:
    colour = colour[: 3 if pixels.ndim == 3 else 1].astype(float)
    return np.asarray(cv2.inRange(pixels, colour - reach, colour + reach) > 0)
