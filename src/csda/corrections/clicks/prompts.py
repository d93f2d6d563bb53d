"""What the click network is told besides the photo, in training and in use."""

from collections.abc import Sequence

import cv2
import numpy as np

from csda.corrections.clicks.click import Click
from csda.corrections.clicks.flood import flood

SIZE = 256
"""The side of the network's photo. Its prompts and its logits have half as many cells."""
PLANES = 7
MASK, BACKGROUND_CLICKS, BLADE_CLICKS, LAST_CLICK = 0, 1, 2, 3
BACKGROUND_GLOW, BLADE_GLOW, FLOOD = 4, 5, 6

_DOT, _GLOW = 2.5, 24.0
"""In cells, the radius of a click's mark, and of the glow that tells how far the last one is."""


def draw_prompts(pixels: np.ndarray, mask: np.ndarray, clicks: Sequence[Click]) -> np.ndarray:
    """Float32 planes (PLANES, n, n).

    They are the mask, the clicks on background, those on blade, the last click alone, its glow if
    it is on background, its glow if it is on blade, and the guess of `flood`.

    Args:
        pixels: The photo (2n, 2n, 3).
        mask: Each cell's share of blade so far, shape (n, n).
    """
    prompts = np.zeros((PLANES, *mask.shape), np.float32)
    prompts[MASK] = 2 * mask - 1
    centres = np.arange(len(mask), dtype=np.float32) + 0.5
    for x, y, is_blade in clicks:
        distance = np.sqrt((centres - x * len(mask)) ** 2 + (centres[:, None] - y * len(mask)) ** 2)
        prompts[LAST_CLICK] = (1 - distance / _DOT).clip(0)
        plane = BLADE_CLICKS if is_blade else BACKGROUND_CLICKS
        prompts[plane] = np.maximum(prompts[plane], prompts[LAST_CLICK])
    prompts[BLADE_GLOW if is_blade else BACKGROUND_GLOW] = _GLOW / (_GLOW + distance)
    halved = cv2.resize(pixels, mask.shape, interpolation=cv2.INTER_AREA)
    prompts[FLOOD] = 2.0 * flood(halved, mask > 0.5, clicks) - 1
    return prompts
