"""A labelled photo, whatever layout it came from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

Split = Literal["train", "val", "test"]

BACKGROUND, BLADE, VOID = 0, 1, 255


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
