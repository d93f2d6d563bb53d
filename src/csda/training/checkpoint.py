"""The state of a run after its last finished epoch."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from csda.files import write_atomic
from csda.training.networks import Weights


@dataclass
class Checkpoint:
    """Plain values and tensors only, so that loading one can run no code.

    Attributes:
        average: The running average of `weights`, which is what is validated and kept.
        history: The rows of `history.csv`, each with the `size` that it trained at.
        colorspaces: Y (d, h, w) of one generated scene after each epoch, 8-bit.
    """

    weights: Weights = field(default_factory=dict)
    average: Weights = field(default_factory=dict)
    optimiser: dict[str, Any] = field(default_factory=dict)
    best_weights: Weights = field(default_factory=dict)
    history: list[dict[str, float]] = field(default_factory=list)
    colorspaces: list[Tensor] = field(default_factory=list)

    @property
    def minutes(self) -> float:
        return self.history[-1]["minutes"] if self.history else 0.0

    @property
    def best(self) -> dict[str, float]:
        """The epoch to keep: of those at the largest size, the best, and of equals the last.

        An epoch counts with the lower of its validation IoU and that of the epoch before, so one
        lucky validation cannot win.
        """
        scores = [row["val_iou"] for row in self.history]
        ranks = [
            (row.get("size", 0), min(before, own), index)
            for index, (row, before, own) in enumerate(
                zip(self.history, [0, *scores], scores, strict=False)
            )
        ]
        return self.history[ranks.index(max(ranks))]

    def save(self, path: Path) -> None:
        content = io.BytesIO()
        torch.save(vars(self), content)
        write_atomic(path, content.getvalue())

    @classmethod
    def load(cls, path: Path) -> Checkpoint:
        """A run that has saved nothing starts empty."""
        return cls(**torch.load(path, "cpu", weights_only=True)) if path.exists() else cls()
