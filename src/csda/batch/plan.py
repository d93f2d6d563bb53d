"""Work out what a run has to do for each photo of the folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from csda.batch.folder import OutputFolder
from csda.batch.kinds import JOINED, kinds_for
from csda.batch.masks import Correction, looks_like
from csda.batch.names import MASKS, kind_of
from csda.batch.row import Recipe, Row
from csda.batch.update import Task
from csda.inference.runs import Runs


@dataclass
class _Found:
    """The state of a photo's files.

    Attributes:
        row: With the stamps that its intact files have now.
        has_lost: Whether some are missing or damaged.
        edit: What somebody has made of its mask, since the record last saw it.
    """

    row: Row
    intact: set[str] = field(default_factory=set)
    has_lost: bool = False
    edit: Runs | None = None


@dataclass
class Plan:
    """The work of one run.

    Attributes:
        recipe: The run's own.
        imported: What `--corrections` holds, by the fingerprint of each photo's file.
        drops_corrections: Whether the run's photos lose those that they have in the folder.
        to_segment: The run's photos that are not up to date.
        to_update: The folder's other photos that need work, for which the model does not run.
        finished: The run's photos that need no work.
        edited: Outputs that somebody has changed.
    """

    folder: OutputFolder
    recipe: Recipe
    imported: Mapping[str, Correction]
    drops_corrections: bool = False
    to_segment: list[Task] = field(default_factory=list)
    to_update: list[Task] = field(default_factory=list)
    finished: list[Row] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)

    def add_photos(self, rows: Sequence[Row]) -> None:
        """Plan for the run's photos, and for all others in the folder."""
        given = {row.photo for row in rows}
        with self.folder.reading() as recorded:
            for row in rows:
                self._add_given(row, recorded.get(row.photo))
            for row in recorded.values():
                if row.has_mask and row.photo not in given:
                    self._add_other(row)

    def _add_given(self, row: Row, recorded: Row | None) -> None:
        if recorded is None or not row.has_mask:
            self.to_segment.append(self.folder.task_for(replace(row, recipe=self.recipe)))
            return
        found = self._examine(row, list(row.files))
        task, row = self._with_new_correction(found, self.drops_corrections), found.row
        is_whole = row.is_complete and not row.lacks_copy and not found.has_lost
        if task or row.recipe != self.recipe or not is_whole:
            task = task or self.folder.task_for(row, found.intact)
            self.to_segment.append(replace(task, row=replace(task.row, recipe=self.recipe)))
        else:
            self.finished.append(row)

    def _add_other(self, row: Row) -> None:
        """Its photo may be gone, so only what follows from its mask is looked at."""
        from_mask = {MASKS, *(name for name, k in kinds_for(row).items() if k.needs == "mask")}
        found = self._examine(row, [name for name in row.files if kind_of(name) in from_mask])
        task, row = self._with_new_correction(found, drop=False), found.row
        # An export of the whole folder covers the earlier cards too.
        joining = [k for k in JOINED if k in self.recipe.save and k not in row.recipe.save]
        imported = self.imported.get(row.fingerprint)
        can_copy = row.lacks_copy and (imported or self.folder.photo_file(row.photo))
        if not (task or found.has_lost or joining or can_copy):
            return
        task = task or self.folder.task_for(row, found.intact)
        mask = self.folder.model_mask(row.photo)
        if mask or task.correction:
            recipe = row.recipe._replace(save=tuple(sorted([*row.recipe.save, *joining])))
            paths = (*task.paths, str(imported.photo)) if imported else task.paths
            row = replace(task.row, recipe=recipe)
            self.to_update.append(replace(task, row=row, mask=mask, paths=paths))

    def _examine(self, row: Row, names: Sequence[str]) -> _Found:
        found = _Found(row)
        for name in names:
            state, stamp = self.folder.examine(row, name)
            if state == "edited" and name == row.mask and (saved := self.folder.saved_mask(row)):
                # From now on the file is what the record stands by, changed or only saved again.
                state = "intact"
                found.edit = None if self.folder.is_on_record(row, saved) else saved
                if found.edit or not looks_like(self.folder.path / name, saved):
                    found.row = replace(found.row, is_edited=True)
            if state == "intact" and stamp:
                found.intact.add(name)
                if stamp != row.files[name]:
                    found.row = replace(found.row, files=found.row.files | {name: stamp})
            elif state == "edited":
                self.edited.add(name)
            else:
                found.has_lost = True
        if found.row.is_edited and row.mask in found.intact:
            self.edited.add(row.mask)
        return found

    def _with_new_correction(self, found: _Found, drop: bool) -> Task | None:
        """A task if the photo's correction changes. The newest wins, and an edit is the newest."""
        row, imported = found.row, self.imported.get(found.row.fingerprint)
        label = imported.fingerprint if imported else None
        if drop:
            if not row.is_edited and label == row.correction == row.imported:
                return None
        elif found.edit:
            task = self.folder.task_for(replace(row, imported=label or row.imported), found.intact)
            return replace(task, correction=Correction(found.edit))
        elif label in (None, row.imported):
            return None
        is_persons_work = bool(row.correction) or row.mask in self.edited
        self.edited.discard(row.mask)
        task = self.folder.task_for(replace(row, is_edited=False, imported=label), found.intact)
        return replace(task, correction=imported, keeps_earlier=is_persons_work)
