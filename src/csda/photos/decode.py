"""Photos as upright 8-bit RGB, decoded at no more than the scale that is asked for."""

import io
import os
from pathlib import Path
from typing import IO, TYPE_CHECKING

import cv2
import numpy as np
import PIL.Image

from csda.photos.image_file import exif_of, explaining_errors, open_header, orientation_of
from csda.photos.jpeg import decode_jpeg
from csda.photos.rgb import image_to_rgb
from csda.photos.sizes import Size, fit, shrink_within

if TYPE_CHECKING:
    from csda.photos.blocks import Blocks

FileContent = bytes | bytearray | memoryview
PhotoSource = str | os.PathLike[str] | FileContent | IO[bytes] | PIL.Image.Image | np.ndarray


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
        with explaining_errors(self._name):
            if isinstance(source, np.ndarray):
                image = _array_to_image(source)
            elif isinstance(source, PIL.Image.Image):
                image = source
            else:
                self.content = _read(source)
                image = open_header(io.BytesIO(self.content))
            self._is_jpeg = bool(self.content) and image.format in ("JPEG", "MPO")
            if not self._is_jpeg:
                # First, because Pillow turns a TIFF as it loads it and then drops the tag.
                self._decoded[1] = image_to_rgb(image, self.content)
            self.exif = exif_of(image)
        xmp = image.info.get("xmp")
        self.xmp = xmp if isinstance(xmp, bytes) else b""
        self.orientation = orientation_of(self.exif)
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

    def undecoded(self) -> Photo:
        """The same photo, whose smaller sizes do not depend on what was decoded of this one.

        A JPEG's smaller sizes are otherwise made from any finer decode that is at hand, which is
        quicker and differs a little.
        """
        return Photo(self.content) if self._is_jpeg and self._decoded else self

    def load_blocks(self) -> Blocks | None:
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
        return shrink_within(min(np.divide(self.size, size)))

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
            with explaining_errors(self._name):
                self._decoded[shrink] = decode_jpeg(content, self._stored_size, shrink)
        return self._decoded[shrink]


def _name(source: object) -> str:
    """For an error. A text too long for a path, such as a photo in base64, is cut."""
    if not isinstance(source, str | os.PathLike):
        return "The photo"
    name = str(source)
    return name if len(name) <= 300 else f"{name[:40]}..."


def _read(source: object) -> bytes:
    if isinstance(source, str | os.PathLike):
        with open_header(source):  # A file that is no photo, or too large, is not read whole.
            return Path(source).read_bytes()
    if isinstance(source, io.TextIOBase):
        raise ValueError('its file is open for text. Open it with "rb"')
    content = source.read() if hasattr(source, "read") else source
    if not isinstance(content, FileContent):
        raise ValueError(
            f"it is of type {type(content).__name__}. "
            "Give a path, bytes, an open file, a PIL image or an RGB array"
        )
    return bytes(content)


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


def _array_to_image(array: np.ndarray) -> PIL.Image.Image:
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3:
        raise ValueError(
            f"an array must be uint8 RGB of shape (H, W, 3), not {array.dtype} {array.shape}"
        )
    return PIL.Image.fromarray(array)


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation > 4:
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return np.ascontiguousarray(pixels) if flip is None else cv2.flip(pixels, flip)
