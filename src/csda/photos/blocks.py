"""Crop a JPEG, or black out parts of it, without decoding it or compressing it again."""

import math
from dataclasses import dataclass

import numpy as np

from csda.photos import huffman
from csda.photos.decode import Photo
from csda.photos.jpeg import END, RESTARTS
from csda.photos.jpeg_header import Header
from csda.photos.sizes import Box, Size

_MOST_BYTES = 250_000_000
"""A bit's place must fit in 31 bits."""
_BLACK = -1024
"""The DC coefficient of a block of luma, before quantisation."""


@dataclass(frozen=True)
class Blocks:
    """A JPEG as a grid of MCUs: the smallest parts, of 8 to 32 pixels a side, that stand alone.

    Attributes:
        mcu: The width and height of one.
        is_tidy: Whether the blocks fill the scan exactly, which shows that none is missing.
    """

    mcu: Size
    is_tidy: bool
    _header: Header
    _words: np.ndarray
    _blocks: np.ndarray
    """As `huffman.find_blocks` gives them, and then a black MCU."""

    @classmethod
    def of(cls, photo: Photo) -> Blocks | None:
        """None unless the photo is as cameras write it: an upright, baseline colour JPEG."""
        if photo.orientation != 1 or len(photo.content) > _MOST_BYTES:
            return None
        try:
            return cls._read(photo.content)
        except ValueError, LookupError, ZeroDivisionError:
            return None

    @classmethod
    def _read(cls, content: bytes) -> Blocks:
        header = Header.read(content)
        (width, height), mcu, components = header.size, header.mcu, header.components
        count = -(-width // mcu[0]) * -(-height // mcu[1])
        tables = np.array([[huffman.symbol_table(t) for t in pair] for pair in header.huffman])
        plain, places, markers = huffman.unstuff(np.frombuffer(content, np.uint8)[header.end :])
        words, starts = plain.view(">u4").astype(np.uint32), np.array([0, *places])
        blocks = np.empty((count + 1, len(components), 3), np.int32)
        interval = header.interval or count
        if not huffman.find_blocks(words, starts, interval, components, tables, blocks[:-1]):
            raise ValueError("a code is not in its table")
        ends = blocks[[*range(interval - 1, count - 1, interval), count - 1], -1, 1:].sum(1)
        in_turn = [RESTARTS[number % 8] for number in range(len(ends) - 1)]
        is_tidy = markers == [*in_turn, END] and places == (8 * -(-ends // 8)).tolist()
        # A black block has no AC coefficients. Their end-of-block codes go in the spare words.
        for component, table in enumerate(tables[:, 1]):
            code = np.flatnonzero((table > 0) & (table & 255 == 0))[0]
            spare = len(words) - 2 - component
            words[spare] = code << 16
            dc = 0 if component else _BLACK // header.quantisation[0][0]
            blocks[-1, components == component] = dc, 32 * spare, table[code] >> 8
        return cls(mcu, is_tidy, header, words, blocks)

    def blacked_out(self, kept: np.ndarray) -> bytes:
        """The whole frame, black but for the MCUs that are true in `kept` (rows, columns)."""
        return self._jpeg(np.where(kept, self._grid, len(self._blocks) - 1), self._header.size)

    def cropped(self, box: Box) -> bytes:
        """A part of the frame, whose left and top are multiples of `mcu`."""
        (left, top, right, bottom), (width, height) = box, self.mcu
        mcus = self._grid[top // height : -(-bottom // height), left // width : -(-right // width)]
        return self._jpeg(mcus, (right - left, bottom - top))

    def coarse(self) -> bytes:
        """A JPEG that gives the same pixels at 1/8 scale, several times sooner.

        At that scale libjpeg reads only the mean of each block of luma, so the rest is left out.
        """
        return self._jpeg(self._grid, self._header.size, flat=math.prod(self._header.sampling[0]))

    @property
    def _grid(self) -> np.ndarray:
        return np.arange(len(self._blocks) - 1).reshape(-(-self._header.size[1] // self.mcu[1]), -1)

    def _jpeg(self, mcus: np.ndarray, size: Size, flat: int = 0) -> bytes:
        scan = huffman.write_blocks(
            self._words, self._blocks, mcus.ravel(), self._header.components, flat
        )
        return b"".join([self._header.written(size, huffman.DC_TABLE), scan.data, b"\xff\xd9"])
