import sys

import pytest
import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel

from csda.datasets.load import load_dataset
from csda.model.settings import resolve_settings
from csda.progress import silent
from csda.training.fit import fit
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


def test_training_in_two_processes_hands_back_its_checkpoint(scenes, tiny, tmp_path):
    settings = resolve_settings(tiny)
    photos = list(store_photos(load_dataset(scenes).examples, tmp_path, settings, silent).values())
    samples = TrainingSamples(photos[:12], settings), ValidationSamples(photos[12:], settings)
    model = build_model(settings, download=False)
    before = model.colorspace_net.head.weight.clone()
    checkpoint = fit(model, settings, samples, tmp_path / "state.pt", silent, processes=2)
    assert [row["epoch"] for row in checkpoint.history] == [1, 2]
    assert not torch.equal(checkpoint.best_weights["colorspace_net.head.weight"], before)
