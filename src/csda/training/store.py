"""Working copies of labelled photos. No epoch decodes an original, and memory stays flat."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from csda.datasets.example import Example
from csda.errors import DataError, PhotoError
from csda.files import fingerprint
from csda.model.folder import SeenPhoto
from csda.model.settings import Settings
from csda.photos.decode import Photo
from csda.progress import Progress
from csda.synthesis.planes import Planes
from csda.threads import map_in_threads

_WORKING_SIDES = 3
"""A working copy's long side, in network inputs: enough to zoom in without enlarging."""


@dataclass(frozen=True)
class StoredPhoto:
    """A working copy on disk. `label` is a fingerprint."""

    path: Path
    seen: SeenPhoto
    label: str
    has_blade: bool

    def load(self) -> Planes:
        with self.path.open("rb") as file:
            return Planes(np.load(file), np.load(file), np.load(file))

    def save(self, planes: Planes) -> None:
        with self.path.open("wb") as file:
            for plane in planes:
                np.save(file, plane)


def store_photos(
    examples: Sequence[Example], folder: Path, settings: Settings, progress: Progress
) -> dict[Path, StoredPhoto]:
    """Write a working copy of each example, or name every photo and label that cannot be read."""

    def store(index: int) -> StoredPhoto | str:
        example = examples[index]
        try:
            photo = Photo(example.photo)
            pixels = photo.fitted(_WORKING_SIDES * settings.size)
            planes = Planes.from_label(pixels, example.read_label())
        except (PhotoError, DataError) as error:
            return str(error)
        label = fingerprint(planes.blade.tobytes() + planes.void.tobytes())
        seen = SeenPhoto.of(photo)
        stored = StoredPhoto(folder / f"{index}.planes", seen, label, bool(planes.blade.any()))
        if example.split != "test":  # Those are read only to find their copies.
            stored.save(planes)
        return stored

    folder.mkdir(parents=True, exist_ok=True)
    photos, problems = {}, []
    for example, outcome in zip(examples, map_in_threads(store, range(len(examples))), strict=True):
        if isinstance(outcome, str):
            problems.append(outcome)
        else:
            photos[example.photo] = outcome
        progress("Reading photos", len(photos) + len(problems), len(examples))
    if problems:
        raise DataError("\n".join(problems))
    return photos


def void_small_pieces(photos: Sequence[StoredPhoto], share: float) -> None:
    """Pieces far smaller than the largest are mostly other turbines, which labels differ on."""
    for photo in photos if share else ():
        planes = photo.load()
        _, labels, stats, _ = cv2.connectedComponentsWithStats(planes.blade)
        pieces, areas = np.asarray(labels, np.intp), stats[:, cv2.CC_STAT_AREA]
        is_small = areas < share * areas[1:].max(initial=0)
        is_small[0] = False
        if is_small.any():
            small = cv2.dilate(is_small[pieces] * np.uint8(255), np.ones((5, 5), np.uint8))
            blade = cv2.subtract(planes.blade, small)
            photo.save(Planes(planes.pixels, blade, planes.void | small))
