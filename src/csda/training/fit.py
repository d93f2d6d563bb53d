"""Run the training loop on this machine's devices, or for a linear colorspace, solve for it."""

import logging
import warnings
from functools import partial

from lightning.fabric import Fabric
from lightning.fabric.plugins.environments.lightning import LightningEnvironment

from csda.model.methods import METHODS
from csda.progress import Progress
from csda.training.checkpoint import Checkpoint
from csda.training.hardware import precision, usable_gpus
from csda.training.linear import solve_linear
from csda.training.loop import TrainingJob, TrainingLoop
from csda.training.relay import Relay, relayed

log = logging.getLogger(__name__)

# Their notes advise their own users, on options that ours do not have. This is done on import,
# since a spawned process has printed some before it runs any function of ours.
for _library in ("lightning.fabric", "lightning.pytorch", "torch.multiprocessing.spawn"):
    logging.getLogger(_library).setLevel(logging.ERROR)


def fit(job: TrainingJob, progress: Progress, processes: int | None = None) -> Checkpoint:
    """Train to the end, continuing from the checkpoint if there is one.

    Args:
        processes: How many share the work through DDP, each with a batch. By default, one a GPU.
    """
    if METHODS[job.settings.method].colorspace_net == "linear":
        return Checkpoint(best_weights=solve_linear(job.training.photos, job.settings))
    if epochs := len(Checkpoint.load(job.checkpoint_path).history):
        log.info("Continuing after epoch %d.", epochs)
    gpus = usable_gpus()
    processes = processes or max(1, gpus)
    log.info("Training on the %s, in %s.", "GPU" if gpus else "CPU", precision(gpus > 0))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        fabric = Fabric(
            accelerator="cuda" if gpus else "cpu",
            devices=processes,
            # Spawned, since Lightning's usual way runs the whole command again in each process.
            strategy="auto" if processes == 1 else "ddp_spawn",
            precision=precision(gpus > 0),
            plugins=[LightningEnvironment()],  # Not SLURM's, which would wait for other nodes.
        )
        if processes == 1:
            TrainingLoop(fabric, job, progress).run()
        else:
            with relayed(progress) as relay:
                fabric.launch(partial(_run_spawned, job=job, relay=relay))
    return Checkpoint.load(job.checkpoint_path)


def _run_spawned(fabric: Fabric, job: TrainingJob, relay: Relay) -> None:
    warnings.filterwarnings("ignore", module="lightning")
    with relay.sending(speaks=fabric.is_global_zero) as progress:
        TrainingLoop(fabric, job, progress).run()
