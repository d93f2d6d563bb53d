"""Write a mask as an 8-bit grey PNG, straight from its runs."""

import struct

import numpy as np
from isal import isal_zlib

from csda.inference.runs import Runs

_STRIP_BYTES = 1 << 19
"""Small enough to stay in the processor's cache."""
_SUB_FILTER = 1
_LEVEL = 0
"""Level 1 halves the file, but now and then gives other bytes for the same mask."""


def mask_png(runs: Runs) -> bytes:
    """Several times quicker than an image library, which must read and filter every pixel.

    Under PNG's Sub filter a byte is the difference from the pixel on its left: 255 where a run
    starts, 1 where it stops, and 0 elsewhere.
    """
    width, height = runs.size
    stride = width + 1
    steps = np.where(np.arange(len(runs.flips)) % 2, 1, 255).astype(np.uint8)
    rows = max(1, _STRIP_BYTES // stride)
    compressor, parts = isal_zlib.compressobj(_LEVEL), []
    for top in range(0, height, rows):
        start, stop = top * stride, min(top + rows, height) * stride
        first, last = runs.flips.searchsorted((start, stop))
        # A row begins with its filter's number, so pixel x is byte x + 1.
        strip = np.zeros(stop - start + 1, np.uint8)
        strip[runs.flips[first:last] - start + 1] = steps[first:last]
        strip[::stride] = _SUB_FILTER
        parts.append(compressor.compress(strip[:-1].data))
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    chunks = b"IHDR" + header, b"".join([b"IDAT", *parts, compressor.flush()]), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk))
        for chunk in chunks
    )
