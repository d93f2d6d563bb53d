"""A photo with its blade tinted and outlined."""

import cv2
import numpy as np

_ORANGE = (255, 112, 0)
_TINT = 0.25
_STRIP_ROWS = 32
"""Few enough to stay in the processor's cache."""


def paint_overlay(pixels: np.ndarray, mask: np.ndarray) -> None:
    """Paint a boolean mask (H, W) onto RGB (H, W, 3), in place."""
    levels = mask.view(np.uint8)
    orange = np.full((_STRIP_ROWS, *pixels.shape[1:]), _ORANGE, np.uint8)
    for top in range(0, len(pixels), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        if len(blade := np.flatnonzero(mask[rows].any(0))):
            columns = slice(blade[0], blade[-1] + 1)
            part = pixels[rows, columns]
            tinted = cv2.addWeighted(part, 1 - _TINT, orange[: len(part), columns], _TINT, 0)
            cv2.copyTo(tinted, levels[rows, columns], part)
    contours, _ = cv2.findContours(levels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(pixels, contours, -1, _ORANGE, max(1, max(mask.shape) // 1000))
