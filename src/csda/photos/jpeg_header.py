"""What a baseline colour JPEG says before its pixels (ITU-T T.81, annex B)."""

import struct
from dataclasses import dataclass

import numpy as np
import simplejpeg

from csda.photos.jpeg import SCAN, find_markers
from csda.photos.sizes import Size

_BASELINE, _HUFFMAN, _QUANTISATION, _INTERVAL = 0xC0, 0xC4, 0xDB, 0xDD
_APP0, _APP1 = 0xE0, 0xE1
_START = b"\xff\xd8"
_JFIF = b"JFIF\0" + struct.pack(">BBBHHBB", 1, 1, 0, 1, 1, 0, 0)
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_AC = 0x10
_LONGEST_SEGMENT = 65_533


@dataclass(frozen=True)
class Header:
    """Each list has Y, Cb and Cr, in that order.

    Attributes:
        sampling: How many blocks an MCU has, across and down.
        quantisation: 64 steps, of which the DC coefficient's is the first.
        huffman: The DC and the AC table, as they are stored.
        interval: MCUs from one restart marker to the next. Zero without markers.
        end: Where in the file the scan starts.
    """

    size: Size
    sampling: list[tuple[int, int]]
    quantisation: list[bytes]
    huffman: list[tuple[bytes, bytes]]
    interval: int
    end: int

    @classmethod
    def read(cls, content: bytes) -> Header:
        """Any other kind of file raises ValueError or LookupError."""
        height, width, colours, _ = simplejpeg.decode_jpeg_header(content, strict=False)
        if colours != "YCbCr":
            raise ValueError("not in colour")
        found: dict[int, bytes] = {_HUFFMAN: b"", _QUANTISATION: b""}
        for at, marker in find_markers(content):
            end = at + 2 + int.from_bytes(content[at + 2 : at + 4])
            before = found[marker] if marker in (_HUFFMAN, _QUANTISATION) else b""
            found[marker] = before + content[at + 4 : end]
            if marker == SCAN:
                break
        frame, scan = found[_BASELINE][6:], found[SCAN][1:-3]
        if frame[::3] != scan[::2]:
            raise ValueError("not in one scan")
        steps, codes = _tables(found[_QUANTISATION], False), _tables(found[_HUFFMAN], True)
        if any(max(codes[table][16:]) > 15 for table in codes if table < _AC):
            raise ValueError("a DC code for too many bits")
        return cls(
            (width, height),
            [divmod(sampling, 16) for sampling in frame[1::3]],
            [steps[table] for table in frame[2::3]],
            [(codes[tables >> 4], codes[_AC | tables & 15]) for tables in scan[1::2]],
            int.from_bytes(found.get(_INTERVAL, b"")),
            end,
        )

    @property
    def mcu(self) -> Size:
        across, down = zip(*self.sampling, strict=True)
        return 8 * max(across), 8 * max(down)

    @property
    def components(self) -> np.ndarray:
        """That of each block of an MCU."""
        return np.repeat(np.arange(3, dtype=np.uint8), np.prod(self.sampling, axis=1))

    def written(self, size: Size, dc_table: bytes) -> bytes:
        """The header of a picture of these blocks, with one DC table and no restart markers."""
        ac_tables = list(dict.fromkeys(ac for _, ac in self.huffman))
        frame, scan = struct.pack(">BHHB", 8, size[1], size[0], 3), bytes([3])
        parts = [_START, _segment(_APP0, _JFIF), _segment(_HUFFMAN, b"\0" + dc_table)]
        parts += [_segment(_HUFFMAN, bytes([_AC | n]) + ac) for n, ac in enumerate(ac_tables)]
        for n, (across, down) in enumerate(self.sampling):
            parts.append(_segment(_QUANTISATION, bytes([n]) + self.quantisation[n]))
            frame += bytes([n + 1, 16 * across + down, n])
            scan += bytes([n + 1, ac_tables.index(self.huffman[n][1])])
        return b"".join([*parts, _segment(_BASELINE, frame), _segment(SCAN, scan + b"\0\x3f\0")])


def with_metadata(jpeg: bytes, exif: bytes, xmp: bytes = b"") -> bytes:
    """A JFIF file with EXIF, as Pillow writes it, and with the XMP if that fits in a segment."""
    if len(exif) > _LONGEST_SEGMENT:
        raise ValueError("a JPEG has room for 64 KB of it")
    contents = [exif, _XMP + xmp] if xmp and len(_XMP + xmp) <= _LONGEST_SEGMENT else [exif]
    at = len(_START + _segment(_APP0, _JFIF))
    segments = [_segment(_APP1, content) for content in contents]
    return b"".join([jpeg[:at], *segments, memoryview(jpeg)[at:]])


def _segment(marker: int, content: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content


def _tables(content: bytes, is_huffman: bool) -> dict[int, bytes]:
    """By the byte before each. A Huffman table opens with 16 counts of its symbols."""
    tables, at = {}, 0
    while at < len(content):
        end = at + 1 + (16 + sum(content[at + 1 : at + 17]) if is_huffman else 64)
        if not is_huffman and content[at] > 3:
            raise ValueError("steps of 16 bits")
        tables[content[at]], at = content[at + 1 : end], end
    return tables
