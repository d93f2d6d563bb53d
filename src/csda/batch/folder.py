"""An output folder: its record, and the files that follow it."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np

from csda.batch.masks import Correction, pack, read_mask, unpack
from csda.batch.moves import STAGING, Staged, make_moves, stage
from csda.batch.names import EARLIER, RESULTS
from csda.batch.png import mask_png
from csda.batch.record import CORRECTION, MODEL_MASK, RECORD, Move, Record
from csda.batch.row import Row
from csda.batch.stamps import Stamp, State, examine, stamp_photo
from csda.batch.table import results_table
from csda.batch.update import Outcome, Task, update_photo
from csda.batch.views import make_views
from csda.errors import CsdaError, DataError, OutputError
from csda.files import (
    STATE_FOLDER,
    claim_folder,
    fingerprint,
    remove_folder,
    write_atomic,
)
from csda.inference.runs import Runs

log = logging.getLogger(__name__)

LEDGER = f"{STATE_FOLDER}/ledger.jsonl"
"""The record of a folder of format 1."""

_COMMIT_SECONDS = 0.25
"""A commit waits for the disk, so the photos that finish within this time share one."""


def is_output_folder(path: Path) -> bool:
    return (path / RECORD).is_file() or (path / LEDGER).is_file()


class OutputFolder:
    """Reading needs no lock and writes nothing. Use it from one thread at a time.

    Attributes:
        kept: Edited files that stayed where ours would have gone, since `writing` began.
        set_aside: Files that were moved to `earlier/` since then.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.record = Record(path / RECORD) if (path / RECORD).is_file() else Record()
        self.kept: list[str] = []
        self.set_aside: list[str] = []
        self._earlier: str | None = None
        self._is_read = False
        self._made: list[Move] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.record.close()

    @contextmanager
    def reading(self) -> Iterator[dict[str, Row]]:
        """The rows by photo. No run changes them or their files while this lasts."""
        if self.record.path is None and (self.path / RECORD).is_file():
            self._open_record()
        if self.record.path is None and not self._is_read and (self.path / LEDGER).is_file():
            from csda.batch.format_1 import read_format_1

            read_format_1(self.path, self.path / LEDGER, self.record)
            self._is_read = True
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
        if row.status == "ok" and self.examine(row, row.mask)[0] == "intact":
            return read_mask(self.path / row.mask, (row.width, row.height))
        return None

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
        return ours is not None and np.array_equal(mask.flips, ours.flips)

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

    def correct(self, photo: str, mask: np.ndarray | None) -> Row:
        """Save one photo's correction, and bring its files, the table and the report up to date.

        Either all of it is saved or, after an error, none of it. The folder is held only meanwhile.

        Args:
            mask: bool (H, W), upright. None drops the correction for the model's mask.
        """
        with self.writing():
            runs = None if mask is None else Runs.from_mask(mask.astype(bool))
            return self.commit_correction(photo, runs)

    def commit_correction(self, photo: str, mask: Runs | None) -> Row:
        """As `correct`, for a caller that is `writing` already."""
        row = self.rows.get(photo)
        if row is None or not row.has_mask:
            raise OutputError(f"{self.path} holds no mask of {photo}.")
        if mask is not None and mask.size != (row.width, row.height):
            raise DataError(f"The mask of {photo} must be {row.width}x{row.height}.")
        models = self.model_mask(photo)
        if mask is None and models is None:
            raise OutputError(
                f"The model's mask of {photo} is not on record. Run csda segment on it again."
            )
        states = {name: self.examine(row, name)[0] for name in row.files}
        task = Task(
            replace(row, is_edited=False),
            self._places(row),
            models,
            None if mask is None else Correction(mask),
            frozenset(name for name in states if states[name] == "intact"),
            keeps_earlier=row.is_edited or states[row.mask] == "edited",
        )
        self.commit([update_photo(self.path, task)], publish=True)
        return self.rows[photo]

    @contextmanager
    def writing(self, inputs: Iterable[Path] = ()) -> Iterator[None]:
        """Hold the folder, and first finish what a stopped run had promised."""
        with claim_folder(self.path, "segment", inputs=inputs):
            self.kept, self.set_aside, self._earlier = [], [], None
            self._finish_moves()
            remove_folder(self.path / STAGING)
            (self.path / STAGING).mkdir()
            try:
                yield
            except BaseException:
                with suppress(OSError, CsdaError):
                    self._tidy()
                raise
            self._tidy()

    def commit(
        self,
        outcomes: Iterable[Outcome] = (),
        *,
        notes: Mapping[str, Mapping[str, object]] | None = None,
        publish: bool = False,
    ) -> None:
        """Record outcomes and notes, and put the files in place. `publish` renews the views."""
        with self._change() as moves:
            for topic, note in (notes or {}).items():
                self.record.set_note(topic, note)
            for outcome in outcomes:
                moves += self._take(outcome)
            if publish:
                moves += self._publish()

    def commit_each(self, outcomes: Iterable[Outcome]) -> None:
        """Commit outcomes as they come, and publish at the end, or when the work is stopped."""
        waiting: list[Outcome] = []
        due = 0.0
        try:
            for outcome in outcomes:
                waiting.append(outcome)
                if time.monotonic() >= due:
                    ready, waiting = waiting, []
                    self.commit(ready)
                    due = time.monotonic() + _COMMIT_SECONDS
        except BaseException:
            with suppress(OSError, CsdaError):  # The first error is the one to tell.
                self.commit(waiting, publish=True)
            raise
        self.commit(waiting, publish=True)

    def retire(self, rows: Sequence[Row]) -> None:
        """Move photos to `earlier/`, with all their files and a table of their rows."""
        if not rows:
            return
        self._earlier, rows = None, sorted(rows, key=lambda row: row.photo)
        with self._change() as moves:
            table = stage(self.path, results_table(rows), durably=True)
            moves.append(Move(f"{self._earlier_folder()}/{RESULTS}", None, table.path))
            leaving = [move for row in rows for move in self._remove(row)]
            # The views go first, so that no row in them ever points at a file that has left.
            moves += self._publish() + leaving

    def _remove(self, row: Row) -> list[Move]:
        moves, correction = [], self.correction_of(row)
        mask = correction or self._stored(row, MODEL_MASK)
        for name in row.files:
            state, found = self.examine(row, name)
            if name == row.mask and state in ("missing", "damaged") and mask:
                whole = stage(self.path, mask_png(mask), durably=True)
                moves += [Move(self._aside(name), None, whole.path), Move(name, found)]
            elif found:
                moves.append(Move(name, found, aside=self._aside(name)))
        self.record.remove(row, pack(correction) if correction else None)
        return moves

    @contextmanager
    def _change(self) -> Iterator[list[Move]]:
        assert not self.record.is_in_transaction, "No file may move before the record has it."
        self._finish_moves()
        if self.record.path is None:
            write_atomic(self.path / RECORD, self.record.as_bytes(), durably=True)
            self._open_record()
        moves: list[Move] = []
        with self.reading():
            yield moves
            self.record.set_moves(moves)
        make_moves(self.path, moves)
        self._made = moves

    def _finish_moves(self) -> None:
        with self.reading():
            moves = self.record.moves()
        if moves != self._made:
            make_moves(self.path, moves)

    def _tidy(self) -> None:
        self._finish_moves()
        with self.reading():
            self.record.set_moves([])
        remove_folder(self.path / STAGING)
        if self.record.path and (self.path / LEDGER).exists():
            for kind in ("coco", "cvat"):
                remove_folder(self.path / STATE_FOLDER / kind)
            (self.path / LEDGER).unlink()

    def _take(self, outcome: Outcome) -> list[Move]:
        row, moves = outcome.row, []
        if outcome.error and (old := self.record.rows.get(row.photo)) and old.has_mask:
            return []
        files = dict(row.files)
        for name in [*outcome.staged, *(outcome.before.keys() - row.files.keys())]:
            written, staged = outcome.before.get(name), outcome.staged.get(name)
            state, found = examine(f"{self.path}/{name}", written)
            if state == "edited" and written and name not in outcome.aside:
                self.kept.append(name)
                files[name] = written
            elif staged or found:
                # A text that looks cut short may be somebody's slip in editing it.
                is_text = state == "damaged" and name.endswith((".json", ".txt"))
                is_precious = is_text or state == "edited" or name in outcome.aside
                aside = self._aside(name) if found and found.size and is_precious else None
                moves.append(Move(name, found, staged and staged.path, aside))
        self.record.put(replace(row, files=files), outcome.parts)
        return moves

    def _publish(self) -> list[Move]:
        views, written, moves = make_views(self.record), self.record.views(), []
        stamps: dict[str, Stamp] = {}
        notes_folder = None
        for name in [*views, *(written.keys() - views.keys())]:
            state, found = examine(f"{self.path}/{name}", written.get(name))
            if found and name in views and found.fingerprint == fingerprint(views[name]):
                stamps[name] = found
                continue
            if state in ("edited", "damaged") and found and found.size:
                # A copy, so that the view is not missing even for a moment.
                notes_folder = notes_folder or self._new_earlier_folder()
                copy = stage(self.path, (self.path / name).read_bytes(), durably=True)
                moves.append(Move(f"{notes_folder}/{name}", None, copy.path))
                self.set_aside.append(name)
            staged: Staged | None = stage(self.path, views[name]) if name in views else None
            if staged:
                stamps[name] = staged.stamp
            moves.append(Move(name, found, staged and staged.path))
        self.record.set_note("views", stamps)
        return moves

    def _aside(self, name: str) -> str:
        if (self.path / self._earlier_folder() / name).exists():
            self._earlier = None
        self.set_aside.append(name)
        return f"{self._earlier_folder()}/{name}"

    def _earlier_folder(self) -> str:
        self._earlier = self._earlier or self._new_earlier_folder()
        return self._earlier

    def _new_earlier_folder(self) -> str:
        names = (f"{EARLIER}/{number}" for number in count(1))
        name = next(name for name in names if not (self.path / name).exists())
        (self.path / name).mkdir(parents=True)
        return name

    def _stored(self, row: Row, kind: str) -> Runs | None:
        content = self.record.part(row.photo, kind)
        return unpack(content) if content else None

    def _places(self, row: Row) -> tuple[str, ...]:
        return str(self.path / row.source), str(self.path / row.copy)

    def _open_record(self) -> None:
        self.record.close()
        self.record = Record(self.path / RECORD)
