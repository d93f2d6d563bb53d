"""Read the results in an output folder. That needs no lock, and writes nothing."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from csda.batch.masks import Correction, read_mask, unpack
from csda.batch.png import mask_png
from csda.batch.record import CORRECTION, MODEL_MASK, RECORD, Record
from csda.batch.row import Row
from csda.batch.stamps import Stamp, State, examine, stamp_photo
from csda.batch.update import Task
from csda.errors import DataError, OutputError
from csda.files import STATE_FOLDER, fingerprint
from csda.inference.runs import Runs

log = logging.getLogger(__name__)

LEDGER = f"{STATE_FOLDER}/ledger.jsonl"
"""The record of a folder of format 1."""


def is_output_folder(path: Path) -> bool:
    return (path / RECORD).is_file() or (path / LEDGER).is_file()


class FolderReader:
    """It follows what runs do to the folder meanwhile. Use it from one thread at a time."""

    def __init__(self, path: Path) -> None:
        # Windows takes `..` off the text of a path, without following the links in it.
        self.path = path.resolve() if os.name == "nt" else path.absolute()
        self.record = Record()
        self._has_read_ledger = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.record.close()

    @contextmanager
    def reading(self) -> Iterator[dict[str, Row]]:
        """The rows by photo. No run changes them or their files while this lasts."""
        if self.record.path is None and (self.path / RECORD).is_file():
            self._open_record()
        if (
            self.record.path is None
            and not self._has_read_ledger
            and (self.path / LEDGER).is_file()
        ):
            from csda.batch.format_1 import read_format_1

            read_format_1(self.path, self.path / LEDGER, self.record)
            self._has_read_ledger = True
        with self.record.transaction():
            yield self.record.rows

    @property
    def rows(self) -> dict[str, Row]:
        """By photo, as they are now."""
        with self.reading() as rows:
            return rows

    def mask(self, photo: str) -> Runs:
        """The photo's mask as it stands: an edit of its file, its correction, or the model's."""
        with self.reading() as rows:
            row = rows[photo]
            mask = self.correction_of(row) or self.model_mask(photo)
        if mask is None:
            raise OutputError(f"{self.path / row.mask} is lost. Run csda segment on {photo} again.")
        return mask

    def correction_of(self, row: Row) -> Runs | None:
        """An edit of the mask's file counts even before a run has seen it."""
        with self.reading():
            return self.edit_of(row) or self._stored(row, CORRECTION)

    def model_mask(self, photo: str) -> Runs | None:
        """None only for a result of format 1 whose mask file is no longer the model's."""
        with self.reading() as rows:
            row = rows[photo]
            if mask := self._stored(row, MODEL_MASK):
                return mask
        if row.status != "ok":
            return None
        if self.examine(row, row.mask)[0] == "intact":
            return read_mask(self.path / row.mask, (row.width, row.height))
        saved = self.saved_mask(row)
        return saved if saved and self.is_on_record(row, saved) else None

    def edit_of(self, row: Row) -> Runs | None:
        """The mask in its file, if somebody has changed its pixels since the record last saw it."""
        saved = self.saved_mask(row)
        return None if saved is None or self.is_on_record(row, saved) else saved

    def saved_mask(self, row: Row) -> Runs | None:
        """The mask in its file, if somebody else saved that and it is a mask of this photo."""
        state, found = self.examine(row, row.mask)
        if state != "edited" or not row.has_mask:
            return None
        with self.reading():
            # A run that was stopped may have left our own earlier mask in place.
            if any(move[:2] == (row.mask, found) for move in self.record.moves()):
                return None
        try:
            return read_mask(self.path / row.mask, (row.width, row.height))
        except DataError as error:
            log.warning("%s This edit is kept, but no other output follows it.", error)
            return None

    def is_on_record(self, row: Row, mask: Runs) -> bool:
        with self.reading():
            ours = self._stored(row, CORRECTION if row.correction else MODEL_MASK)
        if ours is None:  # Of a model's mask, format 1 kept only its file's fingerprint.
            return fingerprint(mask_png(mask)) == row.files[row.mask].fingerprint
        return np.array_equal(mask.flips, ours.flips)

    def photo_file(self, photo: str) -> Path | None:
        """A file with the photo's content: its source, or else the folder's own copy."""
        row = self.rows[photo]
        for path in self._places(row):
            with suppress(OSError):
                if stamp_photo(path, row.stamp).fingerprint == row.fingerprint:
                    return Path(path)
        return None

    def examine(self, row: Row, name: str) -> tuple[State, Stamp | None]:
        return examine(f"{self.path}/{name}", row.files.get(name))

    def task_for(self, row: Row, intact: Iterable[str] = ()) -> Task:
        """The task that leaves the photo's mask and correction as the record has them."""
        with self.reading():
            stored = self._stored(row, CORRECTION) if row.correction else None
        correction = Correction(stored) if stored else None
        return Task(row, self._places(row), None, correction, frozenset(intact))

    def _stored(self, row: Row, kind: str) -> Runs | None:
        content = self.record.part(row.photo, kind)
        return unpack(content) if content else None

    def _places(self, row: Row) -> tuple[str, ...]:
        """Where the photo's file may be, its source first."""
        return str(self.path / row.source), str(self.path / row.copy)

    def _open_record(self) -> None:
        in_memory, self.record = self.record, Record(self.path / RECORD)
        in_memory.close()
