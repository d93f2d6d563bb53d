"""The record of an output folder, in SQLite. Every file in the folder follows from it."""

import gc
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from csda.batch.preview import Preview
from csda.batch.row import Recipe, Row
from csda.batch.stamps import Stamp
from csda.errors import OutputError
from csda.files import STATE_FOLDER
from csda.photos.capture import Capture

FORMAT_VERSION = 2
RECORD = f"{STATE_FOLDER}/record.sqlite"

MODEL_MASK, CORRECTION = "mask", "correction"
"""Two kinds of a photo's parts. The others are its shares of the exports."""

SEARCHED = "searched"
"""The note of folders that were given as PHOTOS: by their source, how their photos' names begin."""
UNREADABLE = "unreadable"
"""The note of folders that could not be listed: by their source, a name and the cause."""
SKIPPED = "skipped"
"""The note of files that were not read: by their name, "image" or "video"."""
VIDEOS = "videos"
"""The note of videos that gave frames: a `videos.Video` by the name of each."""

_SCHEMA = f"""
CREATE TABLE rows (photo BLOB PRIMARY KEY, row TEXT NOT NULL);
CREATE TABLE parts (kind TEXT, photo BLOB, content BLOB NOT NULL, PRIMARY KEY (photo, kind));
CREATE TABLE earlier_corrections (fingerprint TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE notes (topic TEXT PRIMARY KEY, note TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
"""
_PATIENCE = 60
"""Seconds that a writer waits for those who are reading, and they for it."""


class Move(NamedTuple):
    """A change to the folder's files that the record has promised. Paths start at the folder.

    Attributes:
        name: The output that it is about.
        found: What lay under that name when the move was planned.
        staged: The file that takes its place. Without this and `aside`, it is deleted.
        aside: Where in `earlier/` it goes first.
    """

    name: str
    found: Stamp | None
    staged: str | None = None
    aside: str | None = None


class Record:
    """The rows are held in memory too, and the large parts of each are read on demand."""

    def __init__(self, path: Path | None = None) -> None:
        """Open the record in a file. Without a path, start an empty one in memory."""
        self.path = path
        self.rows: dict[str, Row] = {}
        self._seen: int | None = None
        with self._explained():
            self._database = sqlite3.connect(
                path or ":memory:", timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
            if path is None:
                self._database.executescript(_SCHEMA)
            if self._value("PRAGMA user_version") != FORMAT_VERSION:
                self.close()
                raise OutputError(f"{path} has a format that this csda cannot read. Upgrade csda.")

    def close(self) -> None:
        self._database.close()

    @property
    def is_in_transaction(self) -> bool:
        return self._database.in_transaction

    def as_bytes(self) -> bytes:
        return self._database.serialize()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Inside it `rows` is current, and no other process changes the record."""
        if self.is_in_transaction:
            yield
            return
        with self._explained():
            try:
                self._database.execute("BEGIN")
                self._refresh()
                yield
                self._database.commit()
            except BaseException:
                self._seen = None
                self._database.rollback()
                raise

    def put(self, row: Row, parts: Mapping[str, bytes | None] | None = None) -> None:
        """Add or replace a row. Its parts stay unless others are given.

        Args:
            parts: All that it has from now on, by kind. None stands for one that stays.
        """
        key = _key(row.photo)
        self._database.execute("REPLACE INTO rows VALUES (?, ?)", (key, json.dumps(vars(row))))
        self.rows[row.photo] = row
        if parts is not None:
            contents = {kind: parts[kind] or self.part(row.photo, kind) for kind in parts}
            self._database.execute("DELETE FROM parts WHERE photo = ?", (key,))
            self._database.executemany(
                "INSERT INTO parts VALUES (?, ?, ?)",
                [(kind, key, content) for kind, content in contents.items() if content],
            )
            if row.has_mask:
                self._database.execute(
                    "DELETE FROM earlier_corrections WHERE fingerprint = ?", (row.fingerprint,)
                )

    def remove(self, row: Row, correction: bytes | None) -> None:
        """The correction is remembered, in case its photo comes back."""
        for table in ("rows", "parts"):
            self._database.execute(f"DELETE FROM {table} WHERE photo = ?", (_key(row.photo),))
        del self.rows[row.photo]
        if correction:
            self._database.execute(
                "REPLACE INTO earlier_corrections VALUES (?, ?)", (row.fingerprint, correction)
            )

    def part(self, photo: str, kind: str) -> bytes | None:
        query = "SELECT content FROM parts WHERE photo = ? AND kind = ?"
        content: bytes | None = self._value(query, _key(photo), kind)
        return content

    def parts(self, rows: Iterable[Row], kind: str) -> list[bytes]:
        """In the order of those rows that have one."""
        query = "SELECT photo, content FROM parts WHERE kind = ?"
        found = dict(self._database.execute(query, (kind,)))
        return list(filter(None, (found.get(_key(row.photo)) for row in rows)))

    def corrections(self) -> dict[str, bytes]:
        """By the fingerprint of their photo, those of photos in `earlier/` included."""
        found = dict(self._database.execute("SELECT * FROM earlier_corrections"))
        for row in self.rows.values():
            if row.correction and (content := self.part(row.photo, CORRECTION)):
                found[row.fingerprint] = content
        return found

    def note(self, topic: str) -> dict[str, Any]:
        """What is known of the folder as a whole, such as the folders that could not be read."""
        return dict(
            json.loads(self._value("SELECT note FROM notes WHERE topic = ?", topic) or "{}")
        )

    def set_note(self, topic: str, note: Mapping[str, Any]) -> None:
        text = json.dumps(note)
        if json.loads(text) != self.note(topic):
            self._database.execute("REPLACE INTO notes VALUES (?, ?)", (topic, text))

    def moves(self) -> list[Move]:
        """Those of the last change, which may not all have been made."""
        moves = [
            Move(name, found and Stamp(*found), *places)
            for name, (found, *places) in self.note("moves").items()
        ]
        check_inside([path for move in moves for path in (move.name, *move[2:]) if path])
        return moves

    def set_moves(self, moves: Iterable[Move]) -> None:
        self.set_note("moves", {move.name: move[1:] for move in moves})

    def views(self) -> dict[str, Stamp]:
        """The files that are about every photo, as we last wrote them."""
        return read_stamps(self.note("views"))

    def _refresh(self) -> None:
        self._value("SELECT count(*) FROM notes")  # SQLite takes its lock at the first read.
        if (version := self._value("PRAGMA data_version")) != self._seen:
            rows = (_read_row(text) for (text,) in self._database.execute("SELECT row FROM rows"))
            try:
                with _without_collecting():
                    self.rows = {row.photo: row for row in rows}
            except (ValueError, TypeError, KeyError) as error:
                raise OutputError(f"{self.path} cannot be read ({error}). Upgrade csda.") from None
            self._seen = version

    def _value(self, query: str, *values: object) -> Any:
        return (self._database.execute(query, values).fetchone() or [None])[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise OutputError(
                f"{self.path} cannot be read or written: {error}. Check that its disk has room "
                "and can be written to. If the file is damaged, give a new folder to -o."
            ) from None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Rows hold no cycles, and looking for some takes nearly half the time of reading 10,000."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _key(photo: str) -> bytes:
    """A file's name need not be valid Unicode, which SQLite's text must be."""
    return photo.encode(errors="surrogatepass")


def _read_row(text: str) -> Row:
    values = json.loads(text)
    model, version, edges, save, *others = values["recipe"]
    values["recipe"] = Recipe(model, version, edges, tuple(save), *others)
    values["capture"] = Capture(*values["capture"])
    values["stamp"] = values["stamp"] and Stamp(*values["stamp"])
    values["preview"] = values["preview"] and Preview(*values["preview"])
    values["files"] = read_stamps(values["files"])
    check_inside([values["stem"]])
    return Row(**values)


def read_stamps(files: Mapping[str, Any]) -> dict[str, Stamp]:
    check_inside(files)
    return {name: Stamp(*stamp) for name, stamp in files.items()}


def check_inside(names: Iterable[str]) -> None:
    """A folder may come from a stranger, and we move and delete the files that it names."""
    for name in names:
        if name.startswith("/") or ".." in name or ":" in name or "\\" in name:
            path = Path(name)
            if path.anchor or ".." in path.parts:
                raise OutputError(f"The record names {name}, which lies outside its folder.")
