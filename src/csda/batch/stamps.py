"""Tell whether a file is still the one that we read or wrote."""

import json
import os
from pathlib import Path
from typing import Literal, NamedTuple

from csda.files import fingerprint

State = Literal["intact", "missing", "damaged", "edited"]

_ENDINGS = {b"\x89PNG": b"IEND\xaeB`\x82", b"\xff\xd8": b"\xff\xd9", b"0 ": b"\n"}
"""By how a whole PNG, JPEG or YOLO label begins."""


class Stamp(NamedTuple):
    """A file's identity. While size and time match, the fingerprint need not be taken again."""

    size: int
    time: int
    fingerprint: str


def photo_time(status: os.stat_result) -> int:
    """Copying keeps a file's time of modification, but not the time of its last change."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def stamp_photo(path: str, known: Stamp | None = None) -> Stamp:
    """The file is read only if it may no longer be the `known` one."""
    status = os.stat(path)  # noqa: PTH116 - pathlib doubles the time of a repeated run.
    seen = status.st_size, photo_time(status)
    if known and seen == known[:2]:
        return known
    return Stamp(*seen, fingerprint(Path(path).read_bytes()))


def examine(path: str, written: Stamp | None) -> tuple[State, Stamp | None]:
    """How an output compares with what we wrote under its name, and its stamp as it is now."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except FileNotFoundError:
        return "missing", None
    seen = status.st_size, status.st_mtime_ns
    if written and seen == written[:2]:
        return "intact", written
    content = Path(path).read_bytes()
    found = Stamp(*seen, fingerprint(content))
    if written and found.fingerprint == written.fingerprint:
        return "intact", found
    could_be_ours = found.size <= (written.size if written else 0)
    if could_be_ours and _is_cut_short(content):
        return "damaged", found
    return "edited", found


def _is_cut_short(content: bytes) -> bool:
    """A power cut leaves the start of a file, and may fill the rest with zeros."""
    content = content.rstrip(b"\0")
    if content.startswith(b"{"):
        try:
            json.loads(content)
        except ValueError:
            return True
    return not content or any(
        start.startswith(content[: len(start)]) and end not in content[-len(end) - 1 :]
        for start, end in _ENDINGS.items()
    )
