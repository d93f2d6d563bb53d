"""Masks as the record keeps them, and corrections."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from csda.errors import DataError
from csda.files import fingerprint
from csda.inference.runs import Runs
from csda.photos.image_file import UnreadablePhotoError, open_image
from csda.photos.sizes import Size

_TINT = 64
"""By how much a pixel's channels may differ while it still counts as grey."""


@dataclass(frozen=True)
class Correction:
    """A mask that a person drew or accepted, which takes the place of the model's.

    Attributes:
        photo: The photo's file in the labelled data that it came from, if it came from any.
    """

    runs: Runs
    photo: Path | None = None

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.runs.flips.astype(np.int64).tobytes())


def pack(runs: Runs) -> bytes:
    """A few kilobytes at 20 MP."""
    steps = np.diff(runs.flips, prepend=0)
    return zlib.compress(np.concatenate([runs.size, steps]).astype("<u4").tobytes(), 1)


def unpack(content: bytes) -> Runs:
    numbers = np.frombuffer(zlib.decompress(content), "<u4").astype(np.int64)
    return Runs((int(numbers[0]), int(numbers[1])), numbers[2:].cumsum())


def looks_like(path: Path, runs: Runs) -> bool:
    """Whether a mask file is the picture that we write: white on blade, and black elsewhere."""
    with open_image(path) as image:
        return np.array_equal(np.asarray(image.convert("L")), runs.to_mask() * np.uint8(255))


def read_mask(path: Path, size: Size) -> Runs:
    """A mask file, as any editor saved it, of a photo of that size. What looks white is blade."""
    try:
        with open_image(path) as image:
            ImageOps.exif_transpose(image, in_place=True)
            if image.size != size:
                found = f"{image.width}x{image.height}"
                raise DataError(f"{path} is {found}, but its photo is {size[0]}x{size[1]}.")
            grey = np.asarray(image) if image.mode == "L" else _grey_on_black(path, image)
    except UnreadablePhotoError as error:
        raise DataError(str(error)) from None
    return Runs.from_mask(grey == 1 if grey.max() == 1 else grey > 127)


def _grey_on_black(path: Path, image: Image.Image) -> np.ndarray:
    """An eraser leaves clear pixels, of any colour. They are background."""
    black = Image.new("RGBA", image.size, "black")
    seen = Image.alpha_composite(black, image.convert("RGBA"))
    red, green, blue = (np.asarray(seen.getchannel(name)) for name in "RGB")
    if max(cv2.absdiff(green, red).max(), cv2.absdiff(green, blue).max()) > _TINT:
        raise DataError(f"{path} has colour in it. Paint blade white, and the rest black.")
    return green
