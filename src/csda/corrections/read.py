"""Labelled data as corrections for `segment`."""

from pathlib import Path

from csda.batch.masks import Correction
from csda.choices import MaskEncoding
from csda.corrections.data import load_data
from csda.datasets.example import BLADE, Example
from csda.datasets.options import DataOptions
from csda.errors import DataError
from csda.files import fingerprint
from csda.inference.runs import Runs
from csda.progress import Progress
from csda.threads import map_in_threads


def read_corrections(
    data: Path, foreground: str | None, mask_encoding: MaskEncoding, progress: Progress
) -> dict[str, Correction]:
    """By the fingerprint of the photo's file. Names would not do: each card has a DJI_0001.JPG."""
    options = DataOptions(foreground, unlabelled="skip", mask_encoding=mask_encoding)
    dataset = load_data(data, options, progress)
    corrections: dict[str, Correction] = {}
    names: dict[str, str] = {}
    found = map_in_threads(_read, dataset.examples)
    for example, (photo, correction) in zip(dataset.examples, found, strict=True):
        first = names.setdefault(photo, example.name)
        if corrections.setdefault(photo, correction).fingerprint != correction.fingerprint:
            raise DataError(
                f"In {data}, {first} and {example.name} are the same photo with different labels. "
                "Remove one."
            )
    return corrections


def _read(example: Example) -> tuple[str, Correction]:
    runs = Runs.from_mask(example.read_label() == BLADE)
    return fingerprint(example.photo.read_bytes()), Correction(runs, example.photo)
