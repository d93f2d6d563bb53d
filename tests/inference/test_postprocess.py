import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, special

from csda.inference.confidence import confidence
from csda.inference.postprocess import drop_specks, fill_holes, fit_forest, logit, sigmoid


def drawn(picture):
    return np.array([[2 if c == "#" else -2 for c in row] for row in picture.split()], np.float32)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(".###. .#.#. .###.", ".###. .###. .###.", id="enclosed"),
        pytest.param(".#.#. .###. .###.", ".###. .###. .###.", id="closed by one side"),
        pytest.param(".#### ##### #####", ".#### ##### #####", id="a corner stays"),
        pytest.param(".#.#. .#.#. .#.#.", ".#.#. .#.#. .#.#.", id="between two blades stays"),
        pytest.param("... ... ...", "... ... ...", id="no blade"),
        pytest.param("### ### ###", "### ### ###", id="all blade"),
    ],
)
def test_holes_are_filled(before, after):
    assert np.array_equal(fill_holes(drawn(before)) > 0, drawn(after) > 0)


@given(st.integers(0, 1000))
def test_filling_does_at_least_what_scipy_does_and_leaves_the_blade_alone(seed):
    logits = np.random.default_rng(seed).normal(0.3, 1, (9, 14)).astype(np.float32)
    filled = fill_holes(logits)
    assert filled.dtype == np.float32
    assert (filled[ndimage.binary_fill_holes(logits > 0)] > 0).all()
    assert np.array_equal(filled[logits > 0], logits[logits > 0])


@pytest.fixture
def doubtful():
    """A white blade on green, whose mask wrongly leaves out a corner, and the true mask."""
    truth = np.zeros((40, 60), bool)
    truth[:, :30] = True
    pixels = np.where(truth[..., None], (240, 240, 240), (30, 120, 30)).astype(np.uint8)
    logits = np.where(truth, 3, -3).astype(np.float32)
    logits[:8, :8] = -0.5
    return logits, pixels, truth


def test_the_forest_wins_back_a_doubtful_patch_of_blade_colour(doubtful):
    logits, pixels, truth = doubtful
    larger = pixels.repeat(2, 0).repeat(2, 1)
    assert np.array_equal(fit_forest(logits, larger, seed=0) > 0, truth)


def test_the_forest_follows_its_seed(doubtful):
    noise = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)
    first, again, other = (fit_forest(doubtful[0], noise, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("value", [-1, 1])
def test_the_forest_leaves_a_mask_of_one_class_alone(doubtful, value):
    logits = np.full((40, 60), value, np.float32)
    assert np.array_equal(fit_forest(logits, doubtful[1], seed=0), logits)


def test_small_unsure_pieces_go_and_sure_or_large_ones_stay():
    logits = np.full((100, 100), -8, np.float32)
    logits[:, :10] = logits[50:60, 50:60] = 8
    logits[:20, 80:] = 1
    kept = logits > 0
    logits[90:95, 30:35], logits[80, 80] = 1, 8
    assert np.array_equal(drop_specks(logits) > 0, kept)
    assert confidence(drop_specks(logits)) == pytest.approx(confidence(logits), abs=0.001)


def test_sigmoid_never_overflows_and_logit_undoes_it():
    logits = np.array([-1e30, -5, 0, 2, 1e30])
    with np.errstate(all="raise"):
        assert sigmoid(logits) == pytest.approx(special.expit(logits))
    assert logit(sigmoid(logits[1:-1])) == pytest.approx(logits[1:-1])
