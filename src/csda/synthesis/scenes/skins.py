"""Surfaces of blades, towers and nacelles. A skin's rows run along the part."""

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.textures import blend, flat, log_uniform, noise, shade, vary

Shape = tuple[int, int]

_RED, _ORANGE, _SOOT, _GREASE = (190, 45, 40), (225, 100, 55), (45, 42, 40), (110, 95, 55)


def turbine_paint(rng: Generator) -> np.ndarray:
    """White paint as a camera sees it: in sun, in blue shade, or against the light."""
    level = rng.uniform(150, 255) if rng.random() < 0.68 else rng.uniform(30, 160)
    warmth = rng.normal(-0.02, 0.035) - (0.08 * rng.random() if level < 150 else 0)
    return level * np.array([1 + warmth, rng.normal(1, 0.01), 1 - warmth], np.float32)


def repaint(skin: np.ndarray, paint: np.ndarray) -> np.ndarray:
    """A skin with its own shading and marks, in another colour."""
    return cv2.transform(skin, np.diag(paint / (np.array(cv2.mean(skin)[:3]) + 1)))


def airfoil(rng: Generator, shape: Shape, paint: np.ndarray) -> np.ndarray:
    """A clean blade: lit unevenly from one edge, with a crease where the light ends."""
    across = np.linspace(0, 1, shape[1])[:: rng.choice([-1, 1])]
    gain = 1 - rng.uniform(0, 0.55) * np.exp(-across / rng.uniform(0.03, 0.5))
    gain += rng.uniform(-0.2, 0.2) * (across - 0.5)
    if rng.random() < 0.35:
        crease = np.tanh((rng.uniform(0.1, 0.7) - across) * log_uniform(rng, 5, 60))
        gain *= 1 - rng.uniform(0.1, 0.6) * (0.5 + crease / 2)
    sheen = noise(rng, shape, (3, 2), octaves=3) * rng.uniform(0, 0.06)
    return shade(flat(shape, paint), gain.astype(np.float32) + sheen)


def cylinder(rng: Generator, shape: Shape, paint: np.ndarray, rings: int) -> np.ndarray:
    """A round steel part, with a weld or a flange at each of `rings` even steps."""
    facing = np.arcsin(np.linspace(-1, 1, shape[1])) - rng.uniform(-1.3, 1.3)
    depth = rng.uniform(0.15, 0.65)
    gain = np.tile(1 - depth + depth * np.cos(facing).clip(0), (shape[0], 1))
    for row in np.linspace(0, shape[0], rings, endpoint=False) + rng.random() * shape[0] / (
        rings + 1
    ):
        gain[int(row) : int(row) + 1 + shape[1] // 80] *= rng.uniform(0.7, 1.02)
        gain[int(row) :] *= rng.normal(1, 0.01)
    return shade(flat(shape, paint), gain)


def housing(rng: Generator, shape: Shape, paint: np.ndarray) -> np.ndarray:
    """A nacelle's side: panels, vents and lettering."""
    skin = cylinder(rng, shape, paint, rings=int(rng.integers(1, 5)))
    for _ in range(rng.integers(6)):
        x, y, width, height = (rng.random(4) * [1, 1, 0.3, 0.25] * (shape[::-1] * 2)).astype(int)
        colour = (paint * rng.uniform(0.15, 0.9)).tolist()
        cv2.rectangle(skin, (x, y, width + 1, height + 1), colour, int(rng.choice([-1, 1])))
    if rng.random() < 0.5:
        ink = np.where(rng.random(3) < 0.4, 150, 30).astype(np.float32)
        letters = (noise(rng, shape, (25, 8)) > 0) * _band(shape[1], 0.35, 0.65)
        skin = blend(skin, ink, letters * _band(shape[0], 0.25, 0.8)[:, None])
    return skin


def stripe(rng: Generator, skin: np.ndarray) -> np.ndarray:
    """Paint the red tip or the bands that warn pilots."""
    colour = vary(rng, _RED if rng.random() < 0.6 else _ORANGE) * min(1, skin.mean() / 170)
    width = rng.uniform(0.08, 0.5)
    end = 1 if rng.random() < 0.6 else rng.uniform(0.3, 1)
    bands = _band(len(skin), end - width, end)
    if rng.random() < 0.5:
        bands += _band(len(skin), end - 3 * width, end - 2 * width)
    return np.where(bands[:, None, None] > 0, repaint(skin, colour), skin)


def weather(rng: Generator, skin: np.ndarray) -> np.ndarray:
    """Add some of the marks that inspections are flown for, and the fittings of a blade."""
    shape = skin.shape[:2]
    across = np.linspace(0, 1, shape[1], dtype=np.float32)[:: rng.choice([-1, 1])]
    dirt = vary(rng, _SOOT if rng.random() < 0.6 else _GREASE, 0.4)
    if rng.random() < 0.35:  # Grease and rain streaks, along the part or across it.
        cells = (3, 14) if rng.random() < 0.6 else (30, 2)
        streaks = noise(rng, shape, cells, 3, 0.7) + noise(rng, shape, (3, 2)) - rng.uniform(0, 1.5)
        skin = blend(skin, dirt, streaks.clip(0, 2) * rng.uniform(0.08, 0.45))
    if rng.random() < 0.3:  # An eroded edge.
        reach = log_uniform(rng, 0.03, 0.35) * (1 + 0.5 * noise(rng, shape, (10, 3), 4, 0.75))
        skin = blend(skin, dirt, ((reach - across) * 15).clip(0, rng.uniform(0.4, 1)))
    if rng.random() < 0.35:  # A blackened end.
        reach = log_uniform(rng, 0.04, 0.45)
        along = (np.linspace(-1, 0, shape[0], dtype=np.float32)[:, None] + reach) / reach
        skin = blend(skin, dirt, (along * 1.5 + 0.2 * noise(rng, shape, (6, 3), 3)).clip(0, 0.9))
    if rng.random() < 0.3:  # Peeled paint and repairs.
        patches = (noise(rng, shape, (5, 2), 5, 0.5) - rng.uniform(1.2, 2.2)) * 12
        colour = dirt if rng.random() < 0.4 else vary(rng, (175, 165, 135), 0.35)
        skin = blend(skin, colour, patches.clip(0, rng.uniform(0.4, 1)))
    return _mark(rng, skin, dirt) if shape[1] > 24 else skin


def soil_tip(rng: Generator, skin: np.ndarray, slimness: float, ground: np.ndarray) -> np.ndarray:
    """Dust of the ground's own colour at the tip, and soot from lightning or the drain hole.

    Args:
        slimness: The blade's width in lengths.
    """
    shape = skin.shape[:2]
    from_tip = np.linspace(1 / slimness, 0, shape[0], dtype=np.float32)[:, None]
    across = np.linspace(0, 1, shape[1], dtype=np.float32)
    ragged = noise(rng, shape, (min(2 / slimness, shape[0]), 3), 3)
    dust = 1 - from_tip / log_uniform(rng, 1, 8) + 0.1 * ragged
    skin = blend(skin, ground * rng.uniform(0.7, 1.3), dust.clip(0, 1) * rng.uniform(0.2, 0.8))
    along = (from_tip - rng.uniform(0, 1)) / log_uniform(rng, 0.25, 1.5)
    beside = (across - rng.uniform(-0.1, 1.1)) / rng.uniform(0.25, 1)
    soot = (1 - np.hypot(along, beside) + 0.15 * ragged) * rng.uniform(1.5, 5)
    return blend(skin, vary(rng, _SOOT, 0.5), soot.clip(0, 0.95))


def _mark(rng: Generator, skin: np.ndarray, dirt: np.ndarray) -> np.ndarray:
    """Specks, cracks, seams, vortex generators, serial numbers and lightning receptors."""
    size = np.array(skin.shape[1::-1])
    marks = np.zeros(skin.shape[:2], np.uint8)
    for x, y in (rng.random((int(log_uniform(rng, 1, 120)), 2)) * size).astype(int):
        radius = int(rng.exponential(size[0] / 300))
        cv2.circle(marks, (x, y), radius, int(rng.integers(40, 255)), -1)
    for _ in range(rng.integers(3)):
        steps = rng.normal(rng.normal(0, 0.02, 2), 0.008, (10, 2)).cumsum(0) + rng.random(2)
        cv2.polylines(marks, [(steps * size).astype(np.int32)], False, 200, 1, cv2.LINE_AA)
    x = int(rng.random() * size[0])
    if rng.random() < 0.25:
        marks[:, x : x + 1 + size[0] // 150] = rng.integers(40, 200)
    elif rng.random() < 0.15:
        marks[:: rng.integers(4, 14), x : x + 2 + size[0] // 25] = 200
    place = (rng.random(2) * size * (0.7, 1)).astype(int).tolist()
    if rng.random() < 0.1:
        number, scale = str(rng.integers(10 ** rng.integers(1, 6))), size[0] / rng.uniform(80, 300)
        cv2.putText(marks, number, place, cv2.FONT_HERSHEY_SIMPLEX, scale, 255, 1 + int(2 * scale))
    elif rng.random() < 0.15:
        cv2.circle(marks, place, int(size[0] * rng.uniform(0.02, 0.09)), 220, -1)
    return blend(skin, dirt, marks * np.float32(rng.uniform(0.3, 1) / 255))


def _band(count: int, start: float, end: float) -> np.ndarray:
    position = np.linspace(0, 1, count)
    return ((position >= start) & (position <= end)).astype(np.float32)
