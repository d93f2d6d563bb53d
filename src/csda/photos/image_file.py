"""Open an image file within our limits, read its header, and say why it cannot be read."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from PIL.ExifTags import IFD, Base

from csda.errors import PhotoError
from csda.photos.pillow import MAX_PIXELS, Image, UnidentifiedImageError
from csda.photos.sizes import Size

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")

_TOO_LARGE = f"it is above the limit of {MAX_PIXELS // 10**6} megapixels"
_UNKNOWN = "it is empty, or not a JPEG, PNG, TIFF, WebP or BMP image, or a TIFF of 32-bit colour"
_MALFORMED = (SyntaxError, ValueError, TypeError, LookupError, OverflowError, struct.error)
"""What Pillow raises where the fields of a file make no sense."""


class UnreadablePhotoError(PhotoError):
    """A photo's file is damaged, too large or no photo. `cause` says which, without the path."""

    def __init__(self, path: object, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} cannot be read: {self.cause}."


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """An image in its stored mode, under the same limits and errors as a photo."""
    with explaining_errors(path), open_header(path) as image:
        yield image


def read_exif(path: Path) -> Image.Exif:
    """A photo's EXIF, without reading a JPEG's pixels."""
    with open_image(path) as image:
        exif = exif_of(image)
        for directory in (IFD.Exif, IFD.GPSInfo):
            tags_in(exif, directory)  # A TIFF's are read from the file, which is about to close.
        return exif


def read_frame(path: Path) -> tuple[Size, int]:
    """A photo's upright size and its EXIF orientation, without reading a JPEG's pixels."""
    with open_image(path) as image:
        orientation = orientation_of(exif_of(image))
        # Pillow gives a TIFF's size upright already.
        is_turned = orientation > 4 and image.format != "TIFF"
        return (image.size[::-1] if is_turned else image.size), orientation


def open_header(file: str | os.PathLike[str] | IO[bytes]) -> Image.Image:
    """An image whose pixels are not read yet. It raises what Pillow does."""
    image = Image.open(file, formats=FORMATS)
    try:
        check_size(image.size)
    except ValueError:
        image.close()
        raise
    return image


def check_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise ValueError(f"at {size[0]}x{size[1]} {_TOO_LARGE}")
    if 0 in size:
        raise ValueError("it has no pixels")


def exif_of(image: Image.Image) -> Image.Exif:
    """A viewer shows a photo whose EXIF is damaged, as if it had none."""
    try:
        return image.getexif()
    except _MALFORMED:
        return Image.Exif()


def tags_in(exif: Image.Exif, directory: IFD) -> dict[int, Any]:
    """Empty for a directory that is missing or damaged."""
    try:
        return exif.get_ifd(directory)
    except (OSError, *_MALFORMED):
        return {}


def tag_value(exif: Image.Exif, tag: int) -> Any:
    """None for a tag that is missing or damaged. Pillow parses each on first use."""
    try:
        return exif[tag]
    except _MALFORMED:
        return None


def orientation_of(exif: Image.Exif) -> int:
    orientation = tag_value(exif, Base.Orientation)
    return int(orientation) if orientation in range(1, 9) else 1


@contextmanager
def explaining_errors(name: object) -> Iterator[None]:
    """Turn what the decoders raise into an `UnreadablePhotoError` about `name`."""
    try:
        yield
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise UnreadablePhotoError(name, _TOO_LARGE) from None
    except UnidentifiedImageError:
        raise UnreadablePhotoError(name, _UNKNOWN) from None
    except (OSError, EOFError, *_MALFORMED) as error:
        raise UnreadablePhotoError(name, getattr(error, "strerror", None) or str(error)) from None
