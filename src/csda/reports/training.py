"""The report of `train`."""

from collections.abc import Mapping, Sequence

import numpy as np

from csda.model.folder import ModelConfig
from csda.reports.pages import render


def training_report(
    config: ModelConfig, history: Sequence[Mapping[str, float]], colorspaces: Sequence[np.ndarray]
) -> str:
    """A page in one file. `colorspaces` holds 8-bit Y (d, h, w) of one scene after each epoch."""
    return render("training.html", config=config, history=history)
