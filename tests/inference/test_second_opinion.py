import cv2
import numpy as np
import pytest

from csda.inference.confidence import DOUBTFUL
from csda.inference.second_network import SecondNetwork
from csda.inference.second_opinion import second_opinion
from csda.synthesis.scenes.scene import generate_scene


def band(inside, outside=-8, cells=64):
    logits = np.full((cells, cells), outside, np.float32)
    logits[:, cells // 4 : cells // 2] = inside
    return logits


def test_an_easy_photo_never_meets_the_second_network():
    first = band(8)
    assert second_opinion(first, 0.9, None, look=None) == (first, 0.9)


def test_a_blade_that_the_first_network_is_sure_not_to_see_is_found_and_doubted():
    logits, trust = second_opinion(band(-15), 1, None, lambda _: band(4, -4, cells=32))
    assert np.array_equal(logits > 0, band(1) > 0)
    assert trust < DOUBTFUL


def test_a_blade_that_the_second_network_denies_is_doubted():
    assert second_opinion(band(8), 0.5, None, lambda _: band(-8))[1] < DOUBTFUL


def test_a_blade_too_thin_for_the_second_network_stays_as_it_is():
    first = band(-8)
    first[:, 20:24] = 8
    assert second_opinion(first, 0.5, None, lambda _: band(-8)) == (first, 0.5)


def test_the_doubt_between_looks_ends_where_both_networks_agree():
    logits, trust = second_opinion(band(3), 0.5, None, lambda _: band(6))
    assert np.array_equal(logits > 0, band(1) > 0)
    assert trust == 1


def test_the_second_network_settles_a_faint_doubt_about_no_blade():
    assert second_opinion(band(-3), 0.2, None, lambda _: band(-8))[1] == 1


@pytest.mark.parametrize(("first", "second"), [(-8, -1), (-8, -3), (-1, -8), (1, -8)])
def test_no_blade_is_doubted_where_either_network_hesitates(first, second):
    logits, trust = second_opinion(band(first), 1, None, lambda _: band(second))
    assert logits.max() <= 0
    assert trust < DOUBTFUL


def test_the_shipped_second_network_finds_blades_in_photos_of_any_size():
    network, scores = SecondNetwork(threads=1), []
    for seed in range(5):
        pixels, mask = generate_scene(seed, (200 + 50 * seed, 240), "blade")
        found = cv2.resize(network.look(pixels), mask.shape[::-1]) > 0
        scores.append((found & mask).sum() / (found | mask).sum())
    assert np.median(scores) > 0.85
