import io

import cv2
import numpy as np
import pytest
from PIL import Image

from csda.batch.preview import make_preview
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.photos.decode import Photo
from csda.reports.evaluation import error_picture


def preview_of(mask, colorspace=None):
    photo = Photo(np.dstack([mask * np.uint8(255)] * 3))
    preview, content = make_preview(Result(photo, Runs.from_mask(mask), None, colorspace, 1.0))
    return preview, np.asarray(Image.open(io.BytesIO(content)))


def test_the_outline_lies_on_the_blade_in_the_picture():
    mask = cv2.ellipse(np.zeros((1000, 1500), np.uint8), (1100, 200), (900, 90), 60, 0, 360, 1, -1)
    preview, picture = preview_of(mask > 0)
    points = np.array(preview.outline.strip("MZ").split(), np.int32).reshape(-1, 2)
    filled = cv2.fillPoly(np.zeros((427, 640), np.uint8), [points], 1) > 0
    white = picture[..., 0] > 127
    assert preview[:3] == (640, 427, 0)
    assert (filled & white).sum() / (filled | white).sum() > 0.97


def test_the_colorspace_lies_below_the_photo():
    y = np.ones((4, 8, 8)) * np.array([1, 0, 0, 1])[:, None, None]
    preview, picture = preview_of(np.zeros((64, 128), bool), y)
    assert preview == (128, 64, 32, "", 4)
    assert picture[80, [30, 100]].ravel().tolist() == pytest.approx([255, 0, 0, 0, 255, 0], abs=3)


def test_a_ragged_mask_has_a_short_outline():
    noise = cv2.resize(np.random.default_rng(0).random((100, 100)), (500, 500))
    assert 0 < len(preview_of(noise > 0.5)[0].outline) < 2000


def test_missed_pixels_are_blue_extra_ones_orange_and_the_rest_grey():
    label, found = np.zeros((20, 50), np.uint8), np.zeros((20, 50), bool)
    label[:, :20], label[:, 40:], found[:, 10:30], found[:, 40:] = 1, 255, True, True
    picture = error_picture(Photo(np.full((20, 50, 3), (90, 150, 240), np.uint8)), found, label)
    missed, hit, extra, background, void = picture[10, 5::10].astype(int)
    assert missed[2] - missed[0] > 100 < extra[0] - extra[2]
    assert np.ptp([hit, background, void]) == 0
