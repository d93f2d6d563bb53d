import cv2
import numpy as np
import pytest

from csda.inference.runs import Runs
from csda.inference.tiles import look_at_tiles
from csda.photos.decode import Photo

SIZE = 128


def bright_is_blade(pixels):
    """Stands in for a network whose edges are off by about one of its cells."""
    half = cv2.resize(pixels[..., 0], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return (cv2.blur(half.astype(np.float32), (5, 5)) - 80) / 16


@pytest.fixture(scope="module")
def truth():
    return cv2.line(np.zeros((600, 900), np.uint8), (100, 0), (700, 480), 255, 110)


def looks(truth, look):
    photo = Photo(np.dstack([truth] * 3))
    first = bright_is_blade(photo.resized((SIZE, SIZE)))
    both = first, look_at_tiles(first, photo, SIZE, look)
    return [Runs.from_logits(logits, photo.size).to_mask() for logits in both]


def test_tiles_bring_the_edge_nearer(truth):
    first, tiled = ((mask != (truth > 0)).sum() for mask in looks(truth, bright_is_blade))
    assert tiled < 0.9 * first


@pytest.mark.parametrize("logit", [-30, 30])
def test_tiles_that_mistake_everything_change_next_to_nothing(truth, logit):
    first, tiled = looks(truth, lambda pixels: np.full((SIZE // 2,) * 2, logit, np.float32))
    assert (first != tiled).sum() < 0.005 * first.sum()


def test_no_tile_is_looked_at_without_an_edge():
    assert not looks(np.zeros((600, 900), np.uint8), look=None)[1].any()


def test_no_tile_is_looked_at_in_a_small_photo(truth):
    assert np.array_equal(*looks(cv2.resize(truth, (225, 150)), look=None))
