import cv2
import numpy as np
import pytest

from csda.inference.runs import Runs
from csda.inference.second_look import second_look
from csda.photos.decode import Photo


def bright_is_blade(pixels):
    """Stands in for a network whose logits have half its input's size."""
    half = cv2.resize(pixels[..., 0].astype(np.float32), None, fx=0.5, fy=0.5)
    return (half - 127.5) / 16


def look_twice(width):
    truth = np.zeros((600, 900), np.uint8)
    cv2.line(truth, (600, 50), (750, 190), 255, width)
    photo = Photo(np.dstack([truth] * 3))
    first = bright_is_blade(photo.resized((160, 160)))
    return truth > 0, first, second_look(first, photo, 160, bright_is_blade)


def test_a_thin_blade_is_drawn_more_exactly_and_in_the_same_place():
    truth, *looks = look_twice(width=9)
    first, second = (
        (Runs.from_logits(look, (900, 600)).to_mask() != truth).sum() for look in looks
    )
    assert second < first / 2


def test_a_wide_blade_or_none_costs_no_second_run():
    _, first, second = look_twice(width=80)
    assert second is first
    empty = np.full((80, 80), -5, np.float32)
    assert second_look(empty, photo=None, size=160, look=None) is empty


@pytest.mark.filterwarnings("error")
def test_a_frame_full_of_blade_is_left_alone_without_a_warning():
    logits, photo = np.full((16, 16), 5, np.float32), Photo(np.zeros((64, 64, 3), np.uint8))
    assert second_look(logits, photo, 32, look=None) is logits
