import cv2
import numpy as np
import pytest

from csda.inference.edges import refine_edges
from csda.inference.runs import Runs

SIZE, CELLS = (1200, 800), 40


def distance_to_edge(shape, scale, shift=0):
    """Positive inside a ring and a slanted band that leaves the frame, in the photo's pixels."""
    y, x = ((np.arange(side) + 0.5) * step for side, step in zip(shape, scale, strict=True))
    ring = 60 - np.abs(np.hypot(x - 300, y[:, None] - 400) - 160)
    band = 90 - np.abs(x - 0.2 * y[:, None] - 800)
    return np.maximum(ring, band).astype(np.float32) + shift


@pytest.mark.parametrize("error", [-7, 7])
def test_a_misplaced_edge_moves_onto_the_photos_edge(error):
    truth = distance_to_edge(SIZE[::-1], (1, 1)) > 0
    ground = np.random.default_rng(0).integers(40, 140, (*truth.shape, 3), np.uint8)
    photo = cv2.blur(np.where(truth[..., None], np.uint8(210), ground), (3, 3))
    logits = distance_to_edge((CELLS, CELLS), np.divide(SIZE[::-1], CELLS), error)
    coarse, fine = Runs.from_logits(logits, SIZE).to_mask(), refine_edges(logits, photo).to_mask()
    assert (fine != truth).sum() < (coarse != truth).sum() / 4
    assert fine[[0, -1], [800, 960]].all()


def test_without_an_edge_in_the_photo_the_mask_stays():
    logits = distance_to_edge((CELLS, CELLS), np.divide(SIZE[::-1], CELLS))
    fine = refine_edges(logits, np.full((*SIZE[::-1], 3), 128, np.uint8)).to_mask()
    assert (fine != Runs.from_logits(logits, SIZE).to_mask()).mean() < 0.003


@pytest.mark.parametrize("logit", [-5, 5])
def test_an_empty_or_full_mask_stays_so(logit):
    photo = np.random.default_rng(0).integers(0, 256, (50, 70, 3), np.uint8)
    assert refine_edges(np.full((8, 8), logit, np.float32), photo).area == 3500 * (logit > 0)
