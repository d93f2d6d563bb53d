"""The learning rate, as a factor on the settings' rates. It keeps no state to restore."""

import math
from collections.abc import Sequence

_WARM_UP = 0.04
_PATIENCE = 3
_FLOOR = 1 / 100


def cosine(done: float) -> float:
    """A short rise and a long fall, over the share of the run that is done."""
    return max(_FLOOR, min(done / _WARM_UP, (1 + math.cos(math.pi * min(done, 1))) / 2))


def plateau(validation_losses: Sequence[float]) -> float:
    """Halved after each three epochs without a better validation loss."""
    factor, best, waited = 1.0, math.inf, 0
    for loss in validation_losses:
        best, waited = (loss, 0) if loss < best else (best, waited + 1)
        if waited == _PATIENCE:
            factor, waited = max(factor / 2, _FLOOR), 0
    return factor
