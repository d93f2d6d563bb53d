"""Work out what a run has to do for each photo of the folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from csda.batch.folder import OutputFolder
from csda.batch.kinds import JOINED, kinds_for
from csda.batch.masks import Correction
from csda.batch.names import MASKS, kind_of
from csda.batch.row import Recipe, Row
from csda.batch.update import Task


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
    edited: list[str] = field(default_factory=list)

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
        row, intact, lost = self._examine(row, list(row.files))
        task = self._with_new_correction(row, intact, self.drops_corrections)
        # A LabelMe file holds the way to its photo.
        has_moved = row.source != recorded.source and "labelme" in row.recipe.save
        if task or lost or has_moved or row.recipe != self.recipe or not row.is_complete:
            task = task or self.folder.task_for(row, intact)
            self.to_segment.append(replace(task, row=replace(task.row, recipe=self.recipe)))
        else:
            self.finished.append(row)

    def _add_other(self, row: Row) -> None:
        """Its photo may be gone, so only what follows from its mask is looked at."""
        from_mask = {MASKS, *(name for name, k in kinds_for(row).items() if k.needs == "mask")}
        row, intact, lost = self._examine(row, [n for n in row.files if kind_of(n) in from_mask])
        task = self._with_new_correction(row, intact, drop=False)
        # An export of the whole folder covers the earlier cards too.
        joining = [k for k in JOINED if k in self.recipe.save and k not in row.recipe.save]
        if task or lost or joining:
            task = task or self.folder.task_for(row, intact)
            recipe = row.recipe._replace(save=tuple(sorted([*row.recipe.save, *joining])))
            mask = self.folder.model_mask(row.photo)
            paths = task.paths
            if (imported := self.imported.get(row.fingerprint)) and imported.photo:
                paths = (*paths, str(imported.photo))
            if mask or task.correction:
                row = replace(task.row, recipe=recipe)
                self.to_update.append(replace(task, row=row, mask=mask, paths=paths))

    def _examine(self, row: Row, names: Sequence[str]) -> tuple[Row, set[str], bool]:
        """The row with fresh stamps, its files that are intact, and whether any are lost."""
        intact, lost = set(), False
        for name in names:
            state, found = self.folder.examine(row, name)
            if state == "intact" and found:
                intact.add(name)
                if found != row.files[name]:
                    row = replace(row, files=row.files | {name: found})
            elif state == "edited":
                self.edited.append(name)
            else:
                lost = True
        if row.is_edited and row.mask in intact:
            self.edited.append(row.mask)
        return row, intact, lost

    def _with_new_correction(self, row: Row, intact: set[str], drop: bool) -> Task | None:
        """A task if the photo's correction changes. The newest wins, and an edit is the newest."""
        edit = None if row.mask in intact else self.folder.edit_of(row)
        imported = self.imported.get(row.fingerprint)
        label = imported.fingerprint if imported else None
        if edit and not drop:
            stamp = self.folder.examine(row, row.mask)[1]
            assert stamp
            files = row.files | {row.mask: stamp}
            row = replace(row, files=files, is_edited=True, imported=label or row.imported)
            task = self.folder.task_for(row, {*intact, row.mask})
            return replace(task, correction=Correction(edit))
        if drop:
            if not edit and label == row.correction == row.imported:
                return None
        elif label in (None, row.imported):
            return None
        if row.mask in self.edited:
            self.edited.remove(row.mask)
        task = self.folder.task_for(replace(row, is_edited=False, imported=label), intact)
        is_persons = bool(row.correction) or row.mask not in intact
        return replace(task, correction=imported, keeps_earlier=is_persons)
