import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from sklearn import metrics

from csda.evaluation.scores import count_pixels, summarise


def blobs(seed, shape=(240, 320)):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 8)
    return field > np.median(field)


@given(st.integers(0, 1000))
def test_scores_match_scikit_learn_outside_the_void(seed):
    found, truth, void = (blobs(seed + offset, (30, 40)) for offset in range(3))
    void[:20] = False
    scores = count_pixels(found, np.where(void, 255, truth).astype(np.uint8)).scores()
    pair = truth[~void], found[~void]
    assert scores["iou"] == pytest.approx(metrics.jaccard_score(*pair))
    assert scores["miou"] == pytest.approx(metrics.jaccard_score(*pair, average="macro"))
    assert scores["f1"] == pytest.approx(metrics.f1_score(*pair))
    assert scores["precision"] == pytest.approx(metrics.precision_score(*pair))
    assert scores["recall"] == pytest.approx(metrics.recall_score(*pair))
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))


@pytest.mark.parametrize("margin", [0, 40])
def test_boundary_iou_matches_a_distance_transform_that_ignores_the_frame(margin):
    truth = np.pad(blobs(0, (240 - 2 * margin, 320 - margin)), ((margin, margin), (0, margin)))
    found = np.roll(truth, 1, axis=0)
    # The diagonal is 400 pixels, so the band is 2.
    bands = [mask & (ndimage.distance_transform_cdt(mask) <= 2) for mask in (truth, found)]
    expected = metrics.jaccard_score(*(band.ravel() for band in bands))
    scores = count_pixels(found, truth.astype(np.uint8)).scores()
    assert scores["boundary_iou"] == expected
    assert scores["accuracy"] == pytest.approx((found == truth).mean())


@pytest.mark.parametrize(("found", "truth"), [(0, 0), (1, 1), (0, 1), (1, 0)])
def test_empty_and_full_masks_score_one_when_they_agree_and_zero_when_not(found, truth):
    counts = count_pixels(np.full((9, 9), found, bool), np.full((9, 9), truth, np.uint8))
    assert set(counts.scores().values()) == {found == truth}


def test_the_mean_weighs_photos_and_the_pooled_score_weighs_pixels():
    right = count_pixels(np.ones((3, 3), bool), np.ones((3, 3), np.uint8))
    wrong = count_pixels(np.zeros((1, 1), bool), np.ones((1, 1), np.uint8))
    summary = summarise([right, wrong])
    assert (summary["mean"]["iou"], summary["pooled"]["iou"], summary["misses"]) == (0.5, 0.9, 1)
