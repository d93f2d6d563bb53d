"""Train the second network on the first one's samples and loss, and continue a stopped run."""

import logging
import math
import time
from pathlib import Path

import torch
from timm.utils.model_ema import ModelEmaV3
from torch import nn
from torch.utils.data import DataLoader

from csda.model.settings import Settings
from csda.nn import StackedModel
from csda.training.checkpoint import Checkpoint
from csda.training.hardware import loader_workers, precision, speed_up_on_cpu, usable_gpus
from csda.training.networks import Weights, copy_weights
from csda.training.objective import total_loss
from csda.training.optimiser import build_optimiser
from csda.training.samples import Batch, SampleKey, TrainingSamples
from csda.training.schedule import cosine

from .network import second_network

log = logging.getLogger("csda.recipes")

_FROZEN_BLOCKS = 6
"""Of the transformer's twelve."""
_LAYER_DECAY = 0.8
"""Each block learns this much slower than the one after it."""


def train_second(samples: TrainingSamples, checkpoint_path: Path) -> Weights:
    """The running average of the weights at the end."""
    settings, checkpoint = samples.settings, Checkpoint.load(checkpoint_path)
    device = torch.device("cuda" if usable_gpus() else "cpu")
    is_reduced = precision(device.type == "cuda") == "bf16-mixed"
    model = second_network(settings, pretrained=not checkpoint.history)
    model.to(device, memory_format=torch.channels_last)
    average = ModelEmaV3(model, 1 - 1 / settings.average_steps)
    optimiser = _optimiser(model, settings)
    if checkpoint.history:
        model.load_state_dict(checkpoint.weights)
        average.module.load_state_dict(checkpoint.average)
        optimiser.load_state_dict(checkpoint.optimiser)
    if device.type == "cpu":
        speed_up_on_cpu(model)
    clock_zero, steps = time.monotonic() - 60 * checkpoint.minutes, settings.steps_per_epoch
    for epoch in range(len(checkpoint.history), settings.epochs):
        keys = [SampleKey(epoch, n, settings.size) for n in range(steps * settings.batch_size)]
        workers, total = loader_workers(device, 1), 0.0
        loader = DataLoader(samples, settings.batch_size, sampler=keys, num_workers=workers)
        for step, loaded in enumerate(loader):
            for group in optimiser.param_groups:
                group["lr"] = group["initial_lr"] * cosine((epoch + step / steps) / settings.epochs)
            batch = Batch(*(part.to(device) for part in loaded))
            with torch.autocast(device.type, torch.bfloat16, is_reduced):
                prediction = model(batch.photos.contiguous(memory_format=torch.channels_last))
            loss = total_loss(prediction, batch, settings)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), settings.max_gradient_norm)
            optimiser.step()
            average.update(model)
            total += loss.item()
        if not math.isfinite(total):
            raise RuntimeError("The loss is no longer finite.")
        checkpoint.history.append({"minutes": (time.monotonic() - clock_zero) / 60})
        checkpoint.weights, checkpoint.average = map(copy_weights, (model, average.module))
        checkpoint.optimiser = optimiser.state_dict()
        checkpoint.save(checkpoint_path)
        log.info("Epoch %d, %.1f min: loss %.3f", epoch + 1, checkpoint.minutes, total / steps)
    return checkpoint.average


def _optimiser(model: StackedModel, settings: Settings) -> torch.optim.Optimizer:
    """That of the settings for the convolutions, and AdamW for the transformer's later blocks."""
    encoder = model.colorspace_net.encoder.requires_grad_(False).eval()
    optimiser = build_optimiser(model, settings)
    for group in optimiser.param_groups:
        group["params"] = [weight for weight in group["params"] if weight.requires_grad]
    for depth, block in enumerate(reversed(encoder.blocks[_FROZEN_BLOCKS:])):
        rate = settings.encoder_learning_rate * _LAYER_DECAY**depth
        weights = list(block.requires_grad_().train().parameters())
        optimiser.add_param_group({"params": weights, "initial_lr": rate, "muon": False})
    return optimiser
