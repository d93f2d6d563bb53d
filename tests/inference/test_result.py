import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from csda import CsdaError, Result
from csda.inference.region import Region
from csda.inference.runs import Runs
from csda.photos.decode import Photo

PIXELS = np.random.default_rng(0).integers(1, 256, (300, 400, 3), np.uint8)
SURE, DOUBTFUL = 1.0, 0.0


def result_of(box=(100, 50, 140, 250), confidence=SURE):
    mask = np.zeros((300, 400), bool)
    mask[box[1] : box[3], box[0] : box[2]] = True
    return Result(Photo(PIXELS), Runs.from_mask(mask), None, None, confidence)


def grown(mask, margin):
    y, x = np.ogrid[-margin : margin + 1, -margin : margin + 1]
    return cv2.dilate(mask.view(np.uint8), (x * x + y * y <= margin**2).view(np.uint8)) > 0


@given(st.integers(0, 999), st.integers(0, 40), st.integers(1, 17), st.integers(1, 17))
def test_a_region_is_the_mask_dilated_by_a_disc(seed, margin, width, height):
    random = np.random.default_rng(seed)
    mask = cv2.dilate((random.random((61, 83)) < 0.0006).view(np.uint8), np.ones((2, 5))) > 0
    region, expected = Region(Runs.from_mask(mask), margin), grown(mask, margin)
    cells = [
        [expected[y : y + height, x : x + width].any() for x in range(0, 83, width)]
        for y in range(0, 61, height)
    ]
    assert region.cells((width, height)).tolist() == cells
    corners = random.integers(0, 90, (40, 2))
    boxes = np.hstack([corners, corners + np.array([width, height])])
    assert region.touches(boxes).tolist() == [expected[t:b, x:r].any() for x, t, r, b in boxes]


def test_a_margin_of_more_spans_than_are_merged_at_once():
    mask = np.zeros((1500, 900), bool)
    mask[300:1200, 400:420:4] = True
    assert np.array_equal(Region(Runs.from_mask(mask), 40).cells(), grown(mask, 40))


def test_the_hand_off_keeps_the_blade_and_its_margin():
    result = result_of()
    assert result.bbox == (100, 50, 140, 250)
    assert np.array_equal(result.cutout(), PIXELS * grown(result.mask, 10)[..., None])
    assert np.array_equal(result.cutout(0), PIXELS * result.mask[..., None])
    tiles = result.tiles(128)
    assert [box[:2] for box, _ in tiles] == [(x, y) for y in (0, 128, 172) for x in (0, 128)]
    for (left, top, right, bottom), pixels in tiles:
        assert pixels.shape == (128, 128, 3)
        assert np.array_equal(pixels, PIXELS[top:bottom, left:right])
    boxes = [(110, 60, 110, 60), (149.5, 60, 160, 70), (150, 60, 160, 70), (-50, -50, 999, 999)]
    assert result.on_blade(boxes).tolist() == [True, True, False, True]
    assert result.on_blade(boxes, margin=0).tolist() == [True, False, False, True]
    assert result.on_blade([]).shape == (0,)


def test_tiles_overlap_as_asked_and_shrink_to_a_small_photo():
    boxes = [box for box, _ in result_of((0, 0, 400, 5)).tiles(200, overlap=50)]
    assert boxes == [(0, 0, 200, 200), (150, 0, 350, 200), (200, 0, 400, 200)]
    assert [box for box, _ in result_of().tiles(1024)] == [(0, 0, 400, 300)]


def test_without_a_blade_nothing_is_kept():
    result = result_of((0, 0, 0, 0))
    assert (result.bbox, result.tiles(), result.cutout().any()) == (None, [], False)
    assert result.on_blade([(0, 0, 400, 300)]).tolist() == [False]


@pytest.mark.parametrize("box", [(0, 0, 0, 0), (100, 50, 140, 250)])
def test_a_photo_that_needs_review_keeps_its_whole_frame(box):
    result = result_of(box, DOUBTFUL)
    assert result.bbox == (box if any(box) else None)
    assert np.array_equal(result.cutout(0), PIXELS)
    assert len(result.tiles(100)) == 12
    assert result.on_blade([(390, 0, 400, 5), (400, 0, 410, 5)]).tolist() == [True, False]


@pytest.mark.parametrize(
    "call",
    [
        lambda result: result.tiles(0),
        lambda result: result.tiles("big" * 999),
        lambda result: result.tiles(64, overlap=64),
        lambda result: result.cutout(-1),
        lambda result: result.cutout(0.02),
        lambda result: result.on_blade((1, 2, 3, 4)),
        lambda result: result.on_blade([(1, 2, 3)]),
        lambda result: result.on_blade([(1, 2, 3, 4), (1,)]),
        lambda result: result.on_blade([(50, 50, 10, 10)]),
        lambda result: result.on_blade([(1, 2, 3, float("nan"))]),
        lambda result: result.on_blade(None),
    ],
)
def test_a_wrong_argument_gets_a_short_error(call):
    with pytest.raises(CsdaError, match=r"^.{20,120}$"):
        call(result_of())


def test_a_result_shows_itself_and_pickles():
    result = pickle.loads(pickle.dumps(result_of(confidence=DOUBTFUL)))
    assert repr(result) == "<Result 400x300, 6.7% blade, confidence 0.00, needs review>"
    shown = Photo(result._repr_jpeg_()).pixels().astype(int)
    warmth = shown[..., 0] - shown[..., 2]
    assert warmth[result.mask].mean() > 50 > 5 > abs(warmth[:, 150:].mean())
    assert np.array_equal(result.photo.pixels(), PIXELS)
