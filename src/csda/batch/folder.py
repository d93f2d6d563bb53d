"""Change an output folder: first its record, and then the files that follow from it."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from csda.batch.earlier import Earlier
from csda.batch.masks import Correction, pack
from csda.batch.moves import STAGING, make_moves, stage
from csda.batch.names import RESULTS
from csda.batch.png import mask_png
from csda.batch.reader import LEDGER, FolderReader
from csda.batch.record import MODEL_MASK, RECORD, Move
from csda.batch.row import Row
from csda.batch.stamps import Stamp, examine
from csda.batch.table import results_table
from csda.batch.update import Outcome, Task, update_photo
from csda.batch.views import Report, make_views
from csda.errors import CsdaError, DataError, OutputError
from csda.files import STATE_FOLDER, claim_folder, fingerprint, remove_folder, write_atomic
from csda.inference.runs import Runs

_COMMIT_SECONDS = 0.25
"""A commit waits for the disk, so the photos that finish within this time share one."""


class OutputFolder(FolderReader):
    """An output folder that can be changed too, inside `writing`.

    Attributes:
        kept: Edited files that stayed where ours would have gone, since `writing` began.
        set_aside: Files that were moved to `earlier/` since then.
    """

    def __init__(self, path: Path, report: Report) -> None:
        super().__init__(path)
        self._report = report
        self.kept: list[str] = []
        self.set_aside: list[str] = []
        self._earlier = Earlier(self.path, self.set_aside)
        self._made: list[Move] = []

    def correct(self, photo: str, mask: np.ndarray | None) -> Row:
        """Save one photo's correction, and bring its files, the table and the report up to date.

        The folder is held only meanwhile. A full disk changes nothing. Where a file cannot be
        replaced, as on Windows while it is open, the record has the correction and the next
        write brings the files up to date.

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
            self.kept, self.set_aside = [], []
            self._earlier = Earlier(self.path, self.set_aside)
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
        self._earlier = Earlier(self.path, self.set_aside)
        rows = sorted(rows, key=lambda row: row.photo)
        with self._change() as moves:
            table = stage(self.path, results_table(rows), durably=True)
            moves.append(Move(self._earlier.place_for(RESULTS), None, table.path))
            self.set_aside.remove(RESULTS)  # Only these rows of it.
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
                moves += [Move(self._earlier.place_for(name), None, whole.path), Move(name, found)]
            elif found:
                moves.append(Move(name, found, aside=self._earlier.place_for(name)))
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
                aside = (
                    self._earlier.place_for(name) if found and found.size and is_precious else None
                )
                moves.append(Move(name, found, staged and staged.path, aside))
        self.record.put(replace(row, files=files), outcome.parts)
        return moves

    def _publish(self) -> list[Move]:
        views, written, moves = make_views(self.record, self._report), self.record.views(), []
        stamps: dict[str, Stamp] = {}
        earlier = Earlier(self.path, self.set_aside)
        for name in [*views, *(written.keys() - views.keys())]:
            state, found = examine(f"{self.path}/{name}", written.get(name))
            if found and name in views and found.fingerprint == fingerprint(views[name]):
                stamps[name] = found
                continue
            if state in ("edited", "damaged") and found and found.size:
                # A copy, so that the view is not missing even for a moment.
                copy = stage(self.path, (self.path / name).read_bytes(), durably=True)
                moves.append(Move(earlier.place_for(name), None, copy.path))
            staged = stage(self.path, views[name]) if name in views else None
            if staged:
                stamps[name] = staged.stamp
            moves.append(Move(name, found, staged and staged.path))
        self.record.set_note("views", stamps)
        return moves
