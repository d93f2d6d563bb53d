"""Labelled data as corrections for `segment`."""

from pathlib import Path

from csda.datasets.example import BLADE, Example
from csda.datasets.load import load_dataset
from csda.errors import DataError
from csda.files import fingerprint
from csda.inference.runs import Runs
from csda.outputs.correction import Correction
from csda.progress import Progress
from csda.threads import map_in_threads


def read_corrections(
    data: Path, foreground: str | None, progress: Progress
) -> dict[str, Correction]:
    """By the fingerprint of the photo's file. Names would not do: each card has a DJI_0001.JPG."""
    dataset = load_dataset(data, foreground=foreground, unlabelled="skip", progress=progress)
    corrections: dict[str, Correction] = {}
    for photo, correction in map_in_threads(_read, dataset.examples):
        first = corrections.setdefault(photo, correction)
        if first.fingerprint != correction.fingerprint:
            raise DataError(
                f"In {data}, {first.name} and {correction.name} are the same photo with "
                "different labels. Remove one."
            )
    return corrections


def _read(example: Example) -> tuple[str, Correction]:
    runs = Runs.from_mask(example.read_label() == BLADE)
    return fingerprint(example.photo.read_bytes()), Correction(example.name, runs)
