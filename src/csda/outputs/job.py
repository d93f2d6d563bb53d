"""All the work on one photo, as the one function that a runner maps."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from csda.batch import pictures
from csda.batch.png import mask_png
from csda.choices import Device, Edges, SaveKind
from csda.files import fingerprint
from csda.inference.result import Result
from csda.inference.segmenter import Segmenter
from csda.model.folder import CONFIG, ONNX, locate, read_model_file
from csda.outputs.correction import Correction
from csda.outputs.folder import Staged, stage
from csda.outputs.ledger import Entry, Stamp
from csda.outputs.names import mask_name, preview_name
from csda.outputs.plan import Task
from csda.photos.capture import Capture, read_capture
from csda.photos.decode import Photo, UnreadablePhotoError
from csda.reports.preview import make_preview

EXPORTS = frozenset({"coco", "labelme", "cvat", "yolo"})
"""The kinds whose code is imported only when asked for, since start-up time counts."""


class Outcome(NamedTuple):
    entry: Entry
    staged: Staged
    capture: Capture


@dataclass(frozen=True)
class Job:
    """The settings of a run. Called with a task, it stages that photo's outputs.

    Attributes:
        model: None for the bundled one.
        corrections: By the fingerprint of their photo's file.
    """

    out: Path
    model: Path | None
    device: Device
    edges: Edges
    save: frozenset[SaveKind] = frozenset()
    margin: int | None = None
    corrections: Mapping[str, Correction] = field(default_factory=dict)

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.model, device=self.device, edges=self.edges, threads=1)

    def recipe(self) -> str:
        """A fingerprint of all that the outputs depend on, besides a photo and its correction."""
        model = [fingerprint(read_model_file(locate(self.model), name)) for name in (CONFIG, ONNX)]
        return fingerprint(json.dumps([model, self.edges, sorted(self.save), self.margin]).encode())

    def __call__(self, task: Task) -> Outcome:
        entry = Entry(task.photo, task.source, task.stem, task.recipe, "failed")
        try:
            # Before the read, so that a photo which is still being copied is read again next time.
            status = Path(task.path).stat()
            photo = Photo(task.path)
            stamp = Stamp.of(status, photo.content)
            result = self.segmenter.segment(photo)
            if correction := self.corrections.get(stamp.fingerprint):
                result = replace(result, runs=correction.runs)
            preview, picture = make_preview(result)
            mask = mask_png(result.runs)
            files = {mask_name(task.stem): mask, preview_name(task.stem): picture}
            files |= self._saved(task, result, mask if correction else None)
        except (UnreadablePhotoError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.cause
            return Outcome(replace(entry, error=cause), Staged({}, {}), Capture())
        staged, capture = stage(self.out, files), read_capture(photo.exif)
        entry = replace(
            entry,
            status="corrected" if correction else "ok",
            stamp=stamp,
            time=capture.time,
            width=photo.size[0],
            height=photo.size[1],
            blade_fraction=result.blade_fraction,
            confidence=None if correction else result.confidence,
            correction=correction.fingerprint if correction else None,
            preview=preview,
            files=staged.stamps,
        )
        return Outcome(entry, staged, capture)

    def _saved(self, task: Task, result: Result, certain: bytes | None) -> dict[str, bytes]:
        """What `--save` adds. `certain` is a corrected mask's PNG, and so its probability too."""
        files = {}
        if "overlay" in self.save:
            files[f"overlay/{task.stem}.jpg"] = pictures.overlay_jpeg(result)
        if "cutout" in self.save:
            files[f"cutout/{task.stem}.jpg"] = pictures.cutout_jpeg(result, self.margin)
        if "probability" in self.save:
            files[f"probability/{task.stem}.png"] = certain or pictures.probability_png(result)
        if "colorspace" in self.save:
            files[f"colorspace/{task.stem}.png"] = pictures.colorspace_png(result)
        if self.save & EXPORTS:
            from csda.outputs.exports import photo_exports

            files |= photo_exports(self.save, result.mask, task)
        return files
