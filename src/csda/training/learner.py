"""The Lightning module."""

import logging
import math
import time
from collections import defaultdict
from pathlib import Path
from typing import cast

import numpy as np
import torch
from lightning.pytorch import LightningModule
from timm.utils.model_ema import ModelEmaV3
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d
from torch.utils.data import DataLoader

from csda.errors import CollapseError, TrainingError
from csda.model.methods import METHODS
from csda.model.settings import Settings
from csda.nn import Prediction, StackedModel, class_statistics
from csda.photos.prepare import prepare
from csda.progress import Progress
from csda.reports.training import sample_scene
from csda.threads import usable_cores
from csda.training import schedule
from csda.training.calibration import tune_threshold, validation_iou
from csda.training.checkpoint import Checkpoint
from csda.training.networks import copy_weights
from csda.training.objective import full_size_logits, labels_for, total_loss
from csda.training.optimiser import build_optimiser
from csda.training.samples import Batch, SampleKey, TrainingSamples, ValidationSamples

log = logging.getLogger(__name__)

_EARLY_SHARE = 0.7
"""The share of a run that trains at `early_size`."""
_COLLAPSED = 1e-4
"""When both B and W are nearer zero than this, Y is one flat colour."""


def _predict(model: StackedModel, photos: Tensor) -> Prediction:
    prediction: Prediction = model(photos.contiguous(memory_format=torch.channels_last))
    return prediction


class Learner(LightningModule):
    """Trains a model from a checkpoint on, and saves the checkpoint after each epoch."""

    def __init__(
        self,
        model: StackedModel,
        settings: Settings,
        samples: tuple[TrainingSamples, ValidationSamples],
        checkpoint_path: Path,
        progress: Progress,
    ) -> None:
        super().__init__()
        self.model, self.settings, self.progress = model, settings, progress
        self.training_samples, self.validation_samples = samples
        self.checkpoint_path, self.checkpoint = checkpoint_path, Checkpoint.load(checkpoint_path)
        # Batch statistics are averaged too. Early on the average is short, so that it keeps up.
        self.ema = ModelEmaV3(
            model, 1 - 1 / settings.average_steps, use_warmup=True, warmup_gamma=10, warmup_power=1
        ).requires_grad_(False)
        if self.checkpoint.weights:
            model.load_state_dict(self.checkpoint.weights)
            self.average.load_state_dict(self.checkpoint.average)
        self._measures: dict[str, list[float]] = defaultdict(list)
        self._clock_zero = time.monotonic() - 60 * self.checkpoint.minutes

    @property
    def average(self) -> StackedModel:
        """The running average of the weights, which is what is validated and kept."""
        return cast(StackedModel, self.ema.module)

    @property
    def epoch(self) -> int:
        """Finished epochs, those of earlier attempts included."""
        return len(self.checkpoint.history)

    @property
    def minutes(self) -> float:
        return (time.monotonic() - self._clock_zero) / 60

    def done(self, step: int = 0) -> float:
        """The share of the run that is done: of its steps or of its minutes, whichever is more."""
        share = (self.epoch + step / self.settings.steps_per_epoch) / self.settings.epochs
        return max(share, self.minutes / (self.settings.max_minutes or math.inf))

    def configure_optimizers(self) -> torch.optim.Optimizer:
        optimiser = build_optimiser(self.model, self.settings)
        if self.checkpoint.optimiser:
            optimiser.load_state_dict(self.checkpoint.optimiser)
        return optimiser

    def train_dataloader(self) -> DataLoader[Batch]:
        settings, size = self.settings, self.settings.size
        if settings.early_size and self.trainer.strategy.broadcast(self.done(1) < _EARLY_SHARE):
            size = min(size, settings.early_size)
        numbers = range(settings.steps_per_epoch * settings.batch_size * self.trainer.world_size)
        ours = numbers[self.global_rank :: self.trainer.world_size]
        # On a CPU, workers would take their time from the network.
        workers = (usable_cores() - 1) // self.trainer.world_size * (self.device.type != "cpu")
        keys = [SampleKey(self.epoch, number, size) for number in ours]
        return DataLoader(
            self.training_samples, settings.batch_size, sampler=keys, num_workers=min(workers, 12)
        )

    def val_dataloader(self) -> DataLoader[Batch]:
        return DataLoader(self.validation_samples, self.settings.batch_size)

    def on_fit_start(self) -> None:
        if self.trainer.world_size > 1:
            logging.basicConfig(format="%(message)s")
            log.setLevel(logging.INFO)

    def on_train_epoch_start(self) -> None:
        # Lightning restores no random state, and an encoder may hold dropout.
        torch.manual_seed(self.settings.seed * 100_003 + self.epoch)

    def training_step(self, batch: Batch, step: int) -> Tensor:
        if self.settings.schedule == "cosine":
            factor = schedule.cosine(self.trainer.strategy.broadcast(self.done(step)))
        else:
            factor = schedule.plateau([row["val_loss"] for row in self.checkpoint.history])
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = group["initial_lr"] * factor
        prediction = _predict(self.model, batch.photos)
        loss = total_loss(prediction, batch, self.settings)
        if not loss.isfinite():
            raise TrainingError("The loss is no longer finite. Try a lower learning_rate.")
        self._measure(learning_rate=self.settings.learning_rate * factor, train_loss=loss.item())
        self._measure(size=batch.mask.shape[-1])
        if prediction.colorspace is not None:
            y = prediction.colorspace.detach()[:, : self.settings.discriminant_dims, ::4, ::4]
            statistics = class_statistics(y, *labels_for(y, batch))
            if statistics.smaller_class >= 1:
                self._measure(
                    separation=statistics.separation.item(), spread=statistics.spread.item()
                )
        return loss

    def on_train_batch_end(self, outputs: object, batch: Batch, step: int) -> None:
        self.ema.update(self.model, self.epoch * self.settings.steps_per_epoch + step)
        done, steps = self.done(step + 1), self.settings.epochs * self.settings.steps_per_epoch
        self.progress("Training", min(round(done * steps), steps), steps)
        self.trainer.should_stop = self.trainer.strategy.broadcast(done >= 1)

    def validation_step(self, batch: Batch) -> None:
        prediction = _predict(self.average.eval(), batch.photos)
        self._measure(val_loss=total_loss(prediction, batch, self.settings).item())
        self._measures["val_iou"] += batch.iou(full_size_logits(prediction, batch) > 0).tolist()

    def on_train_epoch_end(self) -> None:
        row = {"epoch": self.epoch + 1, "minutes": self.minutes}
        row |= {name: float(np.mean(values)) for name, values in self._measures.items()}
        if not METHODS[self.settings.method].segmentation_net:
            # Such a model is used at its tuned threshold, so that is where its epochs compete.
            threshold = tune_threshold(self.average, self.validation_samples)
            row["val_iou"] = validation_iou(self.average, self.validation_samples, threshold)
        row = self.trainer.strategy.broadcast(row)
        self._measures.clear()
        self._stop_if_collapsed(row)
        checkpoint = self.checkpoint
        checkpoint.history.append(row)
        checkpoint.weights, checkpoint.average = map(copy_weights, (self.model, self.average))
        checkpoint.optimiser = self.trainer.optimizers[0].state_dict()
        if checkpoint.best is row:
            checkpoint.best_weights = checkpoint.average
        if self.model.colorspace_net is not None:
            checkpoint.colorspaces.append(self._colorspace_of_a_scene())
        if self.trainer.is_global_zero:
            checkpoint.save(self.checkpoint_path)
            log.info(
                "Epoch %d, %.1f min: validation IoU %.4f", self.epoch, self.minutes, row["val_iou"]
            )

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
                f"(B = {row['separation']:.1e}, W = {row['spread']:.1e}). The log loss does that "
                "most readily. Try another loss or a lower spread_weight."
            )

    @torch.no_grad()
    def _colorspace_of_a_scene(self) -> Tensor:
        """A generated scene, so that a model folder shows none of its owner's photos."""
        pixels = sample_scene(self.settings.size)
        photo = torch.from_numpy(prepare(pixels, self.settings.normalisation))
        y = _predict(self.average.eval(), photo[None].to(self.device)).colorspace
        assert y is not None
        return (adaptive_avg_pool2d(y[0], (80, 80)) * 255).round().to("cpu", torch.uint8)
