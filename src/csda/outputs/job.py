"""All the work on one photo, as the one function that a runner maps."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from csda.files import fingerprint
from csda.inference.segmenter import Segmenter
from csda.model.choices import Device, Edges
from csda.model.folder import CONFIG, ONNX, read_model_file
from csda.outputs.folder import Staged, stage
from csda.outputs.ledger import Entry, Stamp
from csda.outputs.names import mask_name
from csda.outputs.plan import Task
from csda.outputs.png import mask_png
from csda.photos.capture import Capture, read_capture
from csda.photos.decode import Photo, UnreadablePhotoError


class Outcome(NamedTuple):
    entry: Entry
    staged: Staged
    capture: Capture


@dataclass(frozen=True)
class Job:
    """The settings of a run. Called with a task, it stages that photo's outputs."""

    out: Path
    model: Path
    device: Device
    edges: Edges

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.model, device=self.device, edges=self.edges, threads=1)

    def recipe(self) -> str:
        """A fingerprint of all that the outputs depend on, besides the photo."""
        model = [fingerprint(read_model_file(self.model, name)) for name in (CONFIG, ONNX)]
        return fingerprint(json.dumps([model, self.edges]).encode())

    def __call__(self, task: Task) -> Outcome:
        entry = Entry(task.photo, task.source, task.stem, task.recipe, "failed")
        try:
            # Before the read, so that a photo which is still being copied is read again next time.
            status = Path(task.path).stat()
            photo = Photo(task.path)
            result = self.segmenter.segment(photo)
        except (UnreadablePhotoError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.cause
            return Outcome(replace(entry, error=cause), Staged({}, {}), Capture())
        staged = stage(self.out, {mask_name(task.stem): mask_png(result.runs)})
        capture = read_capture(photo.exif)
        entry = replace(
            entry,
            status="ok",
            stamp=Stamp.of(status, photo.content),
            time=capture.time,
            width=photo.size[0],
            height=photo.size[1],
            blade_fraction=result.blade_fraction,
            confidence=result.confidence,
            files=staged.stamps,
        )
        return Outcome(entry, staged, capture)
