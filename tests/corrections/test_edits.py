import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from csda.corrections.edits import brushed, inverted, placed, replaced, shares, touched
from csda.inference.runs import Runs


def noise(seed, shape=(12, 20)):
    return np.random.default_rng(seed).random(shape) > 0.5


@given(st.integers(0, 999))
def test_a_patch_replaces_the_mask_only_where_it_is_told(seed):
    mask, where, patch = (noise(3 * seed + number) for number in range(3))
    found = replaced(*map(Runs.from_mask, (mask, where, patch)))
    assert np.array_equal(found.flips, Runs.from_mask(np.where(where, patch, mask)).flips)


def test_a_boxs_mask_is_placed_in_the_photo():
    found = placed(Runs.from_mask(noise(0)), (10, 3, 30, 15), (30, 16))
    assert np.array_equal(found.to_mask(), np.pad(noise(0), ((3, 1), (10, 0))))


def test_shares_are_the_mean_of_each_cell_whether_it_is_larger_or_smaller_than_a_pixel():
    mask = noise(1, (30, 40))
    coarse = mask[5:25, 20:40].reshape(5, 4, 5, 4).mean((1, 3))
    assert np.array_equal(shares(Runs.from_mask(mask), (20, 5, 40, 25), 5), coarse)
    fine = mask[2:6, 3:7].repeat(2, 0).repeat(2, 1)
    assert np.array_equal(shares(Runs.from_mask(mask), (3, 2, 7, 6), 8), fine)


def test_one_pixel_touches_its_cell_and_the_inverse_is_the_rest():
    mask = np.random.default_rng(2).random((30, 40)) > 0.97
    expected = mask[5:25, 10:30].reshape(5, 4, 5, 4).any((1, 3))
    assert np.array_equal(touched(Runs.from_mask(mask), (10, 5, 30, 25), 5), expected)
    assert np.array_equal(inverted(Runs.from_mask(mask)).flips, Runs.from_mask(~mask).flips)


def test_a_brush_paints_and_erases_within_its_radius_even_past_the_frame():
    y, x = np.ogrid[:60, :80]
    distance = np.hypot(x - x.clip(-20, 50), y - 30)
    empty, path = Runs.from_mask(np.zeros((60, 80), bool)), [(-20.0, 30.5), (50.5, 30.5)]
    painted = brushed(empty, path, 8, is_blade=True).to_mask()
    assert painted[distance < 7.5].all()
    assert not painted[distance > 9].any()
    assert np.array_equal(brushed(Runs.whole((80, 60)), path, 8, False).to_mask(), ~painted)
    assert brushed(empty, [(500, 500)], 8, True).area == 0
