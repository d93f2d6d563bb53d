"""Train the second network with the first one's samples, loss and loop."""

from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
import torch
from bundled_data import samples_of

from csda.model.folder import WEIGHTS
from csda.model.settings import Settings
from csda.nn import StackedModel
from csda.progress import silent
from csda.training.fit import fit
from csda.training.loop import TrainingJob
from csda.training.networks import copy_weights
from csda.training.optimiser import build_optimiser

from .network import second_network

_FROZEN_BLOCKS = 6
"""Of the transformer's twelve."""
_LAYER_DECAY = 0.8
"""Each block learns this much slower than the one after it."""


def train_second(data: Sequence[Path], renders: Path, settings: Settings, out: Path) -> None:
    """Keep the last epoch, since the validation photos are too easy to choose one by."""
    checkpoint = out / "checkpoint.pt"
    model = second_network(settings, pretrained=not checkpoint.exists())
    job = TrainingJob(
        settings,
        safetensors.torch.save(copy_weights(model)),
        *samples_of(data, renders, settings, out / "photos"),
        checkpoint,
        new_model=_partly_frozen,
        new_optimiser=_optimiser,
    )
    safetensors.torch.save_file(fit(job, silent).average, out / WEIGHTS)


def _partly_frozen(settings: Settings) -> StackedModel:
    model = second_network(settings)
    encoder = model.colorspace_net.encoder.requires_grad_(False).eval()
    encoder.blocks[_FROZEN_BLOCKS:].requires_grad_().train()
    return model


def _optimiser(model: StackedModel, settings: Settings) -> torch.optim.Optimizer:
    """That of the settings for the convolutions, and AdamW for the transformer's later blocks."""
    encoder = model.colorspace_net.encoder
    transformer, optimiser = set(encoder.parameters()), build_optimiser(model, settings)
    for group in optimiser.param_groups:
        group["params"] = [weight for weight in group["params"] if weight not in transformer]
    for depth, block in enumerate(reversed(encoder.blocks[_FROZEN_BLOCKS:])):
        rate = settings.encoder_learning_rate * _LAYER_DECAY**depth
        weights = list(block.parameters())
        optimiser.add_param_group({"params": weights, "initial_lr": rate, "muon": False})
    return optimiser
