"""Run the training loop, or for a linear colorspace, solve for the weights."""

import logging
import signal
import warnings
from pathlib import Path

import torch
from lightning.pytorch import Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment  # type: ignore[attr-defined]

from csda.model.methods import METHODS
from csda.model.settings import Settings
from csda.nn import StackedModel
from csda.progress import Progress, silent
from csda.training.checkpoint import Checkpoint
from csda.training.hardware import precision, speed_up_on_cpu
from csda.training.learner import Learner
from csda.training.linear import solve_linear
from csda.training.networks import freeze_encoder
from csda.training.samples import TrainingSamples, ValidationSamples

log = logging.getLogger(__name__)


def fit(
    model: StackedModel,
    settings: Settings,
    samples: tuple[TrainingSamples, ValidationSamples],
    checkpoint_path: Path,
    progress: Progress,
    processes: int | None = None,
) -> Checkpoint:
    """Train to the end, continuing from the checkpoint if there is one.

    Args:
        processes: How many share the work through DDP, each with a batch. By default, one a GPU.
    """
    if METHODS[settings.method].colorspace_net == "linear":
        return Checkpoint(best_weights=solve_linear(samples[0].photos, settings))
    processes = processes or max(1, torch.cuda.device_count())
    # A callback cannot follow the work into spawned processes, which print their epochs instead.
    learner = Learner(
        model, settings, samples, checkpoint_path, progress if processes == 1 else silent
    )
    if learner.epoch:
        log.info("Continuing after epoch %d.", learner.epoch)
        if learner.done() >= 1:
            return learner.checkpoint
    on_gpu = torch.cuda.is_available()
    freeze_encoder(model, settings)
    learner.to(memory_format=torch.channels_last)
    if not on_gpu:
        speed_up_on_cpu(model)
    log.info("Training on the %s, in %s.", "GPU" if on_gpu else "CPU", precision(on_gpu))
    # Lightning's notes advise its own users, on options that ours do not have.
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        trainer = Trainer(
            accelerator="cuda" if on_gpu else "cpu",
            devices=processes,
            # Spawned, since Lightning's usual way runs the whole command again in each process.
            strategy="auto" if processes == 1 else "ddp_spawn",
            precision=precision(on_gpu),
            plugins=[LightningEnvironment()],  # Not SLURM's, which would wait for other nodes.
            max_epochs=settings.epochs - learner.epoch,
            gradient_clip_val=settings.max_gradient_norm,
            reload_dataloaders_every_n_epochs=1,
            use_distributed_sampler=False,
            num_sanity_val_steps=0,
            barebones=True,
        )
        interrupt_handler = signal.getsignal(signal.SIGINT)
        try:
            trainer.fit(learner)
        except SystemExit:
            # Lightning answers Ctrl-C by ignoring further ones and ending the caller's program.
            signal.signal(signal.SIGINT, interrupt_handler)
            raise KeyboardInterrupt from None
    return Checkpoint.load(checkpoint_path)
