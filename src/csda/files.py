"""Atomic writes, fingerprints and the claim on an output folder."""

import csv
import io
import json
import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash
from filelock import FileLock, Timeout

from csda.errors import BusyError, OutputError

STATE_FOLDER = ".csda"
"""Marks a folder as our output, and holds its lock and records."""

_SYSTEM_FILES = {
    *("thumbs.db", "desktop.ini", "$recycle.bin", "recycler", "system volume information"),
    *("__macosx", "network trash folder", "temporary items", "lost+found", "lost.dir"),
    *("@eadir", "@sharesnap", "#recycle", "#snapshot"),  # Synology
    *("@recycle", "@recently-snapshot", "@transcode", "@__thumb"),  # QNAP
    "~snapshot",  # NetApp
    "thmbnl",  # Sony's thumbnails of videos
}


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or one that a system, a NAS or a camera keeps."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def comparable(name: str) -> str:
    """A name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def fingerprint(content: bytes) -> str:
    """A short name for some content. It tells files apart; it is no defence against forgery."""
    return xxhash.xxh3_64_hexdigest(content)


def write_durably(path: Path, content: bytes) -> None:
    """Write a file, and wait until a power cut can no longer take it."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomic(path: Path, content: bytes | str, *, durably: bool = False) -> None:
    """Write a file so that its final name never holds a part of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        write = write_durably if durably else Path.write_bytes
        write(partial, content.encode(errors="replace") if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    write_atomic(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def csv_bytes(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    """A table in UTF-8, in which a spreadsheet takes no text for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([csv_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode(errors="replace")


def csv_cell(value: object) -> object:
    """A value as it stands in our tables. `./` keeps a path valid and stops a formula."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"./{value}"
    return round(value, 7) if isinstance(value, float) else value


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    write_atomic(path, csv_bytes(columns, rows))


def owner_file(folder: Path, command: str) -> Path:
    """Its presence says that `command` made the folder."""
    return folder / STATE_FOLDER / f"{command}.owner"


@contextmanager
def claim_folder(
    folder: Path, command: str, own_names: Sequence[str] = (), inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """Hold an output folder for one run of `command`, and yield its state folder.

    The folder must be new, empty, or made by the same command. The lock dies with its process.
    A run that fails before it writes a file leaves nothing behind.

    Args:
        own_names: Files that may be there even in a folder that was copied without its state.
        inputs: What the run reads, and so must not replace.
    """
    state = folder / STATE_FOLDER
    owner = owner_file(folder, command)
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. Give a new or empty folder to -o.")
    if folder.exists() and not owner.exists():
        names = sorted(path.name for path in folder.iterdir())
        if foreign := [name for name in names if not is_clutter(name) and name not in own_names]:
            raise OutputError(
                f"{folder} holds files that csda {command} did not write "
                f"({', '.join(foreign[:3])}). Give a new or empty folder to -o."
            )
    if inside := [path for path in inputs if folder.resolve() in path.resolve().parents]:
        raise OutputError(
            f"The photos lie inside {folder}, such as {inside[0]}. Give another folder to -o."
        )
    made = [path for path in (state, *state.parents) if not path.exists()]
    state.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise BusyError(
            f"Another csda run is writing to {folder}. Wait for it, or give another folder to -o."
        ) from None
    is_unused = False
    try:
        owner.touch()
        for leftover in folder.glob(".*.partial"):
            leftover.unlink()
        yield state
    except Exception:
        # Left there, the state would hide any photos that are put in this folder later.
        files = (path for path in folder.rglob("*") if not path.is_dir())
        is_unused = bool(made) and all(path in (owner, state / "lock") for path in files)
        raise
    finally:
        lock.release()
        if is_unused:
            with suppress(OSError):
                shutil.rmtree(state)
                for path in made[1:]:
                    path.rmdir()


def remove_folder(folder: Path) -> None:
    """Delete one of our own working folders, if it is there."""
    if folder.exists():
        shutil.rmtree(folder)
