"""The photos of an output folder, as its report and the review app list them."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from csda.batch.preview import Preview
from csda.inference.colorspace_pictures import picture_labels
from csda.inference.confidence import SPECK
from csda.reports.pages import in_natural_order


class Shown(NamedTuple):
    """A photo that has a mask.

    Attributes:
        key: Stands for this name with this content.
        confidence: None where the mask is a correction.
        is_doubtful: Whether the model's mask needed review, even if it has been corrected since.
        picture: The path of its preview, from the page.
        faults: Why it should be flown again. None where its quality was not judged.
    """

    photo: str
    key: str
    confidence: float | None
    is_doubtful: bool
    blade_fraction: float
    picture: str
    preview: Preview
    faults: Sequence[str] | None = None

    @property
    def group(self) -> str:
        if self.confidence is None:
            return "corrected"
        if self.is_doubtful:
            return "to review"
        return "no blade" if self.blade_fraction < SPECK else "confident"

    def as_row(self) -> tuple[object, ...]:
        """What `readPhoto` in photos.js takes."""
        return (
            *(self.photo, self.key, self.group, int(self.is_doubtful)),
            self.confidence and round(self.confidence, 4),
            round(self.blade_fraction, 4),
            quote(os.fsencode(self.picture)),
            ", ".join(self.faults or ()),
            *self.preview,
        )


class FlyAgain(NamedTuple):
    """`folders` holds the file names of the photos with faults, by folder and then by cause."""

    judged: int
    faulty: int
    folders: dict[str, dict[str, list[str]]]


def listing(photos: Sequence[Shown]) -> dict[str, object]:
    """The data of photos.js."""
    by_name = {photo.photo: photo for photo in photos}
    return {
        "rows": [by_name[name].as_row() for name in in_natural_order(by_name)],
        "labels": {
            count: picture_labels(count) for count in {p.preview.channels for p in photos} - {0}
        },
    }


def folder_of(photo: str) -> str:
    return photo.rpartition("/")[0] or "."


def folders_of(photos: Sequence[Shown]) -> list[str]:
    return in_natural_order({folder_of(photo.photo) for photo in photos})


def to_fly_again(photos: Sequence[Shown]) -> FlyAgain:
    causes = {photo.photo: ", ".join(photo.faults) for photo in photos if photo.faults}
    folders: dict[str, dict[str, list[str]]] = {}
    for photo in in_natural_order(causes):
        names = folders.setdefault(folder_of(photo), {}).setdefault(causes[photo], [])
        names.append(photo.rpartition("/")[2])
    return FlyAgain(sum(photo.faults is not None for photo in photos), len(causes), folders)
