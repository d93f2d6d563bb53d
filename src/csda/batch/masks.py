"""Masks as the record keeps them, and corrections."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from csda.errors import DataError
from csda.files import fingerprint
from csda.inference.runs import Runs
from csda.photos.decode import Size, open_image


@dataclass(frozen=True)
class Correction:
    """A mask that a person drew or accepted, which takes the place of the model's.

    Attributes:
        photo: The photo's file in the labelled data that it came from, if it came from any.
    """

    runs: Runs
    photo: Path | None = None

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.runs.flips.astype(np.int64).tobytes())


def pack(runs: Runs) -> bytes:
    """A few kilobytes at 20 MP."""
    steps = np.diff(runs.flips, prepend=0)
    return zlib.compress(np.concatenate([runs.size, steps]).astype("<u4").tobytes(), 1)


def unpack(content: bytes) -> Runs:
    numbers = np.frombuffer(zlib.decompress(content), "<u4").astype(np.int64)
    return Runs((int(numbers[0]), int(numbers[1])), numbers[2:].cumsum())


def looks_like(path: Path, runs: Runs) -> bool:
    """Whether a mask file is the picture that we write: white on blade, and black elsewhere."""
    with open_image(path) as image:
        return np.array_equal(np.asarray(image.convert("L")), runs.to_mask() * np.uint8(255))


def read_mask(path: Path, size: Size) -> Runs:
    """A mask file, as any editor saved it, of a photo of that size."""
    from csda.labels.masks import read_prediction  # Start-up time counts.

    runs = Runs.from_mask(read_prediction(path))
    if runs.size != size:
        raise DataError(
            f"{path} is {runs.size[0]}x{runs.size[1]}, but its photo is {size[0]}x{size[1]}."
        )
    return runs
