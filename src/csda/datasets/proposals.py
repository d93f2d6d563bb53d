"""The model's outlines in a folder of `csda review`, which are not truth until a person says so.

The record lies beside the photos, so it goes wherever they are copied or zipped.
"""

import json
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from csda.files import fingerprint, write_atomic
from csda.labels.drawing import Drawing
from csda.labels.text import explained

RECORD = "csda-review.json"
ACCEPTED = "accepted"
"""The LabelMe flag, or the CVAT tag, that says an unchanged outline is right."""


@dataclass(frozen=True)
class Proposal:
    """A photo that was handed out.

    Attributes:
        photo: Its name in the results that it came from.
        fingerprint, signature: Of the photo, to know it and its near copies again.
        label: `label_fingerprint` of the model's outlines, as our readers fill them.
    """

    photo: str
    fingerprint: str
    signature: str
    label: str

    def is_untouched(self, drawing: Drawing | None, read_label: Callable[[], np.ndarray]) -> bool:
        is_accepted = drawing is not None and ACCEPTED in drawing.tags
        return not is_accepted and label_fingerprint(read_label()) == self.label


@dataclass(frozen=True)
class Record:
    """`proposals` are by the photo's file name in the folder."""

    format: Literal["labelme", "cvat"]
    proposals: dict[str, Proposal]


def label_fingerprint(label: np.ndarray) -> str:
    """Of pixels, not of the file, since tools rewrite a file that was only looked at."""
    return fingerprint(label.tobytes())


def find_proposals(photos: Collection[Path]) -> dict[Path, Proposal]:
    """By photo, for those that lie in a review folder."""
    records = {folder: read_record(folder) for folder in {photo.parent for photo in photos}}
    return {
        folder / name: proposal
        for folder, record in records.items()
        for name, proposal in (record.proposals.items() if record else ())
    }


def read_record(folder: Path) -> Record | None:
    if not (path := folder / RECORD).exists():
        return None
    with explained(path, "the record of csda review"):
        values = json.loads(path.read_bytes())
        proposals = {name: Proposal(**fields) for name, fields in values["proposals"].items()}
        return Record(values["format"], proposals)


def write_record(folder: Path, record: Record) -> None:
    write_atomic(folder / RECORD, json.dumps(asdict(record), indent=2))
