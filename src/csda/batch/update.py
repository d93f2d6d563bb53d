"""The one operation that brings a photo's files up to date. It may run on any thread or machine."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from csda.batch.columns import with_quality
from csda.batch.kinds import Files, Segmented, kinds_for
from csda.batch.masks import Correction, pack
from csda.batch.moves import Staged, stage
from csda.batch.names import COPIES, PREVIEWS, kind_of, preview_name
from csda.batch.png import mask_png
from csda.batch.preview import make_preview, with_outline
from csda.batch.record import CORRECTION, MODEL_MASK
from csda.batch.row import Row
from csda.batch.stamps import Stamp, photo_time
from csda.files import fingerprint
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.photos.decode import Photo
from csda.photos.image_file import UnreadablePhotoError


@dataclass(frozen=True)
class Task:
    """One photo, and what its files should show.

    Attributes:
        row: As the record has it, but with the recipe and the source that are wanted.
        paths: Where the photo's file may be, its source first.
        mask: The model's mask, where the record has it.
        correction: The one that it should have from now on.
        intact: Those of its files that are known to be as the row says.
        keeps_earlier: Whether the file in `masks/` goes to `earlier/` when it is replaced.
    """

    row: Row
    paths: tuple[str, ...]
    mask: Runs | None = None
    correction: Correction | None = None
    intact: frozenset[str] = frozenset()
    keeps_earlier: bool = False

    @property
    def photo(self) -> str:
        return self.row.photo


@dataclass(frozen=True)
class Outcome:
    """A photo's new row, whose new files wait in the staging folder.

    Attributes:
        before: The stamps of its files before the change.
        parts: What the record keeps beside the row. As `Record.put` takes them.
        aside: Files that go to `earlier/`, since they cannot be made again.
        error: Why the work failed. Any earlier result of the same photo stands.
    """

    row: Row
    before: dict[str, Stamp] = field(default_factory=dict)
    staged: dict[str, Staged] = field(default_factory=dict)
    parts: dict[str, bytes | None] | None = None
    aside: frozenset[str] = frozenset()
    error: str | None = None


def update_photo(out: Path, task: Task, fresh: Result | None = None) -> Outcome:
    """Stage every file of the photo that is not yet what the task asks for.

    Args:
        fresh: What the model has just made of the photo. Without it the mask is the record's, and
            an output that needs the model, or a photo that is gone, is left for a later run.
    """
    correction, before = task.correction, task.row.files
    runs = correction.runs if correction else task.mask
    assert runs is not None
    wanted = correction.fingerprint if correction else None
    is_changed = wanted != task.row.correction
    row = replace(
        task.row,
        correction=wanted,
        blade_fraction=runs.area / (task.row.width * task.row.height),
        is_edited=task.row.is_edited and task.row.mask in task.intact,
    )
    photo, is_at_source = None, False
    if fresh:
        photo, is_at_source = fresh.photo, True
    elif is_changed or row.lacks_copy:
        photo, is_at_source = find_photo(task)
    segmented = Segmented(row, runs, _result(row, runs, photo, fresh))

    files: Files = {} if row.is_edited else {row.mask: mask_png(runs)}
    carried: set[str] = set()
    lacking: set[str] = set()
    if fresh:
        preview, files[preview_name(row.stem)] = make_preview(segmented.result)
    else:
        assert row.preview
        preview, carried = with_outline(row.preview, runs), {PREVIEWS}
    if photo is None:
        carried.add(COPIES)
    elif correction or not is_at_source:
        files[row.copy] = photo.content
    for name, kind in kinds_for(row).items():
        if fresh or kind.needs == "mask" or (kind.needs == "photo" and photo):
            files |= kind.make(segmented)
        elif is_changed and kind.follows_mask:
            lacking.add(name)
        else:
            carried.add(name)

    parts: dict[str, bytes | None] = dict.fromkeys(carried)
    parts |= {name: files.pop(name) for name in list(files) if "/" not in name}
    for role, mask in ((MODEL_MASK, task.mask), (CORRECTION, correction and correction.runs)):
        if mask:
            parts[role] = pack(mask)
    staged = {
        name: stage(out, content, durably=kind_of(name) == COPIES)
        for name, content in files.items()
        if name not in task.intact or before[name].fingerprint != fingerprint(content)
    }
    stamps = {
        name: stamp
        for name, stamp in before.items()
        if name in files or name == row.mask or kind_of(name) in carried
    } | {name: file.stamp for name, file in staged.items()}
    aside = _made_from_photo(task.row) if is_changed and photo is None else set()
    if task.keeps_earlier and row.mask in staged:
        aside.add(row.mask)
    is_complete = bool(fresh) or (row.is_complete and not lacking)
    if segmented.found:
        quality = segmented.found.quality if row.recipe.quality else None
        row = replace(row, columns=with_quality(row.columns, quality))
    elif is_changed and row.recipe.quality:
        is_complete = False  # Until the photo is back, the verdict is that of the earlier mask.
    row = replace(row, preview=preview, files=stamps, is_complete=is_complete)
    return Outcome(row, before, staged, parts, frozenset(aside))


def read_photo(path: str) -> tuple[Photo, Stamp]:
    # Before the read, so that a photo which is still being copied is read again next time.
    status = os.stat(path)  # noqa: PTH116
    photo = Photo(path)
    return photo, Stamp(status.st_size, photo_time(status), fingerprint(photo.content))


def find_photo(task: Task) -> tuple[Photo | None, bool]:
    """The first file that has the photo's content, and whether that is its source."""
    for path in task.paths:
        with suppress(UnreadablePhotoError, OSError):
            photo, stamp = read_photo(path)
            if stamp.fingerprint == task.row.fingerprint:
                return photo, path == task.paths[0]
    return None, False


def _made_from_photo(row: Row) -> set[str]:
    """The files that another mask puts out of date, and that only the photo can give again."""
    kinds = {name for name, k in kinds_for(row).items() if k.follows_mask and k.needs != "mask"}
    return {name for name in row.files if kind_of(name) in kinds}


def _result(row: Row, runs: Runs, photo: Photo | None, fresh: Result | None) -> Result | None:
    """The mask with its photo. A correction leaves no doubt."""
    if fresh:
        return replace(fresh, runs=runs, confidence=1.0) if row.correction else fresh
    if photo is None:
        return None
    # The verdict is the row's, whatever the bar for it has since become.
    return Result(photo, runs, np.empty((0, 0)), None, 0.0 if row.needs_review else 1.0)
