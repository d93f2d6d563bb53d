"""A labelled photo, whatever layout it came from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from csda.labels.classes import BACKGROUND, BLADE, VOID, LabelClass

__all__ = ["BACKGROUND", "BLADE", "SPLITS", "VOID", "Dataset", "Example", "Split"]

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")


@dataclass(frozen=True)
class Example:
    """A photo and its label.

    Attributes:
        name: The photo's path below the photo root, with forward slashes.
        split: None until the data names one or one is assigned.
        read_label: Gives uint8 BACKGROUND, BLADE and VOID at the upright photo's size.
    """

    photo: Path
    name: str
    site: str
    split: Split | None
    read_label: Callable[[], np.ndarray]


@dataclass(frozen=True)
class Dataset:
    """One DATA, as it was read.

    Attributes:
        layout: Its layout, in words.
        encoding: How its labels mark the blade, in words.
        problems: What must be put right. The photos concerned are not among the examples.
        rotated: Names of the photos that EXIF turns or mirrors.
        left_out: A sentence for each group of labels that is there but is not read.
        damage: The classes of shapes that count as blade because they lie within blades.
    """

    examples: tuple[Example, ...]
    photo_root: Path
    layout: str = ""
    encoding: str = ""
    problems: tuple[str, ...] = ()
    rotated: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    damage: frozenset[LabelClass] = frozenset()
