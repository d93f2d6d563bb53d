"""Train on a pool of samples, with the settings' schedule, and continue a stopped run."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from timm.utils.model_ema import ModelEmaV3
from torch import Tensor, nn

from csda.model.settings import Settings
from csda.training.checkpoint import Checkpoint
from csda.training.networks import Weights, copy_weights
from csda.training.samples import Batch, TrainingSamples
from csda.training.schedule import cosine

from .pool import SamplePool
from .replay import Replayed, make_replayable

log = logging.getLogger("csda.recipes")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def reduced() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, DEVICE.type == "cuda", cache_enabled=False)


def train(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    losses: Sequence[Callable[[Batch], Tensor]],
    samples: TrainingSamples,
    checkpoint_path: Path,
) -> Weights:
    """The running average of the weights at the end. The `losses` take turns."""
    settings, checkpoint = samples.settings, Checkpoint.load(checkpoint_path)
    if _done(settings, len(checkpoint.history), checkpoint.minutes) >= 1:
        return checkpoint.average
    average = ModelEmaV3(model, 1 - 1 / settings.average_steps)
    make_replayable(optimiser, DEVICE)
    if checkpoint.history:
        model.load_state_dict(checkpoint.weights)
        average.module.load_state_dict(checkpoint.average)
        optimiser.load_state_dict(checkpoint.optimiser)
        make_replayable(optimiser, DEVICE)
    pool = SamplePool(samples, len(checkpoint.history), DEVICE)

    def step(loss_of: Callable[[Batch], Tensor]) -> Tensor:
        optimiser.zero_grad()
        loss = loss_of(pool.draw(settings.batch_size))
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), settings.max_gradient_norm)
        optimiser.step()
        average.update(model)
        return loss.detach()

    steps = [Replayed(partial(step, loss_of)) for loss_of in losses]
    clock_zero, done = time.monotonic() - 60 * checkpoint.minutes, 0.0
    while done < 1:
        epoch, seen = len(checkpoint.history), []
        while len(seen) < settings.steps_per_epoch and done < 1:
            minutes = (time.monotonic() - clock_zero) / 60
            done = _done(settings, epoch + (len(seen) + 1) / settings.steps_per_epoch, minutes)
            for group in optimiser.param_groups:
                group["lr"].fill_(group["initial_lr"] * cosine(done))
            seen.append(steps[len(seen) % len(steps)]().item())
        pool.check()
        if not math.isfinite(sum(seen)):
            raise RuntimeError("The loss is no longer finite.")
        row = {"minutes": minutes, "steps": len(seen), "loss": sum(seen) / len(seen)}
        checkpoint.history.append(row)
        checkpoint.weights, checkpoint.average = map(copy_weights, (model, average.module))
        checkpoint.optimiser = optimiser.state_dict()
        checkpoint.save(checkpoint_path)
        log.info("Epoch %d: %s, from %d samples", epoch + 1, row, pool.made)
    pool.close()
    return checkpoint.average


def _done(settings: Settings, epochs: float, minutes: float) -> float:
    return max(epochs / settings.epochs, minutes / (settings.max_minutes or math.inf))
