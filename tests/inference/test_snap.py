import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from csda.inference.runs import Runs
from csda.inference.snap import snap_edges

CELLS, SIZE, FULL = 40, 80, 640


def disc(side, error=0):
    """Positive inside, rising by 4 a cell."""
    places = (np.arange(side) + 0.5) * CELLS / side
    return (4 * (12 + error - np.hypot(places - 17.3, places[:, None] - 22))).astype(np.float32)


def wrong_pixels(logits):
    return (Runs.from_logits(logits, (FULL, FULL)).to_mask() != (disc(FULL) > 0)).sum()


@pytest.mark.parametrize("error", [-0.3, 0.3])
@pytest.mark.parametrize("blade", [(220, 220, 220), (20, 20, 20), (160, 100, 40)])
def test_a_misplaced_edge_moves_towards_the_pictures(error, blade):
    photo = np.where(disc(FULL)[..., None] > 0, np.uint8(blade), np.uint8(100))
    pixels = cv2.resize(photo, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    logits = disc(CELLS, error)
    assert wrong_pixels(snap_edges(logits, pixels)) < 0.65 * wrong_pixels(logits)


def test_a_flat_picture_moves_nothing():
    logits = disc(CELLS)
    assert np.array_equal(snap_edges(logits, np.full((SIZE, SIZE, 3), 90, np.uint8)), logits)


@given(seed=st.integers(0, 1000), bias=st.sampled_from([-20, -2, 0, 20]))
def test_only_cells_beside_the_edge_change(seed, bias):
    rng = np.random.default_rng(seed)
    logits = rng.normal(bias, 1, (CELLS, CELLS)).round().astype(np.float32)
    snapped = snap_edges(logits, rng.integers(0, 256, (SIZE, SIZE, 3), np.uint8))
    share = cv2.blur((logits > 0).astype(np.float32), (3, 3))
    assert np.isfinite(snapped).all()
    assert np.array_equal(snapped[share % 1 == 0], logits[share % 1 == 0])


def test_logits_that_are_all_edge_are_left_alone():
    logits = np.random.default_rng(0).normal(size=(256, 256)).astype(np.float32)
    assert snap_edges(logits, np.zeros((256, 256, 3), np.uint8)) is logits
