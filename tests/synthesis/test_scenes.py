import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from csda.synthesis.harder_copies import all_blade, no_blade, turned
from csda.synthesis.scenes.canvas import ALONG, Canvas, straight
from csda.synthesis.scenes.perspective import View
from csda.synthesis.scenes.scene import generate_scene

WHITE = np.full((8, 8, 3), 255, np.uint8)


@given(st.floats(0, 7), st.sampled_from([1.0, 1.5, 2.0]))
def test_a_beams_mask_has_its_area_and_matches_its_paint(angle, aspect):
    canvas = Canvas(np.zeros((200, 300, 3), np.uint8), np.zeros((200, 300), np.uint8), aspect)
    canvas.paint(straight((aspect / 2, 0.5), angle, 0.4, 0.1), WHITE, is_blade=True)
    assert canvas.blade.mean() / 255 == pytest.approx(0.4 * 0.1 / aspect, rel=0.01)
    assert np.abs(canvas.pixels[..., 0] - canvas.blade.astype(int)).max() <= 1
    canvas.paint(straight((0, 0.5), 0, 2, 1.5), WHITE, is_blade=False)
    assert not canvas.blade[:, 1:-1].any()


@given(st.integers(0, 10**6), st.sampled_from(["blade", "surface", "turbine", "nothing"]))
def test_a_scene_depends_on_its_seed_alone_and_shows_its_subject(seed, subject):
    photo, mask = generate_scene(seed, (180, 120), subject)
    assert np.array_equal(photo, generate_scene(seed, (180, 120), subject)[0])
    assert mask.any() == (subject != "nothing")


@given(st.floats(0, 7), st.floats(-0.6, 1.2))
def test_a_view_shows_its_target_where_asked_and_parts_where_their_corners_fall(yaw, dip):
    target, place = np.array([0.3, -0.2, 0.1]), np.array([0.6, 0.4])
    view = View.aimed(target, place, 1.5, yaw=yaw, dip=dip, scale=2, focal=1.5)
    [found], [scale] = view.project(target[None])
    assert [*found, scale] == pytest.approx([*place, 2])

    def painted(beam):
        canvas = Canvas(np.zeros((200, 300, 3), np.uint8), np.zeros((200, 300), np.uint8), 1.5)
        canvas.paint(beam, WHITE, is_blade=True)
        return canvas.blade / 255

    right, down, forward = view.axes * 0.1
    corners = target + np.array([right + forward, down, -right - forward, -down])
    area = cv2.contourArea((view.project(corners)[0] * 200).astype(np.float32))
    assert painted(view.face(corners)).sum() == pytest.approx(area, rel=0.02)
    half = np.full_like(ALONG, 0.025)
    level = painted(view.rod(target - 50 * right, target + 50 * right, -half, half))
    assert level[70:90].mean() == pytest.approx(1, abs=0.01)
    assert level.sum() == pytest.approx(20 * 300, rel=0.01)
    assert view.rod(view.eye - forward, view.eye - 9 * forward, -half, half) is None


def test_harder_copies_keep_the_label_on_the_photo():
    label = np.zeros((100, 150), np.uint8)
    label[:, 50:80] = 1
    rng, photo = np.random.default_rng(0), np.dstack([label] * 3)
    copies = [vary(rng, photo, label) for vary in (turned, all_blade, no_blade)]
    assert all(np.array_equal(pixels[..., 0], moved) for pixels, moved in copies)
    assert copies[0][1].all(1).any()
    assert copies[1][1].mean() >= 0.8
    assert not copies[2][1].any()
