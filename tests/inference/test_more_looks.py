import cv2
import numpy as np
import pytest

from csda.inference.confidence import DOUBTFUL
from csda.inference.more_looks import more_looks


def picture(rows, columns):
    pixels = np.zeros((128, 128, 3), np.uint8)
    pixels[rows, columns] = 255
    return pixels


def bright_is_blade(pixels):
    return (
        cv2.resize(pixels[..., 0], (64, 64), interpolation=cv2.INTER_AREA) - np.float32(128)
    ) / 16


def nothing(pixels):
    return np.full((64, 64), -8, np.float32)


def test_an_easy_photo_gets_no_further_look():
    pixels = picture(slice(None), slice(20, 60))
    first = bright_is_blade(pixels)
    assert more_looks(first, pixels, look=None) == (first, 1)


def test_the_further_looks_come_back_in_the_photos_frame():
    pixels = picture(slice(16, 112), slice(16, 48))
    truth = bright_is_blade(pixels)
    logits, agreement = more_looks(truth / 8, pixels, bright_is_blade)
    assert np.array_equal(logits > 0, truth > 0)
    assert agreement == pytest.approx(1, abs=0.05)


def test_a_blade_that_the_first_look_was_sure_not_to_see_is_found_and_doubted():
    pixels = picture(slice(None), slice(16, 80))
    logits, agreement = more_looks(nothing(pixels), pixels, bright_is_blade)
    assert (logits > 0).mean() == pytest.approx(0.5, abs=0.04)
    assert agreement < DOUBTFUL


def test_no_blade_in_any_look_is_no_doubt():
    logits, agreement = more_looks(nothing(None), picture(0, 0), nothing)
    assert (logits.max(), agreement) == (-8, 1)


def test_a_small_piece_that_one_look_denies_is_dropped():
    pixels = picture(slice(40, 56), slice(40, 56))
    first = np.where(bright_is_blade(pixels) > 0, -1, nothing(pixels))
    assert more_looks(first, pixels, bright_is_blade)[0].max() < 0


def test_no_blade_is_doubted_where_one_look_hesitates_over_much_of_the_frame():
    pixels = picture(slice(None), slice(16, 48))
    logits, trust = more_looks(nothing(None), pixels, lambda p: bright_is_blade(p).clip(max=-1))
    assert logits.max() < 0
    assert trust == pytest.approx(1 - 0.25 / 0.3, abs=0.1)
