"""A mask that a person corrected, which takes the place of the model's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from csda.files import fingerprint
from csda.inference.runs import Runs


@dataclass(frozen=True)
class Correction:
    """`name` is its photo's name in the data that it came from."""

    name: str
    runs: Runs

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.runs.flips.astype(np.int64).tobytes())
