"""Put finished files into an output folder, without ever replacing somebody's work."""

import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from csda.files import STATE_FOLDER, remove_folder
from csda.outputs.ledger import Entry, Ledger, Stamp

EARLIER = "earlier"
"""Where results go that are no longer current, but that we cannot make again."""


@dataclass(frozen=True)
class Staged:
    """Whole files in the staging folder: by final name, their stamp and their name there."""

    stamps: dict[str, Stamp]
    waiting: dict[str, str]


def staging_folder(folder: Path) -> Path:
    return folder / STATE_FOLDER / "staging"


def stage(folder: Path, files: Mapping[str, bytes]) -> Staged:
    """Any thread or machine may stage files. Only the run's own thread puts them in place."""
    staged = Staged({}, {})
    for name, content in files.items():
        path = staging_folder(folder) / uuid.uuid4().hex
        path.write_bytes(content)
        staged.stamps[name], staged.waiting[name] = Stamp.of(path.stat(), content), path.name
    return staged


class OutputFolder:
    """A folder that this run holds.

    Attributes:
        kept: Edited files that stayed where a new version would have gone.
        set_aside: Files that were moved to `EARLIER`.
    """

    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.path = ledger, ledger.folder
        self.kept: list[str] = []
        self.set_aside: list[str] = []
        self._run_files: dict[str, Stamp] = {}
        remove_folder(staging_folder(self.path))
        staging_folder(self.path).mkdir()

    def add_photo(self, entry: Entry, staged: Staged) -> None:
        edited = [name for name in staged.stamps if self.ledger.identify(name) == "edited"]
        self.kept += edited
        self.ledger.add(staged.stamps, entry)
        self._place(staged, [name for name in staged.stamps if name not in edited])

    def drop_photo(self, entry: Entry) -> None:
        """Take a photo out of the results. Its mask is kept, since its photo may be gone."""
        for name in entry.files:
            if name.startswith("masks/") and self.ledger.identify(name) != "missing":
                self._move_aside(name)
        del self.ledger.entries[entry.photo]

    def withdraw(self, name: str) -> None:
        """Remove a file about the whole run, so that it cannot be out of date for a moment."""
        if self.ledger.identify(name) == "edited":
            self._move_aside(name)
        (self.path / name).unlink(missing_ok=True)

    def publish(self, files: Mapping[str, bytes]) -> None:
        """Write files about the whole run."""
        staged = stage(self.path, files)
        for name in files:
            self.withdraw(name)
        self.ledger.add(staged.stamps)
        self._place(staged, files)
        self._run_files |= staged.stamps

    def sweep(self) -> None:
        """End the run: delete what we wrote earlier and no longer stand by."""
        current = {name for entry in self.ledger.entries.values() for name in entry.files}
        for name in sorted(self.ledger.written.keys() - current - self._run_files.keys()):
            if self.ledger.identify(name) == "edited":
                self.kept.append(name)
            else:
                self._delete(name)
        self.ledger.compact(self._run_files)
        remove_folder(staging_folder(self.path))

    def _place(self, staged: Staged, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (staging_folder(self.path) / staged.waiting[name]).replace(self.path / name)

    def _delete(self, name: str) -> None:
        """Delete a file, and the folders that this leaves empty."""
        (self.path / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (self.path / parent).rmdir()

    def _move_aside(self, name: str) -> None:
        places = (self.path / EARLIER / str(number) / name for number in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).rename(place)
        self.set_aside.append(name)
