"""Segment one photo and bring its files up to date, as the one function that a runner maps."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from csda.batch.columns import gimbal_columns
from csda.batch.masks import Correction
from csda.batch.row import Row
from csda.batch.stamps import stamp_photo
from csda.batch.update import Outcome, Task, read_photo, update_photo
from csda.choices import Device, Edges
from csda.inference.quality import JUDGED_SIDE
from csda.inference.segmenter import Segmenter
from csda.model.folder import model_fingerprint, model_name
from csda.photos.capture import read_capture
from csda.photos.image_file import UnreadablePhotoError


@dataclass(frozen=True)
class Job:
    """The model of a run. Called with a task, it stages that photo's outputs.

    Attributes:
        model: None for the bundled one.
        corrections: For photos that are new to the folder, by the fingerprint of their file.
    """

    out: Path
    model: Path | None
    device: Device
    edges: Edges
    corrections: dict[str, Correction] = field(default_factory=dict)

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.model, device=self.device, edges=self.edges, threads=1)

    def model_fingerprint(self) -> str:
        return model_fingerprint(self.model)

    def __call__(self, task: Task) -> Outcome:
        row, correction, path = task.row, task.correction, task.paths[0]
        try:
            photo, stamp = read_photo(path)
        except (UnreadablePhotoError, OSError) as error:
            return failure(task, error.strerror if isinstance(error, OSError) else error.cause)
        if row.has_mask and stamp.fingerprint != row.fingerprint:
            return failure(task, "it changed during the run")
        if not row.has_mask and (correction := self.corrections.get(stamp.fingerprint)):
            row = replace(row, imported=correction.fingerprint if correction.photo else None)
        try:
            # What the outputs need of the photo serves the network too, and saves a decode.
            if row.recipe.quality and self.edges == "fast":
                photo.load(JUDGED_SIDE)
            elif {"cutout", "tiles"} & {*row.recipe.save}:
                photo.load_blocks()
            result = self.segmenter.segment(photo)
            row = replace(
                row,
                stamp=stamp,
                capture=read_capture(photo.exif),
                model=model_name(self.model, row.recipe.model),
                error=None,
                width=photo.size[0],
                height=photo.size[1],
                confidence=result.confidence,
                is_doubtful=result.needs_review,
                columns=row.columns | gimbal_columns(photo.xmp),
            )
            found = replace(task, row=row, mask=result.runs, correction=correction)
            return update_photo(self.out, found, result)
        except UnreadablePhotoError as error:
            return failure(task, error.cause)


def failure(task: Task, cause: str | None) -> Outcome:
    row = Row(task.photo, task.row.source, task.row.stem, stamp=task.row.stamp, error=cause)
    with suppress(OSError):
        row = replace(row, stamp=stamp_photo(task.paths[0], row.stamp))
    return Outcome(row, error=cause or "it cannot be read")
