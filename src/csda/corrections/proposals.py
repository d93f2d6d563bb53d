"""The model's outlines that `csda review` hands out, each with a mark that says so.

The mark is part of the label, so it goes wherever that is moved. A list beside the photos repeats
it, for the formats that cannot carry one and for review folders of format 1.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from csda.choices import ReviewFormat
from csda.files import fingerprint, write_atomic
from csda.labels.drawing import Drawing
from csda.labels.text import explained

LIST = "csda-review.json"
MARK = "csda-review"
"""The LabelMe key, or the CVAT tag, whose text is a `Proposal`."""
ACCEPTED = "accepted"
"""The LabelMe flag, or the CVAT tag, that says an unchanged outline is right."""


@dataclass(frozen=True)
class Proposal:
    """A photo that was handed out.

    Attributes:
        photo: Its name in the results that it came from.
        fingerprint, signature: Of the photo, to know it and its near copies again.
        label: `label_fingerprint` of the model's outlines, as our readers fill them.
        round: The same for all photos that one command handed out.
    """

    photo: str
    fingerprint: str
    signature: str
    label: str
    round: int = 0

    def as_mark(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class HandedOut:
    """What a review folder holds. `proposals` are by the photo's file name in the folder."""

    format: ReviewFormat
    proposals: dict[str, Proposal]


def label_fingerprint(label: np.ndarray) -> str:
    """Of pixels, not of the file, since tools rewrite a file that was only looked at."""
    return fingerprint(label.tobytes())


def read_mark(drawing: Drawing | None) -> Proposal | None:
    if drawing is None or not drawing.notes.get(MARK):
        return None
    with explained(f"The label of {drawing.photo}", "one that csda review marked"):
        return Proposal(**json.loads(drawing.notes[MARK]))


def read_list(folder: Path) -> HandedOut | None:
    if not (path := folder / LIST).exists():
        return None
    with explained(path, "the list of csda review"):
        values = json.loads(path.read_bytes())
        proposals = {name: Proposal(**fields) for name, fields in values["proposals"].items()}
        return HandedOut(values["format"], proposals)


def write_list(folder: Path, handed_out: HandedOut) -> None:
    write_atomic(folder / LIST, json.dumps(asdict(handed_out), indent=2))
