"""What lies behind a turbine: sky, cloud, fields, scrub, sea and snow."""

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.scenes.skins import Shape
from csda.synthesis.textures import blend, flat, log_uniform, noise, shade, vary

_EARTH = (
    (70, 105, 50),
    (35, 60, 35),
    (120, 135, 70),
    (165, 140, 100),
    (110, 85, 60),
    (190, 175, 135),
)


def backdrop(rng: Generator, shape: Shape) -> np.ndarray:
    """A view up into the sky, down at the ground, or towards the horizon."""
    view = rng.random()
    if view < 0.27:
        return sky(rng, shape)
    kind = rng.choice(4, p=[0.35, 0.25, 0.25, 0.15])
    ground = (_fields, _scrub, _sea, _snow)[kind](rng, shape)
    if view < 0.55:
        return ground
    above = sky(rng, shape)
    if kind == 2 and rng.random() < 0.4:  # Calm water, which mirrors the sky.
        ground = cv2.addWeighted(cv2.flip(above, 0), rng.uniform(0.5, 0.8), ground, 0.2, 0)
    hills = 0 if kind == 2 else log_uniform(rng, 0.002, 0.05)
    horizon = rng.uniform(0.1, 0.85) + hills * noise(rng, (1, shape[1]), (1, 3), 5)
    below = np.linspace(0, 1, shape[0], dtype=np.float32)[:, None] - horizon
    haze = rng.uniform(0.2, 1) * np.exp(-below.clip(0) / rng.uniform(0.03, 0.3))
    ground = blend(ground, above.mean((0, 1)), haze)
    return blend(above, ground, below * shape[0] + 0.5)


def ground_colour(pixels: np.ndarray) -> np.ndarray:
    """The mean colour of a picture's lower half."""
    return np.array(cv2.mean(pixels[len(pixels) // 2 :])[:3])


def sky(rng: Generator, shape: Shape) -> np.ndarray:
    kind = rng.random()
    if kind < 0.25:  # High up, or exposed for a sunlit blade.
        top = vary(rng, (25, 85, 170), 0.45)
        bottom = top + rng.uniform(0, 0.9) * (vary(rng, (140, 195, 235)) - top)
    elif kind < 0.6:
        top, bottom = vary(rng, (70, 130, 205), 0.3), vary(rng, (165, 195, 225))
    elif kind < 0.92:
        top = vary(rng, (205, 210, 217), 0.3)
        bottom = top * rng.uniform(0.9, 1.2)
    else:
        top, bottom = vary(rng, (120, 130, 170)), vary(rng, (240, 190, 140))
    column = np.linspace(top, bottom, shape[0]).clip(0, 255).astype(np.uint8)
    pixels = cv2.repeat(column[:, None], 1, shape[1])
    if rng.random() < 0.5:
        density = noise(
            rng, shape, (rng.uniform(2, 7), rng.uniform(1, 4)), 6, rng.uniform(0.45, 0.6)
        )
        gain = 1 - rng.uniform(0, 0.15) * (density + noise(rng, shape, (4, 3), 3)).clip(0)
        cloud = shade(flat(shape, vary(rng, (232, 234, 238), 0.12)), gain)
        pixels = blend(pixels, cloud, (density - rng.uniform(-1, 1)) * log_uniform(rng, 0.3, 3))
    return pixels


def _earth(rng: Generator) -> np.ndarray:
    return vary(rng, _EARTH[rng.integers(len(_EARTH))], 0.25)


def _fields(rng: Generator, shape: Shape) -> np.ndarray:
    count = int(log_uniform(rng, 3, 16))
    plots = np.array([[_earth(rng) for _ in range(4)] for _ in range(3)]).reshape(-1, 3)
    plan = plots.clip(0, 255).astype(np.uint8)[rng.integers(12, size=(count * 3, count))]
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 180), max(shape) / count)
    turn[1] *= rng.uniform(0.3, 1)
    ground = cv2.warpAffine(plan, turn, shape[::-1], None, cv2.INTER_NEAREST, cv2.BORDER_WRAP)
    ground = blend(ground, vary(rng, (30, 50, 30)), noise(rng, shape, (10, 8), 5, 0.8) * 3 - 5)
    return shade(ground, 1 + rng.uniform(0.03, 0.12) * noise(rng, shape, (8, 8), 6, 0.85))


def _scrub(rng: Generator, shape: Shape) -> np.ndarray:
    cells = log_uniform(rng, 3, 30)
    bushes = noise(rng, shape, (cells, cells), 5, 0.75) * rng.uniform(0.5, 3) + rng.uniform(-1, 1)
    ground = blend(flat(shape, _earth(rng)), _earth(rng), bushes)
    return shade(ground, 1 + rng.uniform(0.05, 0.25) * noise(rng, shape, (20, 20), 5, 0.9))


def _sea(rng: Generator, shape: Shape) -> np.ndarray:
    colour = vary(rng, ((35, 80, 125), (55, 95, 100), (105, 120, 130))[rng.integers(3)], 0.35)
    cells = log_uniform(rng, 8, 60)
    waves = noise(rng, shape, (cells, cells / rng.uniform(2, 6)), 4, 0.8)
    swell = 0.06 * noise(rng, shape, (4, 2))
    sea = shade(flat(shape, colour), 1 + log_uniform(rng, 0.02, 0.2) * waves + swell)
    return blend(sea, vary(rng, (225, 230, 235), 0.1), (waves - rng.uniform(1.8, 4)) * 2)


def _snow(rng: Generator, shape: Shape) -> np.ndarray:
    drifts = 1 + rng.uniform(0.015, 0.06) * noise(rng, shape, (6, 4), 6, 0.7)
    snow = shade(flat(shape, vary(rng, (215, 222, 235), 0.15)), drifts)
    trees = noise(rng, shape, (40, 40), 3, 0.8) + noise(rng, shape, (4, 3)) - rng.uniform(0.5, 2.5)
    return blend(snow, vary(rng, (50, 55, 50), 0.4), trees * 2)
