"""Encode a JPEG, or decode one at up to an eighth of its size. One that lacks pixels is refused."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import simplejpeg

from csda.photos.image_file import open_header
from csda.photos.rgb import image_to_rgb
from csda.photos.sizes import Size

SCAN, END = 0xDA, 0xD9
RESTARTS = range(0xD0, 0xD8)
"""The markers that take turns between the intervals of a scan."""

_PROGRESSIVE, _RESTART_INTERVAL = 0xC2, 0xDD
_MARKER = re.compile(rb"\xff[^\x00\xff]")
_DAMAGE = re.compile(r"Premature end|Corrupt JPEG data: (?!\d+ extraneous bytes)")
"""What libjpeg says when pixels are missing. Padding loses none."""
_CUT_SHORT = "the file is cut short or damaged"
_MOST_PADDING = 1 << 16
"""More zeros than this before a marker may stand for lost pixels."""
_NOISE = bytes(range(1, 255))


def encode_jpeg(rgb: np.ndarray, quality: int = 85) -> bytes:
    """From 8-bit RGB of shape (H, W, 3). It has no metadata."""
    content: bytes = simplejpeg.encode_jpeg(np.ascontiguousarray(rgb), quality, "RGB", "420")
    return content


def decode_jpeg(content: bytes, size: Size, shrink: int) -> np.ndarray:
    """RGB as it is stored, with `size` divided by `shrink` and rounded up. Raises ValueError."""
    if _is_progressive(content) and _lacks_scans(content):
        raise ValueError(_CUT_SHORT)
    width, height = (math.ceil(side / shrink) for side in size)
    smallest = {"min_width": width, "min_height": height} if shrink > 1 else {}
    try:
        return np.asarray(simplejpeg.decode_jpeg(content, **smallest))
    except ValueError as error:
        complaint = str(error)
    if _DAMAGE.search(complaint):
        raise ValueError(f"{_CUT_SHORT} ({complaint})")
    # Strict decoding also stops at harmless padding and at rare chroma layouts. It names only its
    # first complaint, so unless that was about the very end, there may be damage further on.
    pixels = _decode_leniently(content, size, shrink)
    # Where a restart marker is due, it skips to the end marker and complains in the same words.
    has_restarts = any(code == _RESTART_INTERVAL for _, code in find_markers(content))
    if has_restarts or "marker 0xd9" not in complaint or bytes(_MOST_PADDING) in content:
        _check_whole(content, size, shrink, pixels)
    return pixels


def find_markers(content: bytes) -> Iterator[tuple[int, int]]:
    """The place and the code of each marker of the first picture, without its thumbnail's."""
    at = 2
    while found := _MARKER.search(content, at):
        code, at = found[0][1], found.end()
        yield found.start(), code
        if code == END:
            return
        if code not in RESTARTS:
            at += int.from_bytes(content[at : at + 2])


def _is_progressive(content: bytes) -> bool:
    codes = (code for _, code in find_markers(content) if code in (_PROGRESSIVE, SCAN))
    return next(codes, None) == _PROGRESSIVE


def _lacks_scans(content: bytes) -> bool:
    """A progressive file that is cut between its scans decodes without complaint, but coarser.

    In a whole one, the scans bring all 64 coefficients of each component down to their last bit.
    """
    bits_left: dict[int, np.ndarray] = defaultdict(lambda: np.ones(64, int))
    for place in (place for place, code in find_markers(content) if code == SCAN):
        header = content[place + 5 : place + 2 + int.from_bytes(content[place + 2 : place + 4])]
        for component in header[:-3:2]:
            first, last, bits = header[-3:]
            bits_left[component][first : last + 1] = bits & 15
    return any(left.any() for left in bits_left.values())


def _check_whole(content: bytes, size: Size, shrink: int, pixels: np.ndarray) -> None:
    """A whole picture never reads past its own data, so noise after that changes no pixel."""
    if _is_progressive(content) and shrink > 1:
        # A shrunk picture would not show that its last scans are cut.
        shrink, pixels = 1, _decode_leniently(content, size, 1)
    if not np.array_equal(pixels, _decode_leniently(_with_noise(content), size, shrink)):
        raise ValueError(_CUT_SHORT)


def _with_noise(content: bytes) -> bytes:
    """The file with noise after each interval, and one more interval of it after each scan."""
    parts, start, is_in_scan, intervals = [], 0, False, 0
    for place, code in find_markers(content):
        if is_in_scan:
            data = content[start:place].rstrip(b"\xff")
            parts += [data[: len(data.rstrip(b"\0")) + _MOST_PADDING], _NOISE]
            due = RESTARTS[intervals % len(RESTARTS)]
            if code not in RESTARTS:
                parts += [bytes([0xFF, due]), _NOISE]
            elif code != due:
                raise ValueError(_CUT_SHORT)
            start = place
        is_in_scan = code == SCAN or (is_in_scan and code in RESTARTS)
        intervals = intervals + 1 if code in RESTARTS else 0
    if is_in_scan:
        raise ValueError(_CUT_SHORT)
    return b"".join([*parts, content[start:]])


def _decode_leniently(content: bytes, size: Size, shrink: int) -> np.ndarray:
    image = open_header(io.BytesIO(content))
    image.draft("RGB", (size[0] // shrink, size[1] // shrink))
    return image_to_rgb(image)
