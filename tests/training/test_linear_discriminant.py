from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from csda.model.settings import resolve_settings
from csda.synthesis.planes import Planes
from csda.training.calibration import tune_threshold, validation_iou
from csda.training.linear import solve_linear
from csda.training.networks import build_model
from csda.training.samples import ValidationSamples

SETTINGS = resolve_settings({"method": "lda", "size": 32, "hard_validation": False})


def photo_of(colours, blade):
    """A photo of 8x8 cells, each of one colour."""
    cells = colours.astype(np.uint8), blade * np.uint8(255), np.zeros((8, 8), np.uint8)
    planes = Planes(*(plane.repeat(4, 0).repeat(4, 1) for plane in cells))
    return SimpleNamespace(load=lambda: planes)


def test_the_direction_is_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    blade = np.arange(64).reshape(8, 8) % 2 == 0
    colours = rng.integers(0, 100, (8, 8, 3)) + blade[..., None] * (90, 10, 40)
    ours = solve_linear([photo_of(colours, blade)], SETTINGS)["colorspace_net.weight"].ravel()
    theirs = LinearDiscriminantAnalysis().fit(colours.reshape(-1, 3), blade.ravel()).coef_[0]
    assert (ours / ours.norm()).numpy() == pytest.approx(theirs / np.linalg.norm(theirs), abs=1e-4)


@pytest.mark.parametrize("noise", [0, 5, 120])
def test_the_threshold_is_as_accurate_as_the_best_grey_level(noise):
    rng = np.random.default_rng(0)
    blade = rng.random((8, 8)) < 0.25
    grey = 20 + 80 * blade + rng.integers(0, noise + 1, (8, 8))
    photos = [photo_of(np.dstack([grey] * 3), blade)]
    model = build_model(SETTINGS, download=False)
    model.load_state_dict(solve_linear(photos, SETTINGS))
    samples = ValidationSamples(photos, SETTINGS)
    threshold = tune_threshold(model, samples)
    with torch.no_grad():
        found = (model(samples[0].photos[None]).colorspace[0, 0, ::4, ::4] > threshold).numpy()
    assert (found == blade).sum() == max(((grey > level) == blade).sum() for level in range(256))
    iou = (found & blade).sum() / (found | blade).sum()
    assert validation_iou(model, samples, threshold) == pytest.approx(iou)
