import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from csda.labels.rle import mask_to_rle, rle_to_patch


def decoded(rle):
    frame = np.zeros(rle["size"], np.uint8)
    rle_to_patch(rle).paint(frame, 1)
    return frame


@given(seed=st.integers(0, 999), grain=st.integers(1, 40), cut=st.floats(0, 1))
def test_what_pycocotools_encodes_is_decoded_exactly(seed, grain, cut):
    mask = cv2.resize(np.random.default_rng(seed).random((grain, grain)), (211, 307)) >= cut
    assert np.array_equal(decoded(mask_to_rle(mask)), mask)


def test_only_the_box_around_a_mask_is_made():
    mask = np.zeros((900, 1200), bool)
    mask[800:803, 1000:1005] = True
    patch = rle_to_patch(mask_to_rle(mask))
    assert (patch.left, patch.top, patch.pixels.shape) == (1000, 800, (3, 5))


@pytest.mark.parametrize("kept", [0, 1, 3, -1])
def test_runs_that_end_early_are_refused(kept):
    rle = mask_to_rle(np.pad(np.ones((5, 5), bool), 30))
    with pytest.raises(ValueError, match="run lengths"):
        rle_to_patch(rle | {"counts": rle["counts"][:kept]})
