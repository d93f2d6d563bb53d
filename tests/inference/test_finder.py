from itertools import permutations
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from csda.inference.finder import BladeFinder
from csda.model.folder import ModelConfig
from csda.model.settings import Settings
from csda.photos.decode import Photo

STEPS = ("more-looks", "second-opinion", "snap-edges", "second-look", "drop-specks")


def find(steps, pixels, edges="fast"):
    """With a hesitant network, for which bright is blade."""

    def run(prepared):
        return (cv2.resize(prepared[0], (64, 64), interpolation=cv2.INTER_AREA) - 0.5) * 6, None

    config = ModelConfig(settings=Settings(size=128), postprocessing=steps, data="")
    second = SimpleNamespace(look=lambda pixels: run([pixels[..., 0] / np.float32(255)])[0])
    return BladeFinder(SimpleNamespace(run=run), second, config).find(Photo(pixels), edges).logits


@pytest.fixture
def thin_blade():
    pixels = np.zeros((384, 384, 3), np.uint8)
    pixels[60:180, 96:108] = 255
    return pixels


def test_steps_run_in_the_order_in_which_they_are_listed(thin_blade, monkeypatch):
    ran = []
    for step in STEPS:

        def note(logits, *_, step=step):
            ran.append(step)
            return (logits, 1) if step in ("more-looks", "second-opinion") else logits

        monkeypatch.setattr(f"csda.inference.finder.{step.replace('-', '_')}", note)
    orders = list(permutations(STEPS))
    for order in orders:
        find(order, thin_blade)
    assert ran == [step for order in orders for step in order]


@pytest.mark.parametrize("edges", ["fast", "fine"])
def test_a_thin_blade_survives_the_steps_in_any_order(thin_blade, edges):
    truth = thin_blade[..., 0] > 0
    for order in permutations(STEPS):
        mask = cv2.resize(find(order, thin_blade, edges), (384, 384)) > 0
        assert (mask & truth).sum() > 0.75 * (mask | truth).sum(), order
