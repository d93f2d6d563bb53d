"""A blade along z: a round root that turns into a twisted airfoil, with its fittings."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from csda.synthesis.textures import log_uniform
from rendering.shapes import Part, Z, drum, section, sweep

_ROUND = np.linspace(0, math.tau, 49)
"""From the trailing edge, round the leading edge, and back."""


def build_blade(rng: Generator, start: float, length: float) -> list[Part]:
    """The shell comes first. `start` is where it leaves the hub."""
    stations = np.concatenate(
        [np.linspace(0, 0.95, 96)[:-1], 1 - 0.05 * np.linspace(1, 0, 30) ** 2]
    )
    shell = _shell(rng, stations, length)
    shell[..., 2] += start
    parts = [Part(shell, "blade", rows=stations), *_root_fittings(rng, start)]
    if rng.random() < 0.3:
        parts.append(_serrations(rng, shell, stations))
    return [replace(part, is_blade=True) for part in parts]


def _shell(rng: Generator, stations: np.ndarray, length: float) -> np.ndarray:
    neck, widest = rng.uniform(0.015, 0.08), rng.uniform(1.3, 2.3)
    shoulder, smoothing = neck + rng.uniform(0.04, 0.17), log_uniform(rng, 0.4, 4)
    tip = widest * rng.uniform(0.14, 0.35)
    middle = (widest + tip) / 2 * rng.uniform(0.8, 1.05)

    def along(*values: float) -> np.ndarray:
        places = (0, neck, shoulder, (shoulder + 1) / 2, 1)
        return gaussian_filter1d(np.interp(stations, places, values), smoothing, mode="nearest")

    into_tip = ((stations - 1) / log_uniform(rng, 0.004, 0.05) + 1).clip(0, 1)
    tip_shape = np.maximum(1 - into_tip**2, 1e-8) ** rng.uniform(0.35, 0.9)
    chord = along(1, 1, widest, middle, tip)
    thickness = along(1, 1, rng.uniform(0.55, 0.85), middle * 0.24, tip * 0.17) * tip_shape
    roundness = along(1, 1, 0, 0, 0)[:, None]

    x = (1 + np.cos(_ROUND)) / 2
    naca = 5 * (0.2969 * x**0.5 - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)
    side = roundness * np.sin(_ROUND) / 2 + (1 - roundness) * naca * np.sign(np.sin(_ROUND))
    camber = (1 - roundness) * rng.uniform(0, 0.2) * x * (1 - x)
    apex = rng.uniform(0.2, 0.9)
    leading = along(0.5, 0.5, rng.uniform(0.5, 0.32 * widest + 0.1), 0.32 * middle, 0.32 * tip)
    across = chord[:, None] * (apex + (x - apex) * tip_shape[:, None]) - leading[:, None]
    through = thickness[:, None] * side + (chord * tip_shape)[:, None] * camber
    twist = rng.uniform(0.1, 0.35) * (1 - stations) ** 2.5
    points = (across + 1j * through) * np.exp(1j * twist)[:, None]
    points += (rng.uniform(0, 0.05) * 1j * length * stations**2.5)[:, None]
    span = np.broadcast_to(stations[:, None] * length, points.shape)
    return np.dstack([points.real, points.imag, span])


def _root_fittings(rng: Generator, start: float) -> list[Part]:
    parts = []
    if rng.random() < 0.45:  # A rain collar.
        places = start + rng.uniform(0.03, 0.3) + np.array([0, 0, 0, rng.uniform(0.02, 0.18)])
        rim = rng.uniform(0.55, 0.7)
        parts.append(Part(sweep(places, np.array([0.5, rim, rim, 0.5]), section()), "paint"))
    if rng.random() < 0.3:  # An extender, bolted to the shell through a flange.
        joint = start + rng.uniform(0.15, 1.1)
        band = str(rng.choice(["paint", "steel", "rust", "dark"]))
        parts.append(Part(drum(start, joint, 0.515), str(rng.choice(["paint", "spinner"]))))
        parts.append(Part(drum(joint, joint + rng.uniform(0.03, 0.3), 0.53), band))
        parts.append(Part(drum(joint - 0.03, joint + 0.03, rng.uniform(0.55, 0.62)), band))
        bolt = Part(drum(joint - 0.08, joint + 0.08, 0.016, section(points=6)), "steel")
        bolt = bolt.moved(np.array([0.55, 0, 0]))
        parts += [bolt.turned(Z, turn) for turn in np.linspace(0, math.tau, 24, endpoint=False)]
    return parts


def _serrations(rng: Generator, shell: np.ndarray, stations: np.ndarray) -> Part:
    places = np.linspace(rng.uniform(0.45, 0.75), rng.uniform(0.9, 0.97), 2 * rng.integers(50, 300))
    trailing, leading = (
        np.column_stack([np.interp(places, stations, axis) for axis in shell[:, column].T])
        for column in (0, len(_ROUND) // 2)
    )
    teeth = rng.uniform(0.01, 0.08) + rng.uniform(0.05, 0.17) * (np.arange(len(places)) % 2)
    return Part(np.stack([trailing, trailing + (trailing - leading) * teeth[:, None]], 1), "paint")
