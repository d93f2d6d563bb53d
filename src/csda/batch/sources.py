"""A source is the path from an output folder to a photo, a video or a folder that it has read."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from csda.batch.record import SEARCHED, UNREADABLE, VIDEOS, Record
from csda.batch.row import Row


def path_from(folder: Path, target: Path) -> str:
    """Relative where it can be, so that it names no user and survives moving both."""
    target, folder = target.resolve(), folder.resolve()
    path = os.path.relpath(target, folder) if target.drive == folder.drive else target
    return Path(path).as_posix().rstrip("/")  # The root of a card, `E:/`, ends in a slash.


def source_of(folder: Path, file: Path) -> str:
    """A file that is a link keeps its own name."""
    return f"{path_from(folder, file.parent)}/{file.name}"


def is_below(source: str, places: Sequence[str]) -> bool:
    """Whether a source is one of these files or folders, or lies in one."""
    path = f"{source}/"
    return any(path.startswith(f"{up}/") and not path.startswith(f"{up}/../") for up in places)


def is_gone(folder: Path, source: str) -> bool:
    """A file that may be there behind an error is not gone."""
    try:
        (folder / source).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def ends_with(path: str, end: str) -> bool:
    """By whole names, so that `T01/a.jpg` ends with `a.jpg` and not with `1/a.jpg`."""
    return f"/{path}".endswith(f"/{end}")


def with_source(row: Row, source: str) -> Row:
    """A LabelMe file holds the way to its photo, so it is out of date at another source."""
    is_stale = source != row.source and "labelme" in row.recipe.save
    return replace(row, source=source, is_complete=row.is_complete and not is_stale)


def path_before_move(former: Path, source: str) -> Path:
    """Where a source led while the folder was at `former`, which may no longer exist."""
    return Path(os.path.normpath(former / source))


def update_sources(record: Record, former: Path, folder: Path) -> None:
    """After the folder has moved, lead its sources to whatever did not move with it."""

    def way_back(source: str) -> str:
        return source_of(folder, path_before_move(former, source))

    def has_stayed(source: str, size: int | None = None) -> bool:
        if source.partition("/")[0] != "..":  # It is in the folder, or on another drive.
            return False
        here, there = _size(folder / source), _size(path_before_move(former, source))
        # A file of the same name may lie beside the new place by chance.
        is_another = size is not None and here != size and there == size and not former.exists()
        return here is None or is_another

    rows = record.rows.values()
    stayed = [row for row in rows if has_stayed(row.source, row.stamp.size if row.stamp else None)]
    for topic in (SEARCHED, UNREADABLE):
        places = {}
        for place, note in record.note(topic).items():
            is_left = has_stayed(place) or any(is_below(row.source, [place]) for row in stayed)
            places[path_from(folder, path_before_move(former, place)) if is_left else place] = note
        record.set_note(topic, places)
    videos = {
        name: [way_back(source) if has_stayed(source) else source, *rest]
        for name, (source, *rest) in record.note(VIDEOS).items()
    }
    record.set_note(VIDEOS, videos)
    for row in stayed:
        record.put(with_source(row, way_back(row.source)))


def _size(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_size
    return None
