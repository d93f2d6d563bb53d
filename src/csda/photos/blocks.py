"""Crop a JPEG, or black out parts of it, without decoding it or compressing it again."""

import struct
from dataclasses import dataclass

import numpy as np

from csda.photos import huffman
from csda.photos.decode import Box, Photo, Size
from csda.photos.jpeg_header import Header

_MOST_BYTES = 250_000_000
"""A bit's place must fit in 31 bits."""
_BLACK = -1024
"""The DC coefficient of a block of luma, before quantisation."""


@dataclass(frozen=True)
class Blocks:
    """A JPEG as a grid of MCUs: the smallest parts, of 8 to 32 pixels a side, that stand alone.

    Attributes:
        mcu: The width and height of one.
    """

    size: Size
    mcu: Size
    _header: Header
    _words: np.ndarray
    _blocks: np.ndarray
    """As `huffman.find_blocks` gives them, and then a black MCU."""

    @classmethod
    def of(cls, photo: Photo) -> "Blocks | None":
        """None unless the photo is as cameras write it: an upright, baseline colour JPEG."""
        if photo.orientation != 1 or len(photo.content) > _MOST_BYTES:
            return None
        try:
            return cls._read(photo)
        except (ValueError, LookupError, ZeroDivisionError, struct.error):
            return None

    @classmethod
    def _read(cls, photo: Photo) -> "Blocks":
        header = Header.read(photo.content)
        mcu = header.mcu
        count = -(-photo.size[0] // mcu[0]) * -(-photo.size[1] // mcu[1])
        tables = np.array([[huffman.symbol_table(t) for t in pair] for pair in header.huffman])
        plain, starts = huffman.unstuff(np.frombuffer(photo.content, np.uint8, offset=header.end))
        words = plain.view(">u4").astype(np.uint32)
        blocks = np.empty((count + 1, len(header.components), 3), np.int32)
        interval, components = header.interval or count, header.components
        if not huffman.find_blocks(
            words, np.array(starts), interval, components, tables, blocks[:-1]
        ):
            raise ValueError("a code is not in its table")
        # A black block has no AC coefficients. Their end-of-block codes go in the spare words.
        for component, table in enumerate(tables[:, 1]):
            code = np.flatnonzero((table > 0) & (table & 255 == 0))[0]
            spare = len(words) - 2 - component
            words[spare] = code << 16
            dc = 0 if component else _BLACK // header.quantisation[0][0]
            blocks[-1, components == component] = dc, 32 * spare, table[code] >> 8
        return cls(photo.size, mcu, header, words, blocks)

    def blacked_out(self, kept: np.ndarray) -> bytes:
        """The whole frame, black but for the MCUs that are true in `kept` (rows, columns)."""
        return self._jpeg(np.where(kept, self._grid, len(self._blocks) - 1), self.size)

    def cropped(self, box: Box) -> bytes:
        """A part of the frame, whose left and top are multiples of `mcu`."""
        (left, top, right, bottom), (width, height) = box, self.mcu
        mcus = self._grid[top // height : -(-bottom // height), left // width : -(-right // width)]
        return self._jpeg(mcus, (right - left, bottom - top))

    @property
    def _grid(self) -> np.ndarray:
        return np.arange(len(self._blocks) - 1).reshape(-(-self.size[1] // self.mcu[1]), -1)

    def _jpeg(self, mcus: np.ndarray, size: Size) -> bytes:
        scan = huffman.write_blocks(
            self._words, self._blocks, mcus.ravel(), self._header.components
        )
        return b"".join([self._header.written(size, huffman.DC_TABLE), scan.data, b"\xff\xd9"])
