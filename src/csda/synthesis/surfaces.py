"""Blade surfaces far worse than the real photos show, where a failed mask hides a finding.

Each takes its grain from `texture`, a picture of the sample's size, so that a real texture does not
give the background away.
"""

import math

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.overlays import any_colour, write
from csda.synthesis.planes import Planes
from csda.synthesis.textures import blend, flat, log_uniform, noise, shade, vary

_LAYERS = (
    *((30, 28, 26), (70, 62, 50), (175, 150, 100)),
    *((140, 150, 115), (150, 150, 150), (225, 225, 220), (150, 85, 45)),
)
"""Soot, dirt, bare laminate, resin, filler, ice and rust."""
_NARROWEST = 4
"""Half a blade's width in pixels, below which no mark would show."""


def mark_blade(rng: Generator, planes: Planes, texture: np.ndarray) -> Planes:
    """Wounds, grime, lettering, tape, joints or glare, on the blade alone."""
    solid = (planes.blade > 127).view(np.uint8)
    size = len(solid)
    depth = np.minimum(cv2.distanceTransform(solid, cv2.DIST_L2, 3), size / 2)
    half_width = float(depth.max())
    if half_width < _NARROWEST:
        return planes
    rows, columns = np.nonzero(depth > half_width / 4)
    grey = cv2.cvtColor(texture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grain = grey - cv2.blur(grey, (int(log_uniform(rng, 5, size / 4)),) * 2)
    grain /= grain.std() + 1

    pixels = planes.pixels
    if rng.random() < 0.45:
        pixels = shade(pixels, 1 + log_uniform(rng, 0.015, 0.13) * grain)
    for index in rng.integers(len(rows), size=rng.choice(4, p=[0.2, 0.5, 0.2, 0.1])):
        place, kind = (int(columns[index]), int(rows[index])), rng.random()
        if kind < 0.7:
            wound = (_crack if kind < 0.25 else _patch)(rng, size, place, half_width)
            if rng.random() < 0.8:  # Mostly a strip of paint is left, which shows the blade's end.
                wound *= (depth / rng.uniform(1, 2 + half_width / 6) - 1).clip(0, 1)
            pixels = blend(pixels, _layer(rng, grain), wound * rng.uniform(0.6, 1))
        elif kind < 0.85:
            # Small, since large lettering is a nacelle's.
            pixels = write(rng, pixels, place, half_width * log_uniform(rng, 0.08, 0.4))
        else:
            pixels = _tape(rng, pixels, place, half_width)
    if rng.random() < 0.45 * (2 * half_width / size) ** 2:
        pixels = _joints(rng, pixels)
    if rng.random() < 0.12:  # Exposed for the ground, so that the paint burns out.
        pixels = cv2.convertScaleAbs(pixels, alpha=rng.uniform(1.2, 2.2))
    if rng.random() < 0.3:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 1.5))
        pixels = blend(planes.pixels, pixels, depth / 3 - 0.5)
    pixels = blend(planes.pixels, pixels, planes.blade / np.float32(255))
    return Planes(pixels, planes.blade, planes.void)


def blemish_blade(rng: Generator, planes: Planes, texture: np.ndarray) -> Planes:
    """The small, crisp marks of any blade in service: dirt, chips, rust and a painted band.

    Hubs and nacelles have such marks too, so without them a marked blade is taken for one of those.
    """
    size, shape = len(planes.blade), planes.blade.shape
    if not (places := np.argwhere(planes.blade[::4, ::4] == 255) * 4).size:
        return planes
    pixels = planes.pixels
    if rng.random() < 0.6:
        grey = cv2.cvtColor(texture, cv2.COLOR_RGB2GRAY).astype(np.float32)
        mottle = (grey - grey.mean()) / (grey.std() + 5)
        pixels = shade(pixels, 1 + log_uniform(rng, 0.02, 0.13) * mottle.clip(-3, 2))
    for y, x in rng.choice(places, rng.integers(1, 4)).tolist():
        along, across = _axes(rng, size, (x, y))
        reach = size * log_uniform(rng, 0.02, 0.3)
        near = 1 - np.hypot(along / log_uniform(rng, 1, 4), across) / reach
        cells = size / log_uniform(rng, 4, 30) * np.array([1, log_uniform(rng, 0.3, 3)])
        spots = noise(rng, shape, tuple(cells), 3, 0.7) + near.clip(-3) - rng.uniform(0.6, 2)
        colour = vary(rng, _LAYERS[rng.choice([0, 0, 1, 1, 2, 4, 6, 6])], 0.3)
        pixels = blend(
            pixels, colour, (spots * log_uniform(rng, 1, 8)).clip(0, rng.uniform(0.4, 1))
        )
    if rng.random() < 0.15:
        paint = vary(rng, (205, 60, 50), 0.25) if rng.random() < 0.8 else any_colour(rng)
        pixels = blend(pixels, cv2.transform(pixels, np.diag(paint / 220)), across)
    return Planes(blend(planes.pixels, pixels, planes.blade / np.float32(255)), *list(planes)[1:])


def _layer(rng: Generator, grain: np.ndarray) -> np.ndarray:
    """What lies under the paint, or on it."""
    fibres = noise(rng, grain.shape, ((80, 4), (4, 80), (30, 30))[rng.integers(3)], 2)
    colour = vary(rng, _LAYERS[rng.integers(len(_LAYERS))], 0.3)
    gain = 1 + log_uniform(rng, 0.04, 0.4) * grain + rng.uniform(0, 0.15) * fibres
    return shade(flat(grain.shape, colour), gain)


def _axes(rng: Generator, size: int, origin: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's place along and across a line of any direction."""
    x, y = (np.arange(size, dtype=np.float32) - place for place in origin)
    angle = rng.uniform(0, math.pi)
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos + y[:, None] * sin, y[:, None] * cos - x * sin


def _patch(rng: Generator, size: int, centre: tuple[int, int], half_width: float) -> np.ndarray:
    """Peeled paint, a burn or a repair: ragged, and often long."""
    along, across = _axes(rng, size, centre)
    radius = half_width * log_uniform(rng, 0.1, 0.9)
    cells = min(size / radius, 40)
    ragged = rng.uniform(0.1, 0.45) * noise(rng, (size, size), (cells, cells), 4, 0.65)
    inside = 1 - np.hypot(along / log_uniform(rng, 1, 5), across) / radius + ragged
    return np.asarray(inside * log_uniform(rng, 2, 30)).clip(0, 1)


def _crack(rng: Generator, size: int, centre: tuple[int, int], half_width: float) -> np.ndarray:
    """A gaping one, widest in the middle."""
    headings = rng.uniform(0, math.tau) + rng.normal(0, 0.35, 24)
    steps = np.column_stack([np.cos(headings), np.sin(headings)]) * half_width
    path = steps.cumsum(0) * rng.uniform(0.04, 0.2)
    path += centre - path.mean(0)
    gape = np.sin(np.linspace(0, math.pi, 24))[:, None] * rng.uniform(0.3, 1, (24, 1))
    gape = gape * steps.mean(0)[::-1] * (-1, 1) * log_uniform(rng, 0.01, 0.25)
    outline = np.vstack([path + gape, (path - gape)[::-1]]).round().astype(np.int32)
    crack = cv2.fillPoly(np.zeros((size, size), np.uint8), [outline], 255, cv2.LINE_AA)
    return crack / np.float32(255)


def _joints(rng: Generator, pixels: np.ndarray) -> np.ndarray:
    """What shows from an arm's length: hairline cracks, and the rim and screws of a plate."""
    size = len(pixels)
    lines = np.zeros((size, size), np.uint8)
    if rng.random() < 0.6:
        sides = size * rng.uniform(0.2, 1.3, 2)
        turns = np.linspace(0, math.tau, 80)
        outline = np.column_stack([np.cos(turns), np.sin(turns)])
        outline /= np.linalg.norm(outline, log_uniform(rng, 2, 20), axis=1, keepdims=True)
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, rng.choice([4, 60])), 1)[:, :2]
        rim = outline * sides / 2 @ turn
        centre, radius = rng.uniform(0.2, 0.8, 2) * size, int(size * log_uniform(rng, 0.006, 0.04))
        cv2.polylines(lines, [(centre + rim).astype(np.int32)], True, 255, int(rng.integers(1, 4)))
        for screw in rng.choice(centre + 0.75 * rim, rng.integers(5)).astype(int).tolist():
            cv2.circle(lines, screw, radius, 200, int(rng.choice([-1, 1, 2])))
    start, heading = rng.uniform(0.2, 0.8, 2) * size, rng.uniform(0, math.tau)
    for _ in range(rng.integers(8)):  # Each branches off the one before.
        headings = rng.normal(heading, 0.8) + rng.normal(0, 0.3, 20).cumsum()
        steps = np.column_stack([np.cos(headings), np.sin(headings)])
        path = start + steps.cumsum(0) * size * log_uniform(rng, 0.005, 0.04)
        cv2.polylines(lines, [path.astype(np.int32)], False, 255, int(rng.choice([1, 1, 2])))
        start = rng.choice(path)
    grime = cv2.GaussianBlur(lines, (0, 0), rng.uniform(2, 6)) * rng.uniform(0, 2.5)
    uneven = 1 + rng.uniform(0.2, 0.6) * noise(rng, lines.shape, (5, 5), 4, 0.7)
    darkness = (cv2.GaussianBlur(lines, (0, 0), 0.6) + grime) * uneven * rng.uniform(0.3, 1) / 255
    return blend(pixels, vary(rng, _LAYERS[0], 0.4), darkness)


def _tape(
    rng: Generator, pixels: np.ndarray, centre: tuple[int, int], half_width: float
) -> np.ndarray:
    """A strip of tape or paint, or a row of fittings."""
    along, across = _axes(rng, len(pixels), centre)
    cover = (half_width * log_uniform(rng, 0.02, 0.5) - np.abs(across)).clip(0, 1)
    if rng.random() < 0.4:
        period = 3 + half_width * log_uniform(rng, 0.04, 0.3)
        cover *= (along + rng.uniform(-1, 1) * np.abs(across)) % period < period / 2
    return blend(pixels, any_colour(rng), cover * rng.uniform(0.4, 0.9))
