"""Find and copy the Huffman-coded blocks of a baseline JPEG (ITU-T T.81, annex F).

A block is the difference of its DC coefficient from the block before, and then its AC coefficients.
Only the difference depends on other blocks, so the AC bits can be copied without being decoded.
Numba compiles these loops on first use. They check every index, since any file may come here.
An index of type uint64 spares the test for a negative one.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np

from csda.photos.jpeg import RESTARTS

DC_TABLE = bytes([0, 0, 0, 12, *[0] * 12, *range(12)])
"""The DC codes that `write_blocks` uses: a difference's size, in four bits."""

_FIRST_RESTART, _LAST_RESTART = RESTARTS[0], RESTARTS[-1]
_END = 64
"""Coefficients in a block. The end-of-block symbol counts as all of them."""
_WINDOW = 12
"""Bits in which several short symbols are skipped at once. Their table fits the fastest cache."""
_MASK = (1 << _WINDOW) - 1
_SIZES = np.array([value.bit_length() for value in range(2048)], np.uint8)

_signed: Any = np.int64
"""Numba keeps the type of an array's element, where Python would give an int."""


def _compiled[Loop: Callable[..., Any]](loop: Loop) -> Loop:
    compiled: Any = numba.njit(nogil=True, boundscheck=True)(loop)
    with suppress(RuntimeError):  # No folder can be written to, as in some containers.
        compiled.enable_caching()
    return cast(Loop, compiled)


def symbol_table(definition: bytes) -> np.ndarray:
    """For each 16 bits, 256 times the length of the code that starts them, plus its symbol.

    Args:
        definition: How many codes have each length from 1 to 16, and then their symbols.
    """
    counts, symbols = np.split(np.frombuffer(definition, np.uint8).astype(int), [16])
    lengths = np.repeat(np.arange(1, 17), counts)
    table = np.repeat(256 * lengths + symbols, 1 << 16 - lengths).astype(np.uint16)
    return np.pad(table, (0, (1 << 16) - len(table)))


@_compiled
def unstuff(scan: np.ndarray) -> tuple[np.ndarray, list[int], list[int]]:
    """A scan's bytes without their escapes, and the place in bits and code of each marker."""
    plain = np.zeros(len(scan) // 4 * 4 + 512, np.uint8)
    places = []
    markers = []
    read, written = 0, 0
    while read < len(scan) - 1:
        byte = scan[np.uint64(read)]
        read += 1
        if byte == 0xFF:
            marker = _signed(scan[read])
            if marker == 0xFF:  # Padding before a marker.
                continue
            read += 1
            if marker:
                places.append(8 * written)
                markers.append(marker)
                if _FIRST_RESTART <= marker <= _LAST_RESTART:
                    continue
                break
        plain[np.uint64(written)] = byte
        written += 1
    return plain, places, markers


@_compiled
def find_blocks(
    words: np.ndarray,
    starts: np.ndarray,
    interval: int,
    components: np.ndarray,
    tables: np.ndarray,
    blocks: np.ndarray,
) -> bool:
    """Fill `blocks` with each block's DC coefficient, first AC bit and number of AC bits.

    Args:
        words: The unstuffed scan, 32 bits at a time.
        starts: The first bit of each restart interval, which has `interval` MCUs.
        components: That of each block of an MCU.
        tables: The DC and AC `symbol_table` of each component, shape (3, 2, 65536).
        blocks: Shape (MCUs, blocks of an MCU, 3).

    Returns:
        Whether every code was valid.
    """
    skips = _skip_tables(tables)
    dc, at = np.zeros(len(tables), np.int64), 0
    for mcu in range(len(blocks)):
        if mcu % interval == 0:
            at, dc[:] = starts[mcu // interval], 0
        for block, component in enumerate(components):
            bits = _peek(words, at)
            code = _signed(tables[component, 0, np.uint64(bits >> 16)])
            size, used = code & 15, (code >> 8) + (code & 15)
            value = bits >> 32 - used & (1 << size) - 1
            dc[component] += value if 2 * value >> size else value + 1 - (1 << size)
            at += used
            first, done, ahead = at, 1, _peek(words, at)
            while done < _END and code:
                # The next step is looked up in these bits, so it need not wait for its own.
                bits = _peek(words, at)
                step = _signed(skips[component, np.uint64(ahead >> 32 - _WINDOW & _MASK)])
                ahead = bits << (step & 63)
                if done + (step >> 8 & _END - 1) >= _END:
                    code = _signed(tables[component, 1, bits >> 16])
                    step = _step(code)
                    ahead = _peek(words, at + (step & 255))
                at += step & 255
                done += step >> 8
            if not code or not -1024 <= dc[component] < 1024:
                return False
            blocks[mcu, block, 0] = dc[component]
            blocks[mcu, block, 1] = first
            blocks[mcu, block, 2] = at - first
    return True


@_compiled
def write_blocks(
    words: np.ndarray, blocks: np.ndarray, mcus: np.ndarray, components: np.ndarray, flat: int
) -> np.ndarray:
    """The scan, with its escapes, of some of the MCUs that `find_blocks` found.

    Args:
        flat: So many blocks at the start of each MCU take their AC bits from the last MCU.
    """
    # Only the pages that are written to take up memory.
    packed = np.empty(len(words) + len(mcus) * len(components) + 2, np.uint32)
    dc, state = np.zeros(components.max() + 1, np.int64), (0, 0)
    for mcu in mcus:
        for block, component in enumerate(components):
            level, donor = blocks[mcu, block, 0], len(blocks) - 1 if block < flat else mcu
            at, left = blocks[donor, block, 1], blocks[donor, block, 2]
            difference = level - dc[component]
            dc[component] = level
            size = _signed(_SIZES[abs(difference)])
            value = difference - (difference < 0) & (1 << size) - 1
            state = _put(packed, state, size << size | value, 4 + size)
            while left > 32:
                state = _put(packed, state, _peek(words, at), 32)
                at, left = at + 32, left - 32
            state = _put(packed, state, _peek(words, at) >> 32 - left, left)
    _put(packed, state, 0xFFFFFFFF, 32)
    scan, written = np.empty(state[1] // 4 + 2, np.uint8), 0
    for place in range((state[1] + 7) // 8):
        byte = packed[np.uint64(place >> 2)] >> 24 - 8 * (place & 3) & 255
        scan[np.uint64(written)] = byte
        written += 1
        if byte == 0xFF:
            scan[written] = 0
            written += 1
    return scan[:written]


@_compiled
def _skip_tables(tables: np.ndarray) -> np.ndarray:
    """For each component and `_WINDOW` bits, the sum of the steps of the AC codes within them."""
    skips = np.empty((len(tables), 1 << _WINDOW), np.uint16)
    for component in range(len(tables)):
        for window in range(1 << _WINDOW):
            total = 0
            while total >> 8 < _END:
                code = _signed(
                    tables[component, 1, window << 16 - _WINDOW + (total & 255) & 0xFFFF]
                )
                is_whole = code and (total & 255) + (code >> 8) <= _WINDOW
                more = total + _step(code)
                if (
                    not is_whole
                    or more & 255 > 32 - _WINDOW
                    or more >> 8 >= _END > _step(code) >> 8
                ):
                    break
                total = more
            # A step that fits in no block sends `find_blocks` to the table of all codes.
            skips[component, window] = total or _END - 1 << 8
    return skips


@_compiled
def _step(code: int) -> int:
    """256 times the coefficients that an AC code stands for, plus its bits and its value's."""
    zeros, size = code >> 4 & 15, code & 15
    return (zeros + 1 if size or zeros == 15 else _END) << 8 | (code >> 8) + size


@_compiled
def _peek(words: np.ndarray, at: int) -> int:
    """The 32 bits from bit `at` on."""
    word = at >> 5
    both: int = _signed(words[np.uint64(word)]) << 32 | _signed(words[np.uint64(word + 1)])
    return both >> 32 - (at & 31) & 0xFFFFFFFF


@_compiled
def _put(packed: np.ndarray, state: tuple[int, int], bits: int, count: int) -> tuple[int, int]:
    """Append up to 32 bits to words of 32. `state` is the latest bits, and the number of all."""
    latest, length = state[0] << count | bits, state[1] + count
    # Until a word is full this is rubbish, which costs less than asking whether it is.
    packed[np.uint64(state[1] >> 5)] = latest >> (length & 31)
    return latest, length
