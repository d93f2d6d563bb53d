import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from csda.nn import CSDALoss, class_statistics

KINDS = ("delta", "log", "product")


def worked_example():
    """Three background pixels and two of blade, in one row."""
    pixels = [(0.1, 0.2), (0.3, 0.6), (0.2, 0.7), (0.9, 0.3), (0.7, 0.5)]
    y = torch.tensor(pixels, dtype=torch.float64).T.reshape(1, 2, 1, 5)
    return y, torch.tensor([[[0, 0, 0, 1, 1]]])


def random_batch(seed=0, photos=2, dims=3, dtype=torch.float64):
    rng = torch.Generator().manual_seed(seed)
    mask = torch.rand(photos, 4, 5, generator=rng) > 0.6
    mask[:, 0, :2] = torch.tensor([True, False])
    return torch.rand(photos, dims, 4, 5, generator=rng, dtype=dtype), mask


def test_statistics_match_the_worked_example():
    found = class_statistics(*worked_example())
    assert found.mean_gap.tolist() == pytest.approx([-0.6, 0.1])
    expected = np.array([[0.016667, 0.003333], [0.003333, 0.056667]])
    assert found.within_scatter.numpy() == pytest.approx(expected, abs=1e-6)
    assert found.separation.item() == pytest.approx(-0.35)
    assert found.spread.item() == pytest.approx(0.073333, abs=1e-6)
    assert found.fisher_criterion.item() == pytest.approx(22.464286)
    assert found.signed_criterion.item() == pytest.approx(-21.25)


@pytest.mark.parametrize(
    ("kind", "expected"), [("delta", -0.31333333), ("log", 0.86535410), ("product", -0.00583333)]
)
def test_losses_match_the_worked_example(kind, expected):
    assert CSDALoss(kind)(*worked_example()).item() == pytest.approx(expected, abs=1e-8)


@given(st.integers(0, 1000), st.integers(1, 6))
def test_a_batch_is_pooled_as_numpy_pools_its_pixels(seed, dims):
    y, mask = random_batch(seed, dims=dims)
    pixels = y.permute(0, 2, 3, 1).numpy()
    background, blade = pixels[~mask.numpy()], pixels[mask.numpy()]
    found = class_statistics(y, mask)
    assert np.allclose(found.mean_gap, background.mean(0) - blade.mean(0))
    within = np.cov(background.T, bias=True) + np.cov(blade.T, bias=True)
    assert np.allclose(found.within_scatter, within)


@pytest.mark.parametrize("per_photo", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_gradients_match_finite_differences(kind, per_photo):
    y, mask = random_batch(dims=2)
    loss = CSDALoss(kind, per_photo=per_photo)
    assert torch.autograd.gradcheck(lambda y: loss(y, mask), y.requires_grad_())


@pytest.mark.parametrize("kind", ["delta", "log"])
def test_a_step_downhill_lifts_blade_and_lowers_background(kind):
    y, mask = random_batch()
    CSDALoss(kind)(y.requires_grad_(), mask).backward()
    assert ((y.grad * mask[:, None]).sum((0, 2, 3)) < 0).all()
    assert ((y.grad * ~mask[:, None]).sum((0, 2, 3)) > 0).all()


@pytest.mark.parametrize("per_photo", [False, True])
@pytest.mark.parametrize("only_class", [0, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_an_absent_class_gives_no_loss_and_no_gradient(kind, only_class, per_photo):
    y, mask = random_batch(dtype=torch.float32)
    loss = CSDALoss(kind, per_photo=per_photo)(y.requires_grad_(), mask * 0 + only_class)
    loss.backward()
    assert loss == 0
    assert (y.grad == 0).all()


@given(st.integers(0, 1000))
def test_no_invertible_linear_map_changes_the_fisher_criterion(seed):
    y, mask = random_batch(seed)
    matrix = torch.from_numpy(np.random.default_rng(seed).uniform(-1, 1, (3, 3)) + 4 * np.eye(3))
    mapped = class_statistics(torch.einsum("ij,njhw->nihw", matrix, y) + 0.3, mask)
    assert torch.isclose(mapped.fisher_criterion, class_statistics(y, mask).fisher_criterion)


@pytest.mark.parametrize("kind", KINDS)
def test_void_pixels_count_as_if_they_were_cut_away(kind):
    y, mask = random_batch()
    valid = torch.ones_like(mask)
    valid[..., 3:] = False
    loss = CSDALoss(kind)(y.requires_grad_(), mask, valid)
    loss.backward()
    assert torch.isclose(loss, CSDALoss(kind)(y[..., :3], mask[..., :3]))
    assert (y.grad[..., 3:] == 0).all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_loss_stays_in_float32_under_autocast(kind):
    y, mask = random_batch(dtype=torch.bfloat16)
    with torch.autocast("cpu", torch.bfloat16):
        loss = CSDALoss(kind)(y, mask)
    assert loss.dtype == torch.float32
    assert loss.item() == pytest.approx(CSDALoss(kind)(y.double(), mask).item(), rel=1e-4)


def test_log_is_finite_at_perfect_separation_in_float32():
    _, mask = random_batch()
    y = mask[:, None].repeat(1, 4, 1, 1).float().requires_grad_()
    loss = CSDALoss("log")(y, mask)
    loss.backward()
    assert loss.item() == pytest.approx(math.log(1e-8) + 0.5 * math.log(4))
    assert y.grad.isfinite().all()


@pytest.mark.parametrize("kind", ["delta", "log"])
def test_a_noisy_separation_has_a_lower_loss_than_one_flat_colour(kind):
    noise, mask = random_batch()
    separated = 0.6 * mask[:, None] + 0.4 * noise
    assert CSDALoss(kind)(separated, mask) < CSDALoss(kind)(torch.full_like(noise, 0.5), mask)


@pytest.mark.parametrize("kind", KINDS)
def test_per_photo_is_the_mean_over_photos_that_have_both_classes(kind):
    y, mask = random_batch(photos=3)
    mask[1] = False
    alone = [CSDALoss(kind)(y[[index]], mask[[index]]) for index in (0, 2)]
    assert torch.isclose(CSDALoss(kind, per_photo=True)(y, mask), sum(alone) / 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda y, mask: CSDALoss("ratio"), "delta, log, product"),
        (lambda y, mask: CSDALoss()(y, mask * 255), "Divide a 0/255 mask"),
        (lambda y, mask: CSDALoss()(y, mask[:, None]), r"mask \(N, H, W\)"),
        (lambda y, mask: CSDALoss()(y.permute(0, 2, 3, 1), mask), r"y \(N, d, H, W\)"),
    ],
)
def test_a_wrong_argument_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call(*random_batch())
