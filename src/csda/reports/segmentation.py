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
    """

    photo: str
    confidence: float | None
    needs_review: bool
    blade_fraction: float
    picture: str
    preview: Preview

    @property
    def group(self) -> str:
        if self.confidence is None:
            return "corrected"
        if self.needs_review:
            return "to review"
        return "no blade" if self.blade_fraction < SPECK else "confident"


def segmentation_report(photos: Sequence[Shown], failed: Mapping[str, str]) -> str:
    """The photos go in as data. The page's script draws only those that are scrolled to."""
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
        )
        for photo in photos
    ]
    return render(
        "segmentation.html",
        total=Counter(groups.values()),
        folders=sorted(folders.items()),
        failed=sorted(failed.items()),
        rows=rows,
    )
