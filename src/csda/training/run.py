"""From stored photos to the contents of a model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch

from csda.model.folder import Adaptation
from csda.model.methods import METHODS
from csda.model.settings import Settings
from csda.progress import Progress
from csda.training.adaptation import measure_adaptation
from csda.training.calibration import tune_threshold, validation_iou
from csda.training.export import export_onnx
from csda.training.fit import fit
from csda.training.loop import TrainingJob
from csda.training.networks import build_model, copy_weights, load_weights
from csda.training.samples import TrainingSamples, ValidationSamples
from csda.training.store import StoredPhoto, void_small_pieces


@dataclass(frozen=True)
class Trained:
    """The best epoch of a run, as files and figures. `colorspaces` are those of `Checkpoint`."""

    weights: bytes
    onnx: bytes
    threshold: float
    best_epoch: int
    validation_iou: float
    adaptation: Adaptation | None
    history: list[dict[str, float]]
    colorspaces: list[np.ndarray]


def run_training(
    settings: Settings,
    train: Sequence[StoredPhoto],
    val: Sequence[StoredPhoto],
    *,
    start: Path | None,
    renders: Sequence[Path],
    checkpoint_path: Path,
    progress: Progress,
) -> Trained:
    """Train from the model folder `start`, or afresh, continuing from any checkpoint."""
    model = build_model(settings, download=start is None and not checkpoint_path.exists())
    if start is not None:
        load_weights(model, start)
    void_small_pieces(train, settings.void_small_pieces)
    validation = ValidationSamples(val, settings)
    training = TrainingSamples(train, settings, renders)
    first_weights = safetensors.torch.save(copy_weights(model))
    job = TrainingJob(settings, first_weights, training, validation, checkpoint_path)
    checkpoint = fit(job, progress)
    model.load_state_dict(checkpoint.best_weights)
    is_tuned = not METHODS[settings.method].segmentation_net
    threshold = tune_threshold(model, validation) if is_tuned else 0.5
    return Trained(
        weights=safetensors.torch.save(checkpoint.best_weights),
        onnx=export_onnx(model, validation[0].photos),
        threshold=threshold,
        best_epoch=int(checkpoint.best["epoch"]) if checkpoint.history else 0,
        validation_iou=validation_iou(model, validation, threshold),
        adaptation=measure_adaptation(start, model, threshold, settings, val) if start else None,
        history=checkpoint.history,
        colorspaces=[y.numpy() for y in checkpoint.colorspaces],
    )
