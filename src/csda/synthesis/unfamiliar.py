"""Backdrops like no training site's, so that a network takes no unfamiliar thing for a blade."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.textures import blend, log_uniform, noise, shade


def make_unfamiliar(rng: Generator, backdrop: np.ndarray) -> np.ndarray:
    """A square backdrop with other things on it, in other colours, or out of focus."""
    kind = rng.random()
    if kind < 0.16:
        return _calm_water(rng, backdrop)
    if kind < 0.36:
        return _near_thing(rng, backdrop)
    if kind < 0.6:
        backdrop = _jumble(rng, backdrop)
    elif kind < 0.7:
        backdrop = _furrows(rng, backdrop)
    elif kind < 0.8:
        backdrop = _crumple(rng, backdrop)
    if rng.random() < 0.6:
        backdrop = _recolour(rng, backdrop)
    if rng.random() < 0.25:
        backdrop = cv2.GaussianBlur(backdrop, (0, 0), log_uniform(rng, 0.8, 5))
    return backdrop


def _calm_water(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Half of the frame, smooth and with a straight edge like a blade, mirroring the rest."""
    size = len(pixels)
    horizon = int(size * rng.uniform(0.35, 0.7))
    water = cv2.resize(cv2.flip(pixels[:horizon], 0), (size, size - horizon))
    ripple = size * log_uniform(rng, 0.002, 0.025)
    water = cv2.GaussianBlur(water, (0, 0), ripple, None, ripple * rng.uniform(1, 4))
    gain = np.linspace(rng.uniform(0.85, 1.05), rng.uniform(0.5, 0.95), len(water))
    return np.vstack([pixels[:horizon], shade(water, gain[:, None])])


def _near_thing(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """A case, a screen, a window or a lamp on its cord: in focus like a blade, but compact."""
    size = len(pixels)
    centre, side = rng.uniform(0.25, 0.75, 2) * size, size * log_uniform(rng, 0.12, 0.55)
    angle = rng.normal(0, rng.choice([2, 40]))
    box = (tuple(centre), tuple(side * rng.uniform(0.65, 1.3, 2)), angle)
    cover = np.zeros((size, size), np.uint8)
    if rng.random() < 0.3:
        cv2.ellipse(cover, box, 255, cv2.FILLED)
    else:
        corners = cv2.boxPoints(box) + rng.normal(0, 0.03 * side, (4, 2))
        cv2.fillPoly(cover, [corners.astype(np.int32)], 255)
    face = cv2.GaussianBlur(cv2.transpose(pixels), (0, 0), log_uniform(rng, 0.3, 6))
    face = _recolour(rng, face) if rng.random() < 0.5 else face
    face = cv2.convertScaleAbs(face, alpha=log_uniform(rng, 0.3, 2))
    frame, width = (rng.uniform(5, 90) + rng.normal(0, 6, 3)).tolist(), 1 + int(rng.integers(8))
    outlines = cv2.findContours(cover, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(face, outlines, -1, frame, width * int(rng.integers(2)) + 1)
    behind = cv2.GaussianBlur(pixels, (0, 0), log_uniform(rng, 0.5, 3))
    for _ in range(rng.integers(3) * rng.integers(2)):
        along, heading = np.linspace(0, 1, 12)[:, None], rng.uniform(0, math.tau)
        way = along * (math.cos(heading), math.sin(heading)) + along**2 * rng.normal(0, 0.3, 2)
        cord = (centre + size * way).astype(np.int32)
        cv2.polylines(behind, [cord], False, frame, width, cv2.LINE_AA)
    return blend(behind, face, cv2.blur(cover, (2, 2)) / np.float32(255))


def _recolour(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Rapeseed, red earth, autumn or dusk."""
    mean = np.array(cv2.mean(pixels)[:3])
    mixing = np.eye(3)[rng.permutation(3)] * log_uniform(rng, 0.8, 2.2) + rng.normal(0, 0.2, (3, 3))
    wanted = rng.uniform(50, 170) + rng.normal(0, 30, 3)
    return cv2.transform(pixels, np.column_stack([mixing, wanted - mixing @ mean]))


def _jumble(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """A town, a yard, rocks or treetops: compact shapes of all sizes that hide each other."""
    size, count = len(pixels), int(log_uniform(rng, 15, 500))
    largest = size * log_uniform(rng, 0.04, 0.25)
    radii = largest * rng.uniform(0.015, 1, (count, 1, 1)) ** rng.uniform(1, 3) + 1
    corners = int(rng.choice([4, 4, 5, 12]))
    turns = rng.normal(rng.uniform(0, math.tau), rng.choice([0.05, 2]), (count, 1))
    turns = turns + np.linspace(0, math.tau, corners, endpoint=False)
    outlines = np.stack([np.cos(turns), np.sin(turns)], 2) * radii
    squash = rng.uniform(0.4, 1, (count, 1, 2))
    outlines *= squash * rng.normal(1, rng.uniform(0, 0.25), (count, corners, 1))
    skyline = rng.uniform(-0.6, 0.6) * size
    outlines += rng.uniform((0, skyline), size, (count, 1, 2))
    colours = pixels.reshape(-1, 3)[rng.integers(size * size, size=count)]
    light = rng.lognormal(0, 0.4, (count, 1))
    colours = colours * light + rng.normal(0, log_uniform(rng, 3, 50), (count, 3))
    picture = pixels.copy()
    for outline, colour in zip(outlines.astype(np.int32), colours.tolist(), strict=True):
        cv2.fillPoly(picture, [outline], colour)
    gain = 1 + rng.uniform(0.02, 0.2) * noise(rng, pixels.shape, (8, 8), 6, rng.uniform(0.5, 0.95))
    return cv2.addWeighted(shade(cv2.blur(picture, (2, 2)), gain), 0.8, pixels, 0.2, 0)


def _furrows(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Ploughed land, crops, dunes or solar panels, running towards a vanishing point."""
    x, y = (np.linspace(0, 1, len(pixels), dtype=np.float32) - rng.uniform(-2, 3) for _ in "xy")
    bearing = np.arctan2(y[:, None], x) * math.hypot(x[0], y[0])
    bearing += log_uniform(rng, 0.001, 0.04) * noise(rng, pixels.shape, (3, 3), 4)
    rows = (np.sin(bearing * log_uniform(rng, 40, 400)) * log_uniform(rng, 1, 5)).clip(-1, 1)
    return shade(pixels, 1 + rng.uniform(0.1, 0.5) * rows)


def _crumple(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """Cliffs, snowy peaks or heaped cloud: ragged fields, lit from one side."""
    height = noise(rng, pixels.shape, (3, 3), 6, rng.uniform(0.35, 0.65))
    slope = cv2.Sobel(height, -1, 1, 0)
    other = cv2.convertScaleAbs(cv2.flip(pixels, 0), alpha=log_uniform(rng, 0.4, 2.2))
    pixels = blend(pixels, other, height * log_uniform(rng, 1, 30))
    return shade(pixels, 1 + slope * (rng.uniform(0.05, 0.35) / (slope.std() + 1e-6)))
