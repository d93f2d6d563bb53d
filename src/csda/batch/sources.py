"""A source is the path from an output folder to a photo, a video or a folder that it has read."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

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
