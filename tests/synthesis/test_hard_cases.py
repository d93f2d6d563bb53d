import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from csda.synthesis.overlays import borders, overlay
from csda.synthesis.planes import Planes
from csda.synthesis.scenes.backdrops import backdrop
from csda.synthesis.surfaces import blemish_blade, mark_blade
from csda.synthesis.unfamiliar import make_unfamiliar

seeds = st.integers(0, 10_000)


def grey_photo(size, blade_share):
    label = np.zeros((size, size), np.uint8)
    label[:, : round(size * blade_share)] = 1
    return Planes.from_label(np.full((size, size, 3), 140, np.uint8), label)


def marked(seed, planes, mark=mark_blade):
    rng = np.random.default_rng(seed)
    return mark(rng, planes, backdrop(rng, planes.blade.shape))


@pytest.mark.parametrize("mark", [mark_blade, blemish_blade])
@given(seed=seeds, size=st.sampled_from([32, 96]), share=st.sampled_from([0, 0.03, 0.3, 1]))
def test_marks_stay_on_the_blade_and_leave_its_label_whole(mark, seed, size, share):
    planes = grey_photo(size, share)
    pixels, blade, _ = marked(seed, planes, mark)
    assert np.array_equal(blade, grey_photo(size, share).blade)
    assert (pixels[blade == 0] == 140).all()
    assert (planes.pixels == 140).all()


@pytest.mark.parametrize("share", [0.4, 1])
def test_most_wide_blades_get_a_mark_that_shows(share):
    planes = grey_photo(96, share)
    changes = [np.abs(marked(seed, planes).pixels - 140.0).max() for seed in range(40)]
    assert np.mean(np.array(changes) > 30) > 0.6


def test_an_overlay_is_thin_enough_to_leave_the_label():
    planes = grey_photo(256, 0.5)
    views = [overlay(np.random.default_rng(seed), planes) for seed in range(40)]
    covered = [(view.pixels != 140).any(2).mean() for view in views]
    assert 0.003 < np.median(covered) < max(covered) < 0.12
    assert all(np.array_equal(view.blade, planes.blade) for view in views)
    assert (planes.pixels == 140).all()


@given(seed=seeds)
def test_borders_hide_the_blade_in_the_label_too(seed):
    pixels, blade, _ = borders(np.random.default_rng(seed), grey_photo(64, 1))
    assert np.array_equal(pixels[..., 0] == 140, blade == 255)
    assert blade.mean() / 255 > 0.5


def test_borders_take_some_of_the_frame():
    assert borders(np.random.default_rng(0), grey_photo(64, 1)).blade.mean() / 255 < 1


@given(seed=seeds, size=st.sampled_from([32, 96]))
def test_a_strange_backdrop_is_a_picture_of_the_same_size(seed, size):
    rng = np.random.default_rng(seed)
    familiar = backdrop(rng, (size, size))
    before = familiar.copy()
    strange = make_unfamiliar(rng, familiar)
    assert (strange.shape, strange.dtype) == (before.shape, np.uint8)
    assert np.array_equal(familiar, before)


def test_most_strange_backdrops_are_far_from_the_familiar_one():
    familiar = backdrop(np.random.default_rng(0), (64, 64))
    changes = [
        np.abs(make_unfamiliar(np.random.default_rng(seed), familiar) - familiar.astype(int)).mean()
        for seed in range(40)
    ]
    assert np.median(changes) > 15
