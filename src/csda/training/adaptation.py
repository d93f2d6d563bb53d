"""What training from another model gained on its held-out photos, and what it forgot."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import get_args

from csda.model.folder import Adaptation, read_config
from csda.model.settings import Settings
from csda.nn import StackedModel
from csda.synthesis.planes import Planes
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

    def before_and_after(views: Callable[[], Iterable[Planes]]) -> tuple[float, float]:
        before = validation_iou(first, FixedSamples(views(), config.settings), config.threshold)
        return before, validation_iou(model, FixedSamples(views(), settings), threshold)

    kinds = product(range(_SCENES_A_SUBJECT), get_args(Subject))
    scenes = [generated_view(seed, settings.size, subject) for seed, subject in kinds]
    return Adaptation(
        held_out=before_and_after(lambda: (photo.load() for photo in val)),
        generated=before_and_after(lambda: scenes),
    )
