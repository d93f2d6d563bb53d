"""The bundled model on real photos. When a better model is bundled, raise these floors."""

import numpy as np
import pytest

from benchmarks.cameras import score
from csda import Segmenter
from csda.evaluation.scores import MISS


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter(threads=1)


def test_it_holds_on_other_cameras_and_loses_no_blade_silently(segmenter, real_data):
    outcomes = score(segmenter, real_data, "cameras")
    assert np.mean([photo.iou for photo in outcomes]) > 0.96
    assert [photo.name for photo in outcomes if photo.iou < MISS and not photo.needs_review] == []
    assert [photo.name for photo in outcomes if photo.loses_blade] == []
    assert sum(photo.needs_review for photo in outcomes) <= 13


def test_it_holds_on_close_ups_and_flags_few(segmenter, real_data):
    outcomes = score(segmenter, real_data, "closeups")
    assert np.mean([photo.iou for photo in outcomes]) > 0.965
    assert sum(photo.needs_review for photo in outcomes) <= 3


def test_it_seldom_finds_a_blade_where_there_is_no_turbine(segmenter, real_data):
    assert sum(photo.iou == 1 for photo in score(segmenter, real_data, "backdrops")) >= 61
