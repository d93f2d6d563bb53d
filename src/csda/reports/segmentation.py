"""The report of `segment`."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from csda.reports.pages import render
from csda.reports.preview import Preview
from csda.reports.queue import SPECK


class Shown(NamedTuple):
    """A photo that has a mask.

    Attributes:
        confidence: None where the mask is a correction.
        picture: The path of its preview, from the report's folder.
        faults: Why it should be flown again. None where its quality was not judged.
    """

    photo: str
    confidence: float | None
    needs_review: bool
    blade_fraction: float
    picture: str
    preview: Preview
    faults: Sequence[str] | None = None

    @property
    def group(self) -> str:
        if self.confidence is None:
            return "corrected"
        if self.needs_review:
            return "to review"
        return "no blade" if self.blade_fraction < SPECK else "confident"


def to_fly_again(photos: Sequence[Shown]) -> dict[str, dict[str, list[str]]]:
    """The file names of the photos with faults, by folder and then by cause."""
    folders: dict[str, dict[str, list[str]]] = {}
    for photo in photos:
        if photo.faults:
            folder, _, name = photo.photo.rpartition("/")
            folders.setdefault(folder or ".", {}).setdefault(", ".join(photo.faults), []).append(
                name
            )
    return folders


def segmentation_report(
    photos: Sequence[Shown], failed: Mapping[str, str], skipped: Mapping[str, str] | None = None
) -> str:
    """The photos go in as data. The page's script draws only those that are scrolled to.

    Args:
        skipped: "image" or "video", by the name of each file that was not read.
    """
    groups = {photo.photo: photo.group for photo in photos} | dict.fromkeys(failed, "failed")
    folders: dict[str, Counter[str]] = defaultdict(Counter)
    for name, group in groups.items():
        folders[name.rpartition("/")[0] or "."][group] += 1
    rows = [
        (
            photo.photo,
            groups[photo.photo],
            photo.confidence and round(photo.confidence, 4),
            round(photo.blade_fraction, 4),
            quote(os.fsencode(photo.picture)),
            *photo.preview,
            ", ".join(photo.faults or ()),
        )
        for photo in photos
    ]
    return render(
        "segmentation.html",
        total=Counter(groups.values()),
        folders=sorted(folders.items()),
        failed=sorted(failed.items()),
        judged=sum(photo.faults is not None for photo in photos),
        faulty=sum(bool(photo.faults) for photo in photos),
        fly_again=to_fly_again(photos),
        skipped=skipped or {},
        rows=rows,
    )
