"""Which photos get more time, and what stays of several looks at one."""

import numpy as np

from csda.inference.confidence import DOUBTFUL, POSSIBLE, UNDECIDED, confidence
from csda.inference.postprocess import drop_small_pieces

_NO_BLADE = 0.005
"""With a smaller share of sure blade, a photo is hard: a lost blade causes no hesitation."""
_SMALL = 0.05
"""A share of the photo."""
_CONFIRMED = 0.25
"""The share of a small piece that all looks must see for it to stay."""


def is_hard(logits: np.ndarray, trust: float = 1.0) -> bool:
    """`trust` is how well the looks behind the logits agreed."""
    return confidence(logits) * trust < DOUBTFUL or bool((logits > UNDECIDED).mean() < _NO_BLADE)


def settled(mean: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """The mean of the looks (n, h, w), without the small pieces that they do not all see."""
    is_confirmed = (looks.min(0) > 0) & (mean > UNDECIDED)
    logits = drop_small_pieces(
        mean, _SMALL, is_confirmed, lambda confirmed, areas: confirmed < _CONFIRMED * areas
    )
    # Where several looks have turned all down, no closer look may take it up again.
    return logits if logits.max() > 0 else np.minimum(logits, POSSIBLE)
