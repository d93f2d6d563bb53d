from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from csda.errors import DataError
from csda.synthesis.hands import add_hand
from csda.synthesis.mixer import Mixer
from csda.synthesis.pasting import hide_horizon
from csda.synthesis.planes import Planes
from csda.synthesis.policy import SynthesisPolicy
from csda.synthesis.renders import Render, find_renders, render_path, stage_render

seeds = st.integers(0, 10_000)
PLAIN = dict.fromkeys(
    ["transplanted", "touched", "blemished", "damaged", "hands", "overlaid", "bordered"], 0
)


def photo(label, colour=(60, 120, 200)):
    return Planes.from_label(
        np.full((64, 64, 3), colour, np.uint8), np.full((64, 64), label, np.uint8)
    )


def blade_beside_tower():
    """White, with blade on the left, tower in the middle and nothing on the right."""
    turbine, blade = np.zeros((2, 96, 96), np.uint8)
    turbine[:, :64], blade[:, :32] = 255, 255
    return Render(np.dstack([turbine] * 3), turbine, blade)


def share_without_blade(mixer, count=300):
    views = (mixer.draw(np.random.default_rng(seed), 32) for seed in range(count))
    return np.mean([not view.blade.any() for view in views])


@pytest.mark.parametrize(("empty", "expected"), [(0, 0), (1, 0.1), (90, 0.25)])
def test_photos_without_a_blade_have_their_own_share_up_to_the_cap(empty, expected):
    policy = SynthesisPolicy(without_blade=0.25, **PLAIN)
    mixer = Mixer(policy, 0, [partial(photo, 1)] * 9, [partial(photo, 0)] * empty, [], [])
    assert share_without_blade(mixer) == pytest.approx(expected, abs=0.05)


def test_a_plain_grey_frame_is_seldom_taught_as_background():
    policy = SynthesisPolicy(without_blade=0.25, **PLAIN)
    mixer = Mixer(policy, 0, [partial(photo, 1)], [partial(photo, 0, 140)], [], [])
    assert share_without_blade(mixer) == pytest.approx(0.25**2, abs=0.03)


def test_data_of_backdrops_alone_gives_samples():
    mixer = Mixer(SynthesisPolicy(), 0.5, [], [partial(photo, 0)], [], [])
    assert 0.4 < share_without_blade(mixer, 60) < 0.85


@pytest.mark.parametrize("rendered", [0, 0.7])
def test_renders_take_their_share_of_the_generated_samples(tmp_path, rendered):
    blade_beside_tower().save(render_path(tmp_path, "叶片"))
    policy = SynthesisPolicy(rendered=rendered, subjects={"nothing": 1}, **PLAIN)
    mixer = Mixer(policy, 1, [partial(photo, 1)], [], [], find_renders(tmp_path))
    assert share_without_blade(mixer, 150) == pytest.approx(1 - rendered, abs=0.08)


@given(seed=seeds)
def test_a_staged_render_keeps_its_blade_apart_from_its_tower_and_the_backdrop(seed):
    behind = np.full((48, 48, 3), 60, np.uint8)
    pixels, blade, _ = stage_render(np.random.default_rng(seed), blade_beside_tower(), behind)
    is_white = pixels[..., 0] > 190
    assert is_white[blade > 0].all()
    assert (is_white & (blade == 0)).mean() > 0.15
    assert pixels.min() >= 59  # No dark rim, where the render's black meets the backdrop.


def test_a_render_is_read_as_it_was_written(tmp_path):
    planes = np.random.default_rng(0).integers(256, size=(5, 8, 8), dtype=np.uint8)
    Render(np.dstack(planes[:3]), *planes[3:]).save(path := render_path(tmp_path, "a"))
    pixels, *labels = Render.load(path)
    assert np.array_equal([*pixels.transpose(2, 0, 1), *labels], planes)


def test_missing_and_damaged_renders_are_named(tmp_path):
    with pytest.raises(DataError, match="holds no"):
        find_renders(tmp_path)
    (path := render_path(tmp_path, "a")).write_text("no picture")
    with pytest.raises(DataError, match=r"a\.render\.png"):
        Render.load(path)


def test_a_hand_reaches_in_from_the_frame_and_is_no_blade():
    hidden = []
    for seed in range(30):
        pixels, blade, _ = add_hand(np.random.default_rng(seed), photo(1, 140).resized((96, 96)))
        assert min(blade[[0, -1]].min(), blade[:, [0, -1]].min()) < 128
        assert (np.ptp(pixels[blade == 255], axis=1) == 0).all()  # Only its shadow is on the blade.
        hidden.append(1 - blade.mean() / 255)
    assert 0.02 < np.median(hidden) < 0.25


@given(seed=seeds)
def test_a_hidden_horizon_has_the_other_backdrop_on_one_side_of_the_blade(seed):
    label, sky = np.zeros((64, 64), np.uint8), np.full((64, 64, 3), 9, np.uint8)
    label[20:40] = 1
    view = Planes.from_label(np.dstack([100 + 100 * label] * 3), label)
    pixels, blade, _ = hide_horizon(np.random.default_rng(seed), view, sky)
    above, middle, below = (set(pixels[rows].flat) for rows in np.s_[:20, 21:39, 40:])
    assert ([above, below] in ([{9}, {100}], [{100}, {9}]), middle) == (True, {200})
    assert np.array_equal(blade, view.blade)
