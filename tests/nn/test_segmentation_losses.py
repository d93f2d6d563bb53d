import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from csda.nn import contiguity_loss, dice_loss, focal_loss


@given(st.integers(0, 1000), st.sampled_from([0, 0.5, 2]), st.sampled_from([None, 0.25]))
def test_focal_loss_is_the_published_formula_over_valid_pixels(seed, gamma, alpha):
    rng = np.random.default_rng(seed)
    logits, (mask, valid) = rng.normal(0, 3, (2, 5, 6)), rng.random((2, 2, 5, 6)) > 0.4
    right = np.where(mask, 1 / (1 + np.exp(-logits)), 1 / (1 + np.exp(logits)))
    weights = 1 if alpha is None else np.where(mask, alpha, 1 - alpha)
    expected = (-weights * (1 - right) ** gamma * np.log(right))[valid].mean()
    found = focal_loss(*map(torch.from_numpy, (logits, mask, valid)), gamma=gamma, alpha=alpha)
    assert found.item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("gamma", [0.5, 2])
def test_focal_loss_is_finite_for_saturated_logits(gamma):
    logits = torch.tensor([[[200.0, -200, 200, -200]]], requires_grad=True)
    loss = focal_loss(logits, torch.tensor([[[1, 0, 0, 1]]]), gamma=gamma)
    loss.backward()
    assert loss.item() == pytest.approx((0.75 * 200 + 0.25 * 200) / 4)
    assert logits.grad.isfinite().all()


def test_a_batch_that_is_all_void_has_no_loss():
    logits, mask, valid = torch.randn(2, 3, 3), torch.ones(2, 3, 3), torch.zeros(2, 3, 3)
    assert focal_loss(logits, mask, valid) == 0
    assert dice_loss(logits, mask, valid) == 0
    assert contiguity_loss(logits, valid) == 0


def test_dice_counts_a_thin_blade_as_much_as_a_wide_one():
    mask = torch.zeros(2, 10, 10)
    mask[0, :, :1], mask[1, :, :9] = 1, 1
    for missed in (0, 1):
        logits = 60 * mask - 30
        logits[missed] = -30
        assert dice_loss(logits, mask, torch.ones_like(mask)) == pytest.approx(0.5, abs=0.01)


def test_contiguity_counts_steps_between_valid_neighbours():
    logits, valid = torch.tensor([[[30.0, -30, -30], [30, -30, -30]]]), torch.ones(1, 2, 3)
    # Two of the four steps across are whole, and none of those down.
    assert contiguity_loss(logits, valid).item() == pytest.approx((2 / 4 + 0) / 2)
    valid[..., 0] = 0
    assert contiguity_loss(logits, valid).item() == pytest.approx(0)
