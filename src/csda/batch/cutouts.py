"""Cutouts and tiles as JPEG files. Where it can, each keeps the camera's own blocks."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import simplejpeg

from csda.batch.metadata import upright_exif, upright_xmp
from csda.batch.pictures import check_fits_jpeg
from csda.inference.result import Result
from csda.photos.image_file import UnreadablePhotoError
from csda.photos.jpeg_header import with_metadata
from csda.photos.sizes import Box

if TYPE_CHECKING:
    from csda.photos.blocks import Blocks

_TIGHT_MARGIN = 16
"""A margin narrower than a JPEG's blocks asks for an outline that they cannot follow."""


@dataclass
class Cutter:
    """The files that a detector gets of one photo."""

    result: Result
    margin: int | None

    def cutout(self) -> bytes:
        """`Result.cutout`, with the photo's EXIF and XMP."""
        photo, region = self.result.photo, self.result.region(self.margin)
        if (self.result.needs_review or region.margin >= _TIGHT_MARGIN) and self._blocks:
            content = self._blocks.blacked_out(region.cells(self._blocks.mcu))
        else:
            content = _compressed(self.result.cutout(self.margin))
        try:
            exif, xmp = upright_exif(photo.exif, photo.size), upright_xmp(photo.xmp)
            return with_metadata(content, exif, xmp)
        except ValueError as error:
            cause = f"its EXIF cannot be written into a cutout ({error})"
            raise UnreadablePhotoError("The photo", cause) from None

    def tiles(self, size: int, overlap: int) -> dict[Box, bytes]:
        """`Result.tiles`, without metadata."""
        return {
            box: self._tile(box) for box in self.result.region(self.margin).tiles(size, overlap)
        }

    def _tile(self, box: Box) -> bytes:
        left, top, right, bottom = box
        if not self._blocks:
            return _compressed(self.result.photo.pixels()[top:bottom, left:right])
        x, y = left % self._blocks.mcu[0], top % self._blocks.mcu[1]
        content = self._blocks.cropped((left - x, top - y, right, bottom))
        return _compressed(simplejpeg.decode_jpeg(content)[y:, x:]) if x or y else content

    @cached_property
    def _blocks(self) -> Blocks | None:
        return self.result.photo.load_blocks()


def _compressed(pixels: np.ndarray) -> bytes:
    check_fits_jpeg(pixels)
    content: bytes = simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), 95, "RGB", "444")
    return content
