"""A technician's hand in the picture, as in photos taken from a rope or a platform."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.overlays import any_colour
from csda.synthesis.planes import Planes
from csda.synthesis.textures import blend, flat, log_uniform, noise, shade

_DARK_SKIN, _PALE_SKIN = np.array([95, 62, 48]), np.array([232, 182, 160])


def add_hand(rng: Generator, planes: Planes) -> Planes:
    """It reaches in, bare or gloved, perhaps with a tool. What it hides is no longer blade."""
    size = len(planes.blade)
    heading = rng.uniform(0, math.tau)
    way = np.array([math.cos(heading), math.sin(heading)])
    palm_width = size * log_uniform(rng, 0.1, 0.9)
    # Of a near hand, only the fingers show.
    inside = min(palm_width * rng.uniform(-0.7, 1), 0.6 * size - 1.2 * palm_width)
    palm = size / 2 - way / np.abs(way).max() * (size / 2 - inside)
    skin = _DARK_SKIN + rng.random() * (_PALE_SKIN - _DARK_SKIN)
    colour = skin if rng.random() < 0.55 else any_colour(rng)

    def reach(start: np.ndarray, turn: float, length: float) -> np.ndarray:
        step = np.array([math.cos(heading + turn), math.sin(heading + turn)])
        return np.asarray(start + step * length * palm_width)

    # Each from one point to another, with its width in palms and its colour.
    limbs: list[tuple[np.ndarray, np.ndarray, float, np.ndarray]] = []
    if rng.random() < 0.3:
        tool = reach(palm, rng.normal(0, 0.8), rng.uniform(1.2, 2.5))
        limbs.append((palm, tool, rng.uniform(0.08, 0.3), any_colour(rng)))
    spread = rng.uniform(0.03, 0.25)
    for finger in (-1.5, -0.5, 0.5, 1.5):
        knuckle = reach(palm, finger * 0.5, 0.5)
        length = rng.uniform(0.55, 0.9) if rng.random() < 0.7 else 0.2
        limbs.append((knuckle, reach(knuckle, finger * spread, length), 0.24, colour))
    limbs.append((palm, reach(palm, rng.choice([-1, 1]) * rng.uniform(0.8, 1.4), 1), 0.28, colour))
    limbs.append((palm, reach(palm, math.pi, 0.4), 1, colour))
    sleeve = any_colour(rng) if rng.random() < 0.7 else skin
    limbs.append((reach(palm, math.pi, 1.1), reach(palm, math.pi, 8), 0.95, sleeve))

    hand, cover = np.zeros_like(planes.pixels), np.zeros_like(planes.blade)
    rounding = rng.uniform(0.2, 0.6)
    for start, end, width, paint in limbs:
        ends = start.astype(int).tolist(), end.astype(int).tolist()
        thickness = max(1, int(width * palm_width))
        cv2.line(cover, *ends, 255, thickness, cv2.LINE_AA)
        for inset in np.linspace(0, 0.8, 5):  # Lighter towards its middle, so that it looks round.
            lit = paint * (1 - rounding * (1 - inset) ** 2)
            cv2.line(hand, *ends, lit.tolist(), 1 + int(thickness * (1 - inset)) + 2 * (not inset))
    creases = log_uniform(rng, 0.02, 0.2) * noise(rng, hand.shape, (12, 12), 4, 0.8)
    hand = shade(cv2.GaussianBlur(hand, (0, 0), 1), 1 + creases)
    opacity = cv2.GaussianBlur(cover, (0, 0), log_uniform(rng, 0.4, 2)) / np.float32(255)

    offset = np.column_stack([np.eye(2), rng.normal(0, 0.3 * palm_width, 2)])
    shadow = cv2.warpAffine(opacity, offset, (size, size), borderMode=cv2.BORDER_REPLICATE)
    shadow = cv2.blur(shadow, (int(log_uniform(rng, 2, 25)),) * 2) * planes.blade / 255
    pixels = blend(planes.pixels, flat(hand.shape, np.zeros(3)), shadow * rng.uniform(0, 0.6))
    blade, void = ((plane * (1 - opacity)).round().astype(np.uint8) for plane in list(planes)[1:])
    return Planes(blend(pixels, hand, opacity), blade, void)
