"""Work out what a run has to do, before it writes anything."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from csda.errors import OutputError, PhotoError
from csda.files import comparable
from csda.outputs.correction import Correction
from csda.outputs.ledger import Entry, Ledger, Stamp
from csda.outputs.names import LABELME, output_stems
from csda.photos.capture import read_capture
from csda.photos.decode import read_exif
from csda.photos.find import Search


@dataclass(frozen=True)
class Task:
    """A photo to segment. `path` is absolute, and the rest is as in `Entry`."""

    path: str
    photo: str
    source: str
    stem: str
    recipe: str


@dataclass
class Plan:
    """The work of one run.

    Attributes:
        finished: Entries of this run's photos that need no work.
        outdated: Entries of other photos, which the folder's results no longer cover.
        edited: Outputs of finished photos that somebody has changed.
    """

    tasks: list[Task] = field(default_factory=list)
    finished: list[Entry] = field(default_factory=list)
    outdated: list[Entry] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)


def plan_run(
    ledger: Ledger,
    search: Search,
    searched: Sequence[Path],
    recipe: str,
    corrections: Mapping[str, Correction],
) -> Plan:
    """Compare the photos found in `searched` with the ledger."""
    plan, stems = Plan(), output_stems(search.photos)
    root = _path_from(ledger.folder, search.root)
    tasks = [
        Task(f"{search.root}/{photo}", photo, f"{root}/{photo}", stems[photo], recipe)
        for photo in search.photos
    ]
    for task in tasks:
        old = ledger.entries.get(task.photo)
        entry = _if_same_photo(old, task, ledger.folder) if old else None
        if old is None or entry is None or _is_stale(old, task, corrections):
            plan.tasks.append(task)
            continue
        found = {name: ledger.identify(name) for name in entry.files}
        if all(found[name] in (stamp.fingerprint, "edited") for name, stamp in entry.files.items()):
            plan.finished.append(entry)
            plan.edited += [name for name in found if found[name] == "edited"]
        else:
            plan.tasks.append(task)

    # Another card's results stay, as long as the same model and settings made them.
    covered = tuple(
        os.path.normpath(f"{root}/{os.path.relpath(path, search.root)}") + os.sep
        for path in searched
    )
    by_stem = {comparable(task.stem): task for task in tasks}
    for entry in ledger.entries.values():
        if entry.photo in stems:
            continue
        is_covered = (os.path.normpath(entry.source) + os.sep).startswith(covered)
        if not is_covered and entry.stamp and comparable(entry.stem) in by_stem:
            raise _another_card(ledger.folder, by_stem[comparable(entry.stem)])
        if is_covered or entry.recipe != recipe or entry.status == "failed":
            plan.outdated.append(entry)
    return plan


def _is_stale(entry: Entry, task: Task, corrections: Mapping[str, Correction]) -> bool:
    """Whether the outputs of an unchanged photo are not what this run would make."""
    correction = corrections.get(entry.stamp.fingerprint) if entry.stamp else None
    wanted = task.recipe, task.stem, correction.fingerprint if correction else None
    # A LabelMe file holds the way to its photo.
    return (entry.recipe, entry.stem, entry.correction) != wanted or (
        entry.source != task.source and any(name.startswith(LABELME) for name in entry.files)
    )


def _path_from(folder: Path, target: Path) -> str:
    """Relative where it can be, so that it names no user and survives moving both."""
    target, folder = target.resolve(), folder.resolve()
    return Path(
        os.path.relpath(target, folder) if target.drive == folder.drive else target
    ).as_posix()


def _if_same_photo(entry: Entry, task: Task, folder: Path) -> Entry | None:
    """The entry, brought up to date, unless the photo has changed or has to be tried again."""
    if entry.stamp is None:
        return None
    try:
        status = os.stat(task.path)  # noqa: PTH116
        if entry.source == task.source and entry.stamp.is_fresh(status):
            return entry
        stamp = Stamp.of(status, Path(task.path).read_bytes())
        if stamp.fingerprint == entry.stamp.fingerprint:
            return replace(entry, source=task.source, stamp=stamp)
        time = read_capture(read_exif(Path(task.path))).time
    except (OSError, PhotoError):
        time = None
    # Cards are mounted at one path, and each has its DJI_0001.JPG. An edit keeps the photo's time.
    if entry.source != task.source or (time and entry.time and time != entry.time):
        raise _another_card(folder, task)
    return None


def _another_card(folder: Path, task: Task) -> OutputError:
    return OutputError(
        f"{folder} holds the results of another photo under the name of {task.photo}, probably "
        "from another card. Give a new or empty folder to -o."
    )
