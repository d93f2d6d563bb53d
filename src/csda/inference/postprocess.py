"""Steps after the network, on logits (h, w) that are positive on blade."""

from collections.abc import Sequence

import cv2
import numpy as np

from csda.choices import Step

_SURE = np.float32(4)
_FOREST_PIXELS = 4096


def postprocess(
    logits: np.ndarray, pixels: np.ndarray, steps: Sequence[Step], seed: int
) -> np.ndarray:
    """`pixels` is the RGB photo as the network saw it."""
    for step in steps:
        logits = fill_holes(logits) if step == "fill-holes" else fit_forest(logits, pixels, seed)
    return logits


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


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """By way of tanh, which cannot overflow."""
    probability: np.ndarray = 0.5 + 0.5 * np.tanh(logits / 2)
    return probability


def logit(probability: np.ndarray) -> np.ndarray:
    logits: np.ndarray = np.log(probability / (1 - probability))
    return logits
