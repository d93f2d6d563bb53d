"""Save changes so that none is lost, however the app ends.

Bringing a photo's files up to date takes longer than a person should wait to see a click's mask,
and cannot start while a run holds the folder. So a change is first noted in a small file, then
shown, then saved. Whatever notes an app leaves behind, the next one saves.
"""

import logging
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from csda.app.results import Results, UnknownPhotoError
from csda.batch.masks import Correction, pack, unpack
from csda.batch.names import EARLIER
from csda.batch.png import mask_png
from csda.errors import CsdaError, OutputError, counted
from csda.files import STATE_FOLDER, write_atomic
from csda.inference.runs import Runs

log = logging.getLogger(__name__)

UNSAVED = f"{STATE_FOLDER}/unsaved"


class ConflictError(OutputError):
    """The photo has got another correction since the page read it."""

    def __init__(self, version: str) -> None:
        super().__init__("This photo was changed elsewhere, probably in another tab.")
        self.version = version


class Change(NamedTuple):
    """A photo's next correction, or None for the model's mask, and the version that it replaces."""

    key: str
    replaces: str
    mask: Runs | None

    @property
    def version(self) -> str:
        return Correction(self.mask).fingerprint if self.mask else ""

    @property
    def name(self) -> str:
        """Of its note."""
        return f"{self.key}-{self.replaces}-{self.version}"

    @classmethod
    def read(cls, note: Path) -> Change:
        key, replaces, version = note.name.split("-")
        return cls(key, replaces, unpack(note.read_bytes()) if version else None)


class Saver:
    """Saves one change at a time, on a thread that goes on when the tab is closed."""

    def __init__(self, results: Results) -> None:
        self._results, self._notes = results, results.path / UNSAVED
        self._thread = ThreadPoolExecutor(1)

    def submit(self, change: Change) -> Future[dict[str, object]]:
        """Returns once the change is noted. The future gives the photo's state when it is saved."""
        content = pack(change.mask) if change.mask else b""
        with suppress(OSError):  # Saving then fails as well, and says why.
            write_atomic(self._notes / change.name, content, durably=True)
        return self._thread.submit(self._save, change)

    def discard(self, key: str, replaces: str) -> None:
        """Forget the change to a photo that could not be saved."""
        for note in self._waiting():
            if note.name.startswith(f"{key}-{replaces}-"):
                note.unlink(missing_ok=True)

    def catch_up(self) -> int:
        """Save the changes that are only noted, and count those that still cannot be saved."""
        if self._waiting():
            self._thread.submit(self._save_waiting).result()
        return len(self._waiting())

    def close(self) -> None:
        if waiting := self.catch_up():
            log.warning(
                "%s could not be saved yet. Nothing is lost: run csda review on this folder again.",
                counted(waiting, "change"),
            )
        self._thread.shutdown()
        with suppress(OSError):
            self._notes.rmdir()

    def _save(self, change: Change) -> dict[str, object]:
        """A change that conflicts stays noted, since the page may close before the person chooses.

        If they keep it, it comes again with the other version to replace, and both notes go.
        """
        self._commit(change)
        for note in list(self._notes.glob(change._replace(replaces="*").name)):
            note.unlink(missing_ok=True)
        return self._results.state(change.key)

    def _save_waiting(self) -> None:
        self._results.rows()
        for note in self._waiting():
            with suppress(OSError, CsdaError, ValueError, zlib.error):  # The note then waits on.
                change = Change.read(note)
                try:
                    self._commit(change)
                except ConflictError, UnknownPhotoError:
                    self._set_aside(change)
                note.unlink()

    def _commit(self, change: Change) -> None:
        with self._results.folder() as folder, folder.writing():
            row = self._results.row(change.key)
            if (version := self._results.version(row)) not in (change.replaces, change.version):
                raise ConflictError(version)
            folder.commit_correction(row.photo, change.mask)

    def _set_aside(self, change: Change) -> None:
        """There is nobody to ask, so the newer state stands and the change stays as a picture."""
        if change.mask:
            stem = change.key
            with suppress(UnknownPhotoError):
                stem = self._results.listed(change.key).stem
            path = self._results.path / EARLIER / "unsaved" / f"{stem}-{change.version[:8]}.png"
            write_atomic(path, mask_png(change.mask), durably=True)
            log.warning("A photo changed before its last edit was saved. That edit is %s.", path)

    def _waiting(self) -> list[Path]:
        return sorted(self._notes.glob("[0-9a-f]*-*-*"))
