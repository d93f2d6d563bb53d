import numpy as np
import pytest

from csda.datasets.example import VOID
from csda.evaluation.separability import ClassSums, standard_colorspaces


def test_sums_over_two_photos_give_the_worked_example():
    sums = ClassSums()
    sums.add(np.array([[[0.1, 0.3, 0.5]], [[0.2, 0.6, 1.0]]]), np.array([[0, 0, VOID]]))
    assert sums.separability() is None
    sums.add(np.array([[[0.2, 0.9, 0.7]], [[0.7, 0.3, 0.5]]]), np.array([[0, 1, 1]]))
    found = sums.separability()
    assert found.fisher == pytest.approx(22.464286)
    assert found.signs == [1, -1]
    assert found.blade_variance == pytest.approx(0.01)
    expected = np.corrcoef([0.1, 0.3, 0.2, 0.9, 0.7], [0.2, 0.6, 0.7, 0.3, 0.5])
    assert np.allclose(found.correlation, expected, atol=1e-4)
    assert found.likeness == pytest.approx(abs(expected[0, 1]), abs=1e-4)
    assert np.flatnonzero(sums.histograms[1, 0]).tolist() == [int(0.7 * 64), int(0.9 * 64)]


def test_copied_and_constant_channels_add_nothing_to_the_fisher_criterion():
    grey, label = np.array([[0.1, 0.3, 0.6, 0.8]]), np.array([[0, 0, 1, 1]])
    sums = ClassSums()
    sums.add(np.array([grey, grey, grey * 0]), label)
    found = sums.separability()
    assert found.fisher == pytest.approx(0.5**2 / (0.01 + 0.01))
    assert found.correlation[0] == [1, 1, 0]


def test_pure_green_has_its_textbook_values():
    spaces = standard_colorspaces(np.array([[[0, 255, 0]]], np.uint8))
    assert spaces["HSV"].ravel() == pytest.approx([1 / 3, 1, 1], abs=1e-4)
    lab = spaces["Lab"].ravel() * (100, 255, 255) - (0, 128, 128)
    assert lab == pytest.approx([87.7, -86.2, 83.2], abs=0.1)
