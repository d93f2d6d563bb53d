"""What comes between a scene and the viewer: ropes, captions, an inspector's marks and borders.

Without them a network learns that whatever lies behind a sharp line is background.
"""

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.planes import Planes
from csda.synthesis.textures import blend, log_uniform

_SIGNS = list("ABDEGKLMNRSTVWmost0123456789012345-:. ")


def any_colour(rng: Generator) -> np.ndarray:
    """Dark, pale or bright."""
    kind = rng.random()
    if kind < 0.55:
        return np.full(3, rng.uniform(0, 70) if kind < 0.33 else rng.uniform(200, 255))
    return rng.permutation([rng.uniform(120, 255), rng.uniform(0, 255), rng.uniform(0, 60)])


def write(rng: Generator, pixels: np.ndarray, centre: tuple[int, int], height: float) -> np.ndarray:
    text = "".join(rng.choice(_SIGNS, rng.integers(2, 6 if height > 20 else 24)))
    font, weight = int(rng.choice([0, 2, 3])), 1 + int(height / rng.uniform(5, 20))
    start = int(centre[0] - 0.4 * height * len(text)), int(centre[1] + height / 2)
    colour = any_colour(rng).tolist()
    return cv2.putText(pixels.copy(), text, start, font, height / 22, colour, weight, cv2.LINE_AA)


def overlay(rng: Generator, planes: Planes) -> Planes:
    """The label stays, since these are thin and the blade goes on behind them."""
    size = len(planes.blade)
    pixels, colour = planes.pixels.copy(), any_colour(rng).tolist()
    for kind in rng.random(rng.integers(1, 4)):
        (x, y), weight = rng.integers(size, size=2).tolist(), int(rng.choice([1, 1, 1, 2, 2, 3]))
        if kind < 0.4:
            ends = rng.normal(0, (0.4, 1)) * size * np.array([[1], [-1]]) + (x, y)
            start, end = ends.astype(int).tolist()
            cv2.line(pixels, start, end, colour, weight, cv2.LINE_AA)
        elif kind < 0.7:
            y = y if rng.random() < 0.4 else int(size * rng.choice([0.05, 0.95]))
            pixels = write(rng, pixels, (x, y), size * log_uniform(rng, 0.015, 0.06))
        else:
            width, height = (size * rng.uniform(0.05, 0.5, 2)).astype(int).tolist()
            box = x - width // 2, y - height // 2, width, height
            if kind < 0.9:
                cv2.rectangle(pixels, box, colour, weight)
            else:
                cv2.ellipse(pixels, ((x, y), (width, height), 0), colour, weight, cv2.LINE_AA)
    return Planes(pixels, planes.blade, planes.void)


def borders(rng: Generator, planes: Planes) -> Planes:
    """The bars and wedges that letterboxing, stabilising or levelling leave."""
    size = len(planes.blade)
    angle, sides = rng.normal(0, 9), np.full(2, float(size))
    if rng.random() < 0.4:
        angle = 0
        sides[int(rng.random() < 0.75)] *= rng.uniform(0.55, 0.9)
    frame = cv2.boxPoints(((size / 2, size / 2), sides.tolist(), angle))
    kept = cv2.fillConvexPoly(np.zeros((size, size), np.uint8), frame.round().astype(np.int32), 1)
    level = rng.choice([0, 114, 255], p=[0.75, 0.08, 0.17])
    return Planes(
        blend(planes.pixels, np.full(3, level), 1 - kept), planes.blade * kept, planes.void * kept
    )
