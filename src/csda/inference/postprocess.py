"""Steps after the network, on logits (h, w) that are positive on blade."""

from collections.abc import Callable

import cv2
import numpy as np

from csda.inference.confidence import UNDECIDED

_SMALL = 0.02
"""A share of the photo."""
_NEXT_TO_NONE = 0.03
"""A share of the sure pixels of the main piece."""
_SURE = np.float32(4)
_FOREST_PIXELS = 4096


def drop_specks(logits: np.ndarray) -> np.ndarray:
    """Drop pieces that are small and unsure, or that hold next to none of the sure blade."""
    return drop_small_pieces(
        logits, _SMALL, logits > UNDECIDED, lambda sure, _: sure <= _NEXT_TO_NONE * sure.max()
    )


def drop_small_pieces(
    logits: np.ndarray,
    small: float,
    is_sure: np.ndarray,
    is_weak: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> np.ndarray:
    """Their logits are mirrored, not flattened, so that confidence still sees the hesitation.

    Args:
        small: The share of the photo from which a piece always stays.
        is_weak: Which pieces go, from each one's count of `is_sure` cells and its area.
    """
    count, labels, stats, _ = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))
    pieces, areas = np.asarray(labels, np.intp), stats[:, cv2.CC_STAT_AREA]
    sure = np.bincount(pieces[is_sure], minlength=count)
    is_dropped = (areas < small * logits.size) & is_weak(sure, areas)
    is_dropped[0] = False
    return np.where(is_dropped[pieces], -logits, logits) if is_dropped.any() else logits


def fill_holes(logits: np.ndarray) -> np.ndarray:
    """Fill background that blade encloses, on its own or together with one side of the frame."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(
        (logits <= 0).astype(np.uint8), connectivity=4
    )
    corner, extent = stats[:, :2], stats[:, 2:4]
    sides_touched = (corner == 0).sum(1) + (corner + extent == logits.shape[::-1]).sum(1)
    return np.where((sides_touched <= 1)[pieces] & (pieces > 0), _SURE, logits)


def fit_forest(logits: np.ndarray, pixels: np.ndarray, seed: int) -> np.ndarray:
    """Fit a random forest to this photo's colours and mask, and average it with the network."""
    from sklearn.ensemble import RandomForestClassifier

    colours = cv2.resize(pixels, logits.shape[::-1], interpolation=cv2.INTER_AREA).reshape(-1, 3)
    sample = np.random.default_rng(seed).permutation(len(colours))[:_FOREST_PIXELS]
    labels = logits.ravel()[sample] > 0
    if labels.all() or not labels.any():
        return logits
    forest = RandomForestClassifier(10, max_depth=8, random_state=seed).fit(colours[sample], labels)
    both = (forest.predict_proba(colours)[:, 1].reshape(logits.shape) + sigmoid(logits)) / 2
    both = both.clip(1e-4, 1 - 1e-4).astype(np.float32)
    return logit(both)


def greatest_width(mask: np.ndarray) -> float:
    """The diameter, in cells, of the largest disc that fits in a boolean mask."""
    return 2 * float(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3).max())


def slope_at(logits: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient (2, n) at whole places, across and down. Past the frame, logits stay level."""
    height, width = logits.shape
    across = logits[y, np.minimum(x + 1, width - 1)] - logits[y, np.maximum(x - 1, 0)]
    down = logits[np.minimum(y + 1, height - 1), x] - logits[np.maximum(y - 1, 0), x]
    return np.array([across / 2, down / 2])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """By way of tanh, which cannot overflow."""
    probability: np.ndarray = 0.5 + 0.5 * np.tanh(logits / 2)
    return probability


def logit(probability: np.ndarray) -> np.ndarray:
    logits: np.ndarray = np.log(probability / (1 - probability))
    return logits
