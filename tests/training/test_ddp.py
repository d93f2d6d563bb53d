import logging
import os
import sys
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel

from csda.datasets.load import load_dataset
from csda.errors import CollapseError
from csda.model.settings import resolve_settings
from csda.progress import silent
from csda.training.fit import fit
from csda.training.loop import TrainingJob
from csda.training.networks import build_model
from csda.training.objective import total_loss
from csda.training.samples import Batch, TrainingSamples, ValidationSamples
from csda.training.store import store_photos

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback device")

SMALL = {"encoder": None, "widths": (4, 8), "segmentation_widths": (4,)}
CHOICES = [{"preset": "paper", "loss": "log"}, {"preset": "paper", "method": "bu-net"}, {}]


@pytest.fixture(autouse=True)
def _loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")


def loss_and_gradients(choice, rows, wrap):
    """The first half of the batch has no blade, and only the second has void pixels."""
    settings = resolve_settings(SMALL | choice)
    model = build_model(settings, download=False).eval()  # Batch normalisation aside.
    photos, mask, valid = torch.rand(4, 3, 16, 16), torch.zeros(4, 16, 16), torch.ones(4, 16, 16)
    mask[2:, :, :5], valid[3, :7] = 1, 0
    batch, wrapped = Batch(photos[rows], mask[rows], valid[rows]), wrap(model)
    loss = total_loss(wrapped(batch.photos), batch, settings)
    loss.backward()
    return [loss.detach(), *(parameter.grad for parameter in model.parameters())]


def take_half(rank, folder):
    distributed.init_process_group("gloo", f"file://{folder}/meeting", world_size=2, rank=rank)
    rows = slice(2 * rank, 2 * rank + 2)
    results = [loss_and_gradients(choice, rows, DistributedDataParallel) for choice in CHOICES]
    torch.save(results, folder / f"{rank}.pt")
    distributed.destroy_process_group()


def test_two_processes_give_the_loss_and_gradients_of_the_joined_batch(tmp_path):
    torch.multiprocessing.spawn(take_half, (tmp_path,), nprocs=2)
    joined = [loss_and_gradients(choice, slice(4), lambda model: model) for choice in CHOICES]
    for rank in range(2):
        torch.testing.assert_close(
            torch.load(tmp_path / f"{rank}.pt"), joined, rtol=1e-3, atol=1e-5
        )


class CollapsingInTheSecondEpoch(TrainingSamples):
    def __getitem__(self, key):
        if key.epoch == 1:
            raise CollapseError("It is flat.")
        return super().__getitem__(key)


class SigningItsProcess(TrainingSamples):
    def __getitem__(self, key):
        (self.photos[0].path.parent / f"{os.getpid()}.pid").touch()
        return super().__getitem__(key)


@pytest.fixture
def job(scenes, tiny, tmp_path):
    # Enough levels for its checkpoint to hold more tensors than `few_open_files` allows.
    settings = resolve_settings(tiny | {"widths": (4, 4, 4, 4), "optimiser": "adamw"})
    photos = list(store_photos(load_dataset(scenes).examples, tmp_path, settings, silent).values())
    weights = safetensors.torch.save(build_model(settings, download=False).state_dict())
    samples = TrainingSamples(photos[:12], settings), ValidationSamples(photos[12:], settings)
    return TrainingJob(settings, weights, *samples, tmp_path / "state.pt")


@pytest.fixture
def few_open_files():
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 100, limits[1]))  # noqa: PTH208
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_two_processes_report_fail_and_resume_as_one_would(job, few_open_files, capfd, caplog):
    caplog.set_level(logging.INFO, "csda")
    stopping = CollapsingInTheSecondEpoch(job.training.photos, job.settings)
    with pytest.raises(CollapseError, match=r"^It is flat\.$"):
        fit(replace(job, training=stopping), silent, processes=2)
    assert "Epoch 1," in caplog.text
    capfd.readouterr()

    steps = []
    checkpoint = fit(job, lambda stage, done, total: steps.append(done), processes=2)
    assert steps == [5, 6, 7, 8]
    assert [row["epoch"] for row in checkpoint.history] == [1, 2]
    assert {int(state["step"]) for state in checkpoint.optimiser["state"].values()} == {8}
    assert caplog.text.count("Epoch 2,") == 1
    assert tuple(capfd.readouterr()) == ("", "")


def test_loader_workers_start_once_and_change_no_weight(job, tmp_path, monkeypatch):
    alone = fit(replace(job, checkpoint_path=tmp_path / "alone.pt"), silent)
    monkeypatch.setattr("csda.training.loop.loader_workers", lambda device, processes: 1)
    signing = SigningItsProcess(job.training.photos, job.settings)
    helped = fit(replace(job, training=signing), silent)
    [worker] = tmp_path.glob("*.pid")
    assert worker.stem != str(os.getpid())
    torch.testing.assert_close(helped.weights, alone.weights, rtol=0, atol=0)


def test_gpus_that_cannot_be_used_leave_one_process_on_the_cpu(job, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    fit(replace(job, training=SigningItsProcess(job.training.photos, job.settings)), silent)
    assert [path.stem for path in tmp_path.glob("*.pid")] == [str(os.getpid())]
