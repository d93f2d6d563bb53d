import io

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from matplotlib.path import Path as Polygon
from PIL import Image

from csda.batch.png import mask_png
from csda.inference.runs import Runs

sizes = st.tuples(st.integers(1, 200), st.integers(1, 200))
seeds = st.integers(0, 1000)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=30)))
def test_a_mask_survives_runs_and_png(mask):
    runs = Runs.from_mask(mask)
    assert np.array_equal(runs.to_mask(), mask)
    assert runs.area == mask.sum()
    assert np.array_equal(Image.open(io.BytesIO(mask_png(runs))), mask * 255)


def test_a_png_of_many_strips_is_read_by_libpng():
    mask = np.random.default_rng(0).random((1500, 901)) < 0.5
    png = np.frombuffer(mask_png(Runs.from_mask(mask)), np.uint8)
    assert np.array_equal(cv2.imdecode(png, cv2.IMREAD_UNCHANGED), mask * np.uint8(255))


@given(seeds, sizes)
def test_runs_are_the_logits_enlarged_and_then_thresholded(seed, size):
    logits = np.random.default_rng(seed).normal(size=(9, 12)).astype(np.float32)
    enlarged = cv2.resize(logits, size)
    differs = Runs.from_logits(logits, size).to_mask() != (enlarged > 0)
    assert np.abs(enlarged[differs]).max(initial=0) < 1e-4


def test_a_diagonal_edge_enlarged_twenty_times_is_straight():
    y, x = np.mgrid[:16, :16].astype(np.float32)
    mask = Runs.from_logits(x - y + 0.01, (320, 320)).to_mask()
    assert np.array_equal(mask.argmax(1)[20:300], np.arange(20, 300))


@given(seeds, sizes)
def test_an_outline_covers_the_pixel_centres_inside_it(seed, size):
    triangle = np.random.default_rng(seed).uniform(-0.3, 1.3, (3, 2)) * size
    centres = np.dstack(np.meshgrid(*map(np.arange, size))) + 0.5
    inside = Polygon(triangle).contains_points(centres.reshape(-1, 2))
    assert np.array_equal(Runs.from_outlines([triangle], size).to_mask().ravel(), inside)
