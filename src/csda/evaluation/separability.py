"""How well a colorspace keeps blade and background apart, measured without PyTorch."""

from dataclasses import dataclass

import cv2
import numpy as np

from csda.datasets.example import BACKGROUND, BLADE
from csda.photos.sizes import Size

BINS = 64

_RIDGE = 1e-10
"""Grey photos, and channels that copy each other, make S_w singular."""


@dataclass(frozen=True)
class Separability:
    """A colorspace over the labelled pixels of some photos.

    Attributes:
        fisher: Tr(S_w⁻¹ S_b).
        signs: For each channel, 1 where blade is brighter than background and -1 where darker.
        correlation: Between channels, over both classes. 0 for a channel that is constant.
        blade_variance: Within the blade, as the mean over channels.
    """

    fisher: float
    signs: list[int]
    correlation: list[list[float]]
    blade_variance: float

    @property
    def likeness(self) -> float | None:
        """The mean absolute correlation of two different channels. At 1 they are all copies."""
        pairs = np.abs(self.correlation)[np.triu_indices(len(self.signs), 1)]
        return float(pairs.mean()) if pairs.size else None


class ClassSums:
    """Running sums of background and of blade, whose size does not grow with the photos.

    Attributes:
        histograms: Pixel counts over [0, 1], shape (2, d, BINS).
    """

    def __init__(self) -> None:
        self._moments: np.ndarray = np.zeros(())
        self.histograms: np.ndarray = np.zeros((), np.int64)

    def add(self, colours: np.ndarray, label: np.ndarray) -> None:
        """`colours` is (d, h, w) in [0, 1] and `label` is (h, w). Void pixels count nowhere."""
        moments, histograms = [], []
        for value in (BACKGROUND, BLADE):
            pixels = colours[:, label == value].astype(np.float64)
            # With a row of ones, one product holds the count, the sums and the sums of products.
            with_ones = np.vstack([np.ones(pixels.shape[1]), pixels])
            moments.append(with_ones @ with_ones.T)
            histograms.append([np.histogram(row.clip(0, 1), BINS, (0, 1))[0] for row in pixels])
        self._moments = self._moments + np.array(moments)
        self.histograms = self.histograms + np.array(histograms)

    def separability(self) -> Separability | None:
        """None where a class is absent."""
        if not self._moments.ndim or not self._moments[:, 0, 0].all():
            return None
        (background, background_scatter), (blade, blade_scatter) = map(_gaussian, self._moments)
        gap = blade - background
        within = background_scatter + blade_scatter + _RIDGE * np.eye(len(gap))
        _, total = _gaussian(self._moments.sum(0))
        deviations = np.sqrt(total.diagonal().clip(_RIDGE))
        return Separability(
            fisher=float(gap @ np.linalg.solve(within, gap)),
            signs=np.sign(gap).astype(int).tolist(),
            correlation=(total / np.outer(deviations, deviations)).round(4).tolist(),
            blade_variance=float(blade_scatter.diagonal().mean()),
        )


def _gaussian(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the population covariance."""
    averages = moments / moments[0, 0]
    mean = averages[0, 1:]
    return mean, averages[1:, 1:] - np.outer(mean, mean)


def label_at(label: np.ndarray, size: Size) -> np.ndarray:
    """The label at the centres of a coarser grid."""
    return cv2.resize(label, size, interpolation=cv2.INTER_NEAREST_EXACT)


def standard_colorspaces(pixels: np.ndarray) -> dict[str, np.ndarray]:
    """8-bit RGB (h, w, 3) in each space, as (3, h, w) in [0, 1]. Hue is cut open at red."""
    rgb = pixels.astype(np.float32) / 255
    spaces = {
        "RGB": rgb,
        "HSV": cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV) / (360, 1, 1),
        "Lab": (cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab) + np.array([0, 128, 128])) / (100, 255, 255),
    }
    return {name: colours.transpose(2, 0, 1) for name, colours in spaces.items()}
