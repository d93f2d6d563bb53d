from itertools import combinations, pairwise

import numpy as np
import pytest

from csda.labels.outlines import mask_to_outlines, tolerance
from csda.labels.shortcuts import fewest_points


def stray(points, kept):
    """How far a point lies from the segment that passes it, found by sampling the segments."""
    gaps = []
    for start, end in pairwise(kept):
        line = np.linspace(points[start], points[end], 200)
        gaps += [np.abs(line - point).min() for point in points[start:end]]
    return max(gaps)


@pytest.mark.parametrize("seed", range(6))
def test_no_choice_of_fewer_points_stays_as_near(seed):
    points = np.arange(11) * 3 + 1j * np.random.default_rng(seed).normal(0, 1.5, 11).cumsum()
    kept = fewest_points(points, 1.0, np.arange(11))
    assert (kept[0], kept[-1]) == (0, 10)
    assert stray(points, kept) <= 1.01
    fewer = combinations(range(1, 10), len(kept) - 3)
    assert all(stray(points, [0, *inner, 10]) > 1 for inner in fewer)


def test_an_edge_that_wavers_within_the_slack_is_one_line():
    points = np.arange(200) * 2 + 0.9j * np.sin(np.arange(200) * np.pi * 9 / 199)
    assert fewest_points(points, 1.0, np.arange(200)) == [0, 199]


def test_a_line_that_doubles_back_keeps_its_turn():
    points = np.array([0, 5, 10, 15, 10, 6], complex)
    assert fewest_points(points, 1.0, np.arange(6)) == [0, 3, 5]


def test_a_disc_gets_about_the_sides_that_geometry_asks_for():
    y, x = np.ogrid[:3000, :3000]
    disc = (x - 1500) ** 2 + (y - 1500) ** 2 < 1300**2
    # The steps of the pixels use up half a diagonal of the tolerance.
    fewest = np.pi / np.arccos(1 - (tolerance(disc) - 0.5**0.5) / 1300)
    (outline,) = mask_to_outlines(disc)
    assert 0.9 * fewest < len(outline) < 1.1 * fewest
