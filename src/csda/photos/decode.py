"""Photos as upright 8-bit RGB, decoded at no more than the scale that is asked for."""

import io
import math
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, UnidentifiedImageError

from csda.errors import PhotoError

if TYPE_CHECKING:
    from csda.photos.blocks import Blocks

MAX_PIXELS = 250_000_000
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")

Size = tuple[int, int]
"""Width and height."""
Box = tuple[int, int, int, int]
"""Left, top, right and bottom. The right column and the bottom row are not in it."""
PhotoSource = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | np.ndarray
)

if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

_TOO_LARGE = f"it is above the limit of {MAX_PIXELS // 10**6} megapixels"
# What libjpeg says when pixels are missing. Padding between segments loses none.
_DAMAGE = re.compile(r"Premature end|Corrupt JPEG data: (?!\d+ extraneous bytes .* 0x(?!d[0-7]))")
_END = b"\xff\xd9"
_MOST_PADDING = 1 << 16
"""More zeros than this before the end marker may stand for lost pixels."""


class UnreadablePhotoError(PhotoError):
    """A photo's file is damaged, too large or no photo. `cause` says which, without the path."""

    def __init__(self, path: object, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path} cannot be read: {self.cause}."


class Photo:
    """A photo in the frame that a viewer shows. A JPEG's pixels are decoded on first use.

    Attributes:
        size: Upright width and height.
        orientation: The EXIF orientation that was applied, 1 to 8.
        content: The file's bytes. Empty for a photo that was given as pixels.
    """

    def __init__(self, source: PhotoSource) -> None:
        self.content = b""
        self._decoded: dict[int, np.ndarray] = {}
        self._blocks: Blocks | None = None
        self._name = _name(source)
        with _explained(self._name):
            if isinstance(source, np.ndarray):
                image = _array_to_image(source)
            elif isinstance(source, Image.Image):
                image = source
            else:
                self.content = _read(source)
                image = Image.open(io.BytesIO(self.content), formats=FORMATS)
                _check_size(image.size)
            if not (self.content and image.format in ("JPEG", "MPO")):
                # First, because Pillow turns a TIFF as it loads it and then drops the tag.
                self._decoded[1] = _image_to_rgb(image)
            self.exif = _exif(image)
        self.xmp: bytes = image.info.get("xmp", b"")
        self.orientation = _orientation(self.exif)
        self._stored_size: Size = image.size
        self.size = self._turn(image.size)

    def pixels(self) -> np.ndarray:
        """The whole photo, shape (H, W, 3). Do not write to it."""
        return _upright(self._decode(1), self.orientation)

    def own_pixels(self) -> np.ndarray:
        """As `pixels`, but to write to. A JPEG that is decoded for this keeps no second copy."""
        if 1 in self._decoded:
            return self.pixels().copy()
        pixels = self.pixels()
        del self._decoded[1]
        return np.require(pixels, requirements="W")

    def resized(self, size: Size, *, decode_for: Size | None = None) -> np.ndarray:
        """The photo stretched to `size`, from the cheapest decode that has that many pixels.

        Args:
            decode_for: A smaller size whose decode is good enough.
        """
        width, height = self._turn(size)
        full_width, full_height = self._stored_size
        shrink = self._shrink_for(decode_for or size)
        # A scaled decode rounds its size up. Resizing by factors keeps the photo in place.
        fx, fy = width * shrink / full_width, height * shrink / full_height
        return _upright(_scale(self._decode(shrink), fx, fy)[:height, :width], self.orientation)

    def fitted(self, long_side: int) -> np.ndarray:
        """The photo in its own proportions, shrunk where needed to fit in a square."""
        return self.resized(fit(self.size, long_side))

    def load(self, long_side: int) -> None:
        """Decode enough for `fitted`. Smaller sizes then come from that, with no second decode."""
        self._decode(self._shrink_for(fit(self.size, long_side)))

    def load_blocks(self) -> "Blocks | None":
        """The JPEG's own blocks, if it has them. They make a later decode at 1/8 scale cheap."""
        from csda.photos.blocks import Blocks  # Start-up time counts.

        self._blocks = self._blocks or Blocks.of(self)
        return self._blocks

    def thumbnail(self, long_side: int) -> np.ndarray:
        """As `fitted`, but quicker: from the smallest decode so far, even if that is smaller."""
        pixels = self._decode(max(self._decoded, default=8))
        size = fit((pixels.shape[1], pixels.shape[0]), long_side)
        # Averaging is several times slower, and needed only where bilinear would skip pixels.
        is_near = max(pixels.shape[:2]) < 2.5 * long_side
        pixels = cv2.resize(
            pixels, size, interpolation=cv2.INTER_LINEAR if is_near else cv2.INTER_AREA
        )
        return _upright(pixels, self.orientation)

    def _shrink_for(self, size: Size) -> int:
        room = min(np.divide(self.size, size))
        return next(scale for scale in (8, 4, 2, 1) if scale <= max(room, 1))

    def _turn(self, size: Size) -> Size:
        return (size[1], size[0]) if self.orientation > 4 else size

    def _decode(self, shrink: int) -> np.ndarray:
        if shrink in self._decoded:
            return self._decoded[shrink]
        if shrink > min(self._decoded, default=shrink):
            self._decoded[shrink] = _halve(self._decode(shrink // 2))
        else:
            blocks = self._blocks
            content = blocks.coarse() if shrink == 8 and blocks and blocks.is_tidy else self.content
            with _explained(self._name):
                self._decoded[shrink] = _decode_jpeg(content, self._stored_size, shrink)
        return self._decoded[shrink]


def fit(size: Size, long_side: int) -> Size:
    """A size in the same proportions whose long side is at most `long_side`."""
    scale = min(1, long_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def read_exif(path: Path) -> Image.Exif:
    """A photo's EXIF, without reading a JPEG's pixels."""
    with _explained(path), _open_header(path) as image:
        exif = _exif(image)
        for directory in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo):
            exif.get_ifd(directory)  # A TIFF's are read from the file, which is about to close.
        return exif


def read_frame(path: Path) -> tuple[Size, int]:
    """A photo's upright size and its EXIF orientation, without reading a JPEG's pixels."""
    with _explained(path), _open_header(path) as image:
        orientation = _orientation(_exif(image))
        # Pillow gives a TIFF's size upright already.
        turned = orientation > 4 and image.format != "TIFF"
        return (image.size[::-1] if turned else image.size), orientation


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """An image in its stored mode, under the same limits and errors as a photo."""
    with _explained(path), _open_header(path) as image:
        yield image


def _name(source: object) -> str:
    """For an error. A text too long for a path, such as a photo in base64, is cut."""
    if not isinstance(source, str | os.PathLike):
        return "The photo"
    name = str(source)
    return name if len(name) <= 300 else f"{name[:40]}..."


def _read(source: object) -> bytes:
    if isinstance(source, str | os.PathLike):
        with _open_header(source):
            return Path(source).read_bytes()
    if isinstance(source, io.TextIOBase):
        raise ValueError('its file is open for text. Open it with "rb"')
    content = source.read() if hasattr(source, "read") else source
    if not isinstance(content, bytes | bytearray | memoryview):
        raise ValueError(
            f"it is of type {type(content).__name__}. "
            "Give a path, bytes, an open file, a PIL image or an RGB array"
        )
    return bytes(content)


def _exif(image: Image.Image) -> Image.Exif:
    """A viewer shows a photo whose EXIF is damaged, as if it had none."""
    try:
        return image.getexif()
    except (SyntaxError, struct.error):
        return Image.Exif()


def _orientation(exif: Image.Exif) -> int:
    orientation = exif.get(ExifTags.Base.Orientation, 1)
    return int(orientation) if orientation in range(1, 9) else 1


@contextmanager
def _open_header(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    with Image.open(path, formats=FORMATS) as image:
        _check_size(image.size)
        yield image


def _check_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise ValueError(f"at {size[0]}x{size[1]} {_TOO_LARGE}")
    if 0 in size:
        raise ValueError("it has no pixels")


@contextmanager
def _explained(name: object) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise UnreadablePhotoError(name, _TOO_LARGE) from None
    except UnidentifiedImageError:
        cause = "it is empty, or not a JPEG, PNG, TIFF, WebP or BMP image"
        raise UnreadablePhotoError(name, cause) from None
    except (OSError, ValueError, SyntaxError, EOFError, struct.error) as error:
        raise UnreadablePhotoError(name, getattr(error, "strerror", None) or str(error)) from None


def _decode_jpeg(content: bytes, size: Size, shrink: int) -> np.ndarray:
    width, height = (math.ceil(side / shrink) for side in size)
    try:
        smallest = {"min_width": width, "min_height": height} if shrink > 1 else {}
        pixels: np.ndarray = simplejpeg.decode_jpeg(content, **smallest)
    except ValueError as error:
        if _DAMAGE.search(str(error)):
            raise ValueError(f"the file is cut short or damaged ({error})") from None
        # Strict decoding also stops at harmless padding and at rare chroma layouts.
        pixels = _decode_leniently(content, size, shrink)
        # libjpeg names only its first complaint. A whole picture ignores the bytes after it.
        body = content.removesuffix(_END)
        kept = body[: len(body.rstrip(b"\0")) + _MOST_PADDING]
        if "marker 0xd9" not in str(error) or len(kept) < len(body):
            extended = _decode_leniently(kept + bytes(range(1, 255)) + _END, size, shrink)
            if not np.array_equal(pixels, extended):
                raise ValueError("the file is cut short or damaged") from None
    return pixels


def _decode_leniently(content: bytes, size: Size, shrink: int) -> np.ndarray:
    image = Image.open(io.BytesIO(content), formats=FORMATS)
    image.draft("RGB", (size[0] // shrink, size[1] // shrink))
    return _image_to_rgb(image)


def _scale(pixels: np.ndarray, fx: float, fy: float) -> np.ndarray:
    if 0.25 < min(fx, fy) <= max(fx, fy) < 1:
        # As good as averaging, at a third of its time, while bilinear skips no pixel.
        return _halve(cv2.resize(pixels, None, None, 2 * fx, 2 * fy))
    interpolation = cv2.INTER_AREA if max(fx, fy) <= 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, None, None, fx, fy, interpolation)


def _halve(pixels: np.ndarray) -> np.ndarray:
    """Several times quicker than averaging by any other factor. Sizes round up, as libjpeg's do."""
    below, right = (side % 2 for side in pixels.shape[:2])
    if below or right:
        pixels = cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REPLICATE)
    return cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _array_to_image(array: np.ndarray) -> Image.Image:
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3:
        raise ValueError(
            f"an array must be uint8 RGB of shape (H, W, 3), not {array.dtype} {array.shape}"
        )
    return Image.fromarray(array)


def _image_to_rgb(image: Image.Image) -> np.ndarray:
    _check_size(image.size)
    if image.mode == "F":
        raise ValueError("its pixels are floating point, so their range is unknown")
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation > 4:
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return np.ascontiguousarray(pixels) if flip is None else cv2.flip(pixels, flip)
