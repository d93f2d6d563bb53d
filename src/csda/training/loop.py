"""The training loop, as each process runs it."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
import safetensors.torch
import torch
from lightning.fabric import Fabric
from timm.utils.model_ema import ModelEmaV3
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d
from torch.utils.data import DataLoader

from csda.errors import CollapseError, TrainingError
from csda.model.methods import METHODS
from csda.model.settings import Settings
from csda.nn import Prediction, StackedModel, class_statistics
from csda.photos.prepare import prepare
from csda.progress import Progress
from csda.synthesis.scenes.scene import sample_scene
from csda.training import schedule
from csda.training.calibration import tune_threshold, validation_iou
from csda.training.checkpoint import Checkpoint
from csda.training.hardware import loader_workers, speed_up_on_cpu
from csda.training.networks import copy_weights, trainable_model
from csda.training.objective import full_size_logits, labels_for, total_loss
from csda.training.optimiser import build_optimiser
from csda.training.samples import Batch, SampleKey, TrainingSamples, ValidationSamples

log = logging.getLogger(__name__)

_EARLY_SHARE = 0.7
"""The share of a run that trains at `early_size`."""
_COLLAPSED = 1e-4
"""When both B and W are nearer zero than this, Y is one flat colour."""


@dataclass(frozen=True)
class TrainingJob:
    """All that a process needs to train.

    It holds no tensor, since spawned processes would share its memory, each through an open file.

    Attributes:
        first_weights: The content of a safetensors file. A checkpoint goes before it.
    """

    settings: Settings
    first_weights: bytes
    training: TrainingSamples
    validation: ValidationSamples
    checkpoint_path: Path
    new_model: Callable[[Settings], StackedModel] = trainable_model
    new_optimiser: Callable[[StackedModel, Settings], torch.optim.Optimizer] = build_optimiser


class TrainingLoop:
    """Trains from the checkpoint on, and saves the checkpoint after each epoch."""

    def __init__(self, fabric: Fabric, job: TrainingJob, progress: Progress) -> None:
        self.fabric, self.job, self.settings, self.progress = fabric, job, job.settings, progress
        self.checkpoint = Checkpoint.load(job.checkpoint_path)
        self.model = self._restored_model()
        # Batch statistics are averaged too. Early on the average is short, so that it keeps up.
        decay = 1 - 1 / self.settings.average_steps
        self.ema = ModelEmaV3(self.model, decay, use_warmup=True, warmup_gamma=10, warmup_power=1)
        self.average = cast(StackedModel, self.ema.module)
        self.optimiser = job.new_optimiser(self.model, self.settings)
        if self.checkpoint.history:
            self.average.load_state_dict(self.checkpoint.average)
            self.optimiser.load_state_dict(self.checkpoint.optimiser)
        if fabric.device.type == "cpu":
            speed_up_on_cpu(self.model)
        self.shared_model = fabric.setup_module(self.model)
        # One loader for the whole run, so that its workers start once. Each epoch refills the keys.
        self._keys: list[SampleKey] = []
        workers = loader_workers(fabric.device, fabric.world_size)
        self._loader = DataLoader(
            job.training,
            self.settings.batch_size,
            sampler=self._keys,
            num_workers=workers,
            persistent_workers=workers > 0,
            pin_memory=fabric.device.type == "cuda",
            generator=torch.Generator(),
        )
        self._measures: dict[str, list[float]] = defaultdict(list)
        self._clock_zero = time.monotonic() - 60 * self.checkpoint.minutes

    def run(self) -> None:
        try:
            while self._done(0) < 1:
                self._train_epoch()
                self._validate()
                self._finish_epoch()
        except torch.OutOfMemoryError:
            raise TrainingError(
                "The GPU ran out of memory. Close other programs that use it, or set a lower "
                "batch_size or size in a --config file."
            ) from None

    @property
    def epoch(self) -> int:
        """Finished epochs, those of earlier attempts included."""
        return len(self.checkpoint.history)

    @property
    def minutes(self) -> float:
        return (time.monotonic() - self._clock_zero) / 60

    def _done(self, step: int) -> float:
        """The share of the run that is done, by the first process's clock."""
        share = (self.epoch + step / self.settings.steps_per_epoch) / self.settings.epochs
        if self.settings.max_minutes is None or share == 0:
            return share
        return max(share, self.fabric.broadcast(self.minutes) / self.settings.max_minutes)

    def _restored_model(self) -> StackedModel:
        model = self.job.new_model(self.settings)
        weights = self.checkpoint.weights or safetensors.torch.load(self.job.first_weights)
        model.load_state_dict(weights)
        return model.to(self.fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]

    def _train_epoch(self) -> None:
        settings, size, processes = self.settings, self.settings.size, self.fabric.world_size
        if settings.early_size and self._done(1) < _EARLY_SHARE:
            size = min(size, settings.early_size)
        numbers = range(settings.steps_per_epoch * settings.batch_size * processes)
        ours = numbers[self.fabric.global_rank :: processes]
        self._keys[:] = [SampleKey(self.epoch, number, size) for number in ours]
        # An encoder may hold dropout, which a resumed run must repeat.
        torch.manual_seed(settings.seed * 100_003 + self.epoch)
        done, steps = self._done(0), settings.epochs * settings.steps_per_epoch
        for step, batch in enumerate(self._loader):
            self._step(self.fabric.to_device(batch), self._rate_factor(done))
            self.ema.update(self.model, self.epoch * settings.steps_per_epoch + step)
            done = self._done(step + 1)
            self.progress("Training", min(round(done * steps), steps), steps)
            if done >= 1:
                break

    def _rate_factor(self, done: float) -> float:
        if self.settings.schedule == "cosine":
            return schedule.cosine(done)
        return schedule.plateau([row["val_loss"] for row in self.checkpoint.history])

    def _step(self, batch: Batch, rate_factor: float) -> None:
        settings = self.settings
        for group in self.optimiser.param_groups:
            group["lr"] = group["initial_lr"] * rate_factor
        prediction = self._predict(self.shared_model, batch.photos)
        loss = total_loss(prediction, batch, settings)
        if not math.isfinite(loss.item()):
            raise TrainingError("The loss is no longer finite. Try a lower learning_rate.")
        self.optimiser.zero_grad()
        self.fabric.backward(loss)
        if settings.max_gradient_norm:
            nn.utils.clip_grad_norm_(self.model.parameters(), settings.max_gradient_norm)
        self.optimiser.step()
        self._measure(learning_rate=settings.learning_rate * rate_factor, train_loss=loss.item())
        self._measure(size=batch.mask.shape[-1])
        if prediction.colorspace is not None:
            y = prediction.colorspace.detach()[:, : settings.discriminant_dims, ::4, ::4]
            statistics = class_statistics(y, *labels_for(y, batch))
            if statistics.smaller_class >= 1:
                self._measure(
                    separation=statistics.separation.item(), spread=statistics.spread.item()
                )

    @torch.no_grad()
    def _validate(self) -> None:
        samples = self.job.validation
        for loaded in DataLoader(samples, self.settings.batch_size):
            batch: Batch = self.fabric.to_device(loaded)
            prediction = self._predict(self.average, batch.photos)
            self._measure(val_loss=total_loss(prediction, batch, self.settings).item())
            self._measures["val_iou"] += batch.iou(full_size_logits(prediction, batch) > 0).tolist()
        if not METHODS[self.settings.method].segmentation_net:
            # Such a model is used at its tuned threshold, so that is where its epochs compete.
            threshold = tune_threshold(self.average, samples)
            self._measures["val_iou"] = [validation_iou(self.average, samples, threshold)]

    def _finish_epoch(self) -> None:
        row = {"epoch": self.epoch + 1, "minutes": self.minutes}
        row |= {name: float(np.mean(values)) for name, values in self._measures.items()}
        row = self.fabric.broadcast(row)
        self._measures.clear()
        self._stop_if_collapsed(row)
        checkpoint = self.checkpoint
        checkpoint.history.append(row)
        if not self.fabric.is_global_zero:
            return
        checkpoint.weights, checkpoint.average = map(copy_weights, (self.model, self.average))
        checkpoint.optimiser = self.optimiser.state_dict()
        if checkpoint.best is row:
            checkpoint.best_weights = checkpoint.average
        if self.model.colorspace_net is not None:
            checkpoint.colorspaces.append(self._colorspace_of_a_scene())
        checkpoint.save(self.job.checkpoint_path)
        log.info(
            "Epoch %d, %.1f min: validation IoU %.4f", self.epoch, self.minutes, row["val_iou"]
        )

    def _predict(self, model: nn.Module, photos: Tensor) -> Prediction:
        with self.fabric.autocast():
            prediction: Prediction = model(photos.contiguous(memory_format=torch.channels_last))
        return prediction

    def _measure(self, **values: float) -> None:
        for name, value in values.items():
            self._measures[name].append(value)

    def _stop_if_collapsed(self, row: dict[str, float]) -> None:
        """One flat epoch is let pass, since a run can start flat and recover."""
        rows = [*self.checkpoint.history[-1:], row]
        sizes = [abs(one.get(name, 1)) for one in rows for name in ("separation", "spread")]
        is_flat = len(rows) == 2 and max(sizes) < _COLLAPSED
        if is_flat and METHODS[self.settings.method].discriminant_loss:
            raise CollapseError(
                f"The colorspace collapsed to one flat colour by epoch {row['epoch']} "
                f"(B = {row['separation']:.1e}, W = {row['spread']:.1e}). "
                "Try another loss or a lower spread_weight."
            )

    @torch.no_grad()
    def _colorspace_of_a_scene(self) -> Tensor:
        """A generated scene, so that a model folder shows none of its owner's photos."""
        pixels = sample_scene(self.settings.size)
        photo = torch.from_numpy(prepare(pixels, self.settings.normalisation))
        y = self._predict(self.average, photo[None].to(self.fabric.device)).colorspace
        assert y is not None
        return (adaptive_avg_pool2d(y[0], (80, 80)) * 255).round().to("cpu", torch.uint8)
