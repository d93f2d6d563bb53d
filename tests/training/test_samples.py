import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from csda.datasets.load import load_dataset
from csda.model.settings import resolve_settings
from csda.progress import silent
from csda.synthesis.pasting import cut_backdrop, cut_skin, touch_edge, transplant
from csda.synthesis.planes import Planes
from csda.synthesis.views import flip_and_crop, random_view
from csda.training import schedule
from csda.training.networks import build_model
from csda.training.objective import total_loss
from csda.training.samples import Batch, SampleKey, TrainingSamples
from csda.training.store import store_photos


def white_blade_on_black():
    y, x = np.mgrid[:200, :300]
    label = (np.abs(x - 0.3 * y - 100) < 20).astype(np.uint8)
    return Planes.from_label(np.dstack([label * 255] * 3), label)


@pytest.mark.parametrize("view", [flip_and_crop, random_view])
@given(seed=st.integers(0, 1000))
def test_a_view_moves_the_label_with_the_photo(view, seed):
    planes = view(np.random.default_rng(seed), white_blade_on_black(), 64)
    assert planes.blade.shape == (64, 64)
    assert np.abs(planes.pixels[..., 0] - planes.blade.astype(int)).max() <= 2


def test_a_skin_is_all_blade_and_a_backdrop_has_none():
    planes = white_blade_on_black()
    assert np.percentile(cut_skin(planes), 0.5) > 240
    backdrops = [cut_backdrop(np.random.default_rng(seed), planes, 32) for seed in range(20)]
    assert {backdrop.max() for backdrop in backdrops if backdrop is not None} == {0}


def test_a_transplanted_blade_brings_none_of_its_backdrop():
    planes = white_blade_on_black()
    moved = transplant(planes, np.full_like(planes.pixels, 100))
    assert moved.pixels.min() == 100
    assert np.abs(100 + moved.blade * (155 / 255) - moved.pixels[..., 0]).max() <= 1
    assert moved.blade.sum() > 0.95 * planes.blade.sum()


def test_what_is_put_behind_a_blade_touches_its_edge_and_leaves_it_whole():
    planes = white_blade_on_black().resized((128, 128))
    planes = Planes(planes.pixels // 2 + 60, planes.blade, planes.void)
    rim = cv2.dilate(planes.blade, np.ones((7, 7), np.uint8)) > planes.blade
    touching = 0
    for seed in range(20):
        pixels, blade, _ = touch_edge(np.random.default_rng(seed), planes, [])
        changed = (pixels != planes.pixels).any(2)
        assert np.array_equal(blade, planes.blade)
        assert not changed[blade == 255].any()
        touching += changed[rim].any()
    assert touching >= 15


@pytest.mark.parametrize("label", [0, 1])
def test_nothing_is_put_behind_a_frame_without_an_edge(label):
    planes = Planes.from_label(np.zeros((32, 32, 3), np.uint8), np.full((32, 32), label, np.uint8))
    assert touch_edge(np.random.default_rng(0), planes, []) is planes


def test_a_sample_depends_on_its_key_alone_and_survives_a_spawned_worker(scenes, tiny, tmp_path):
    settings = resolve_settings(tiny)
    photos = list(store_photos(load_dataset(scenes).examples, tmp_path, settings, silent).values())
    samples, keys = TrainingSamples(photos, settings), [SampleKey(1, n, 32) for n in range(12)]
    loader = torch.utils.data.DataLoader(
        samples, 12, sampler=keys[::-1], num_workers=1, multiprocessing_context="spawn"
    )
    [batch] = loader
    assert torch.equal(batch.photos.flip(0), torch.stack([samples[key].photos for key in keys]))
    assert len(batch.photos.unique(dim=0)) == 12


@pytest.mark.parametrize("choice", [{"preset": "paper", "loss": "log"}, {"pretrained": False}])
@pytest.mark.parametrize(("blade", "valid"), [(0.0, 1.0), (1.0, 1.0), (0.0, 0.0)])
def test_a_batch_of_one_class_or_all_void_gives_finite_gradients(choice, blade, valid):
    settings = resolve_settings(choice)
    model, shape = build_model(settings, download=False), (2, 32, 32)
    batch = Batch(torch.rand(2, 3, 32, 32), torch.full(shape, blade), torch.full(shape, valid))
    total_loss(model(batch.photos), batch, settings).backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_the_rate_halves_after_three_epochs_without_improvement():
    losses = [5, 4, 4, 4.5, 4, 3, 3, 3, 3]
    factors = [schedule.plateau(losses[:epochs]) for epochs in range(1, 10)]
    assert factors == [1, 1, 1, 1, 0.5, 0.5, 0.5, 0.5, 0.25]
