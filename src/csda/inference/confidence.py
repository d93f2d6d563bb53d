"""How far a mask can be trusted, from the network's hesitation and from how its looks differ."""

import numpy as np

DOUBTFUL = 0.8
"""A photo with a lower confidence needs review."""
UNDECIDED = 2.0
"""A logit nearer to zero than this is a hesitation."""
POSSIBLE = -1.0
"""Above this logit there may be blade, which is worth a closer look."""
SPECK = 0.001
"""A photo with a smaller share of blade counts as having none, and its doubt is against this."""
_SURELY_EMPTY = -4.0
"""Sky and ground get lower logits than this, and a blade that is taken for a tower higher ones."""
_ROOM_FOR_A_BLADE = 0.3
"""Where looks hesitate over this share of a photo, their "no blade" is worth nothing."""


def confidence(logits: np.ndarray) -> float:
    """The IoU of the strictest and the most generous reading of the logits, from 0 to 1."""
    speck = SPECK * logits.size
    strict, generous = (np.count_nonzero(logits > bar) for bar in (UNDECIDED, -UNDECIDED))
    return float((strict + speck) / (generous + speck))


def agreement(looks: np.ndarray) -> float:
    """Of what any look (n, h, w) is sure is blade, the share that no other is sure is not."""
    speck, claimed = SPECK * looks[0].size, looks.max(0) > UNDECIDED
    undisputed = claimed & (looks.min(0) > -UNDECIDED)
    return float((np.count_nonzero(undisputed) + speck) / (np.count_nonzero(claimed) + speck))


def emptiness(looks: np.ndarray, bar: float = _SURELY_EMPTY) -> float:
    """How far "no blade" can be trusted: 1 where no look (n, h, w) rises above the bar."""
    return max(0.0, 1 - float((looks.max(0) > bar).mean()) / _ROOM_FOR_A_BLADE)
