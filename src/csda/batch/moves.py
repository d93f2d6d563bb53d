"""Change the files of an output folder so that a stop at any moment loses nothing.

A new file is first written whole to the staging folder. The record then takes the new rows and the
moves that they need in one transaction, and only then are the moves made. Making them twice does no
harm, so whoever next writes to the folder finishes them.
"""

import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from csda.batch.record import Move
from csda.batch.stamps import Stamp, examine
from csda.files import STATE_FOLDER, fingerprint, write_durably

STAGING = f"{STATE_FOLDER}/staging"


class Staged(NamedTuple):
    """A whole file that waits at `path`, which starts at the output folder."""

    path: str
    stamp: Stamp


def stage(folder: Path, content: bytes, *, durably: bool = False) -> Staged:
    """Any thread or machine may stage a file. Only the holder of the folder puts it in place.

    Args:
        durably: Wait until it is on the disk, since the record could not make it again.
    """
    name = f"{STAGING}/{uuid.uuid4().hex}"
    path = folder / name
    if durably:
        write_durably(path, content)
    else:
        path.write_bytes(content)
    return Staged(name, Stamp(len(content), path.stat().st_mtime_ns, fingerprint(content)))


def make_moves(folder: Path, moves: Iterable[Move]) -> None:
    for move in moves:
        path = folder / move.name
        if move.aside and not (folder / move.aside).exists() and path.exists():
            _rename(path, folder / move.aside)
        # What somebody saved here since the move was planned stays, as any other edit does.
        if examine(str(path), move.found)[0] == "edited":
            continue
        if move.staged:
            if (folder / move.staged).exists():
                _rename(folder / move.staged, path)
        else:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # Raised by the first folder that is not empty.
                for parent in Path(move.name).parents[:-1]:
                    (folder / parent).rmdir()


def _rename(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.replace(target)
    except PermissionError as error:  # On Windows, a spreadsheet holds the table that it shows.
        advice = f"{target.name} cannot be replaced. If another program has it open, close it"
        raise PermissionError(error.errno, advice, str(target)) from None
