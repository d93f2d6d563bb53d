"""The second network's say on a photo that is still hard. It knows better what a thing is."""

from collections.abc import Callable

import cv2
import numpy as np

from csda.inference.confidence import UNDECIDED, agreement, emptiness
from csda.inference.hard_photos import is_hard, settled
from csda.inference.postprocess import greatest_width

_THIN = 1 / 8
"""Two of its patches, as a share of the frame. It would wear a thinner blade away."""
_WEIGHT = 0.7
"""Of the second network."""
_SUREST = 4.0
"""The first network counts as no surer than this, since it can be sure of no blade, and wrong."""


def second_opinion(
    first: np.ndarray, trust: float, pixels: np.ndarray, look: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, float]:
    """Both networks' logits and their agreement, or `first` and `trust` where it has no say.

    Args:
        first: The model's own logits, square and positive on blade.
        trust: How well its looks agreed.
        look: The second network, from `pixels` to square logits.
    """
    if not is_hard(first, trust):
        return first, trust
    second = cv2.resize(look(pixels), first.shape)
    looks = np.array([first, second])
    if first.max() > 0 and greatest_width(looks.max(0) > 0) < _THIN * len(first):
        return first, trust
    logits = settled(_WEIGHT * second + (1 - _WEIGHT) * first.clip(-_SUREST, _SUREST), looks)
    if logits.max() > 0:
        return logits, agreement(looks)
    # It can settle a faint doubt of the first network, but it too can take a blade for a tower.
    empty = min(emptiness(second[None]), emptiness(first[None], -UNDECIDED))
    return logits, agreement(looks) * empty
