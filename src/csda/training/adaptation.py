"""What training from another model gained on its held-out photos, and what it forgot."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import get_args

from csda.model.folder import Adaptation, read_config
from csda.model.settings import Settings
from csda.nn import StackedModel
from csda.synthesis.policy import Subject
from csda.training.calibration import validation_iou
from csda.training.networks import build_model, load_weights
from csda.training.samples import FixedSamples, generated_view
from csda.training.store import StoredPhoto

_SCENES_A_SUBJECT = 12


def measure_adaptation(
    start: Path,
    model: StackedModel,
    threshold: float,
    settings: Settings,
    val: Sequence[StoredPhoto],
) -> Adaptation:
    """`model` was trained from the folder `start`. Each is scored at its own size and threshold."""
    config = read_config(start)
    first = build_model(config.settings, download=False)
    load_weights(first, start)

    def score(network: StackedModel, threshold: float, settings: Settings) -> tuple[float, float]:
        scenes = product(range(_SCENES_A_SUBJECT), get_args(Subject))
        held_out, generated = (
            validation_iou(network, FixedSamples(views, settings), threshold)
            for views in (
                (photo.load() for photo in val),
                (generated_view(seed, settings.size, subject) for seed, subject in scenes),
            )
        )
        return held_out, generated

    before = score(first, config.threshold, config.settings)
    held_out, generated = zip(before, score(model, threshold, settings), strict=True)
    return Adaptation(held_out=held_out, generated=generated)
