"""Where a drone or a technician would stand, and what they would aim at."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from csda.synthesis.textures import log_uniform
from rendering.shapes import Y
from rendering.turbine import Turbine

SUBJECTS = {
    "blade": 0.13,
    "tip": 0.08,
    "wide blade": 0.19,
    "shoulder": 0.05,
    "root": 0.19,
    "nacelle": 0.11,
    "tower": 0.07,
    "rotor": 0.18,
}
"""The share of the views that aims at each."""


@dataclass(frozen=True)
class Camera:
    """A ray leaves `eye` along `forward`, plus up to one each of `right` and `down`."""

    eye: np.ndarray
    forward: np.ndarray
    right: np.ndarray
    down: np.ndarray


def place_camera(rng: Generator, turbine: Turbine, subject: str) -> Camera:
    """One that is clear of the turbine, and above the ground."""
    points = np.vstack([part.points.reshape(-1, 3)[::3] for part in turbine.parts])
    while True:
        target, span = _aim(rng, turbine, subject)
        half_view = log_uniform(rng, 0.14, 0.6)
        distance, yaw = span / 2 / half_view, rng.uniform(0, math.tau)
        dip = rng.normal(0, 0.2) if rng.random() < 0.55 else rng.uniform(-1.1, 1.35)
        if subject == "rotor" and rng.random() < 0.6:
            # From the front or from behind, where a hanging blade and the tower overlap.
            yaw, dip = rng.normal(rng.choice([0, math.pi]), 0.25), rng.normal(0, 0.12)
        forward = np.array([math.sin(yaw), -math.tan(dip), math.cos(yaw)]) * abs(math.cos(dip))
        right = np.cross(forward, Y + rng.normal(0, 0.5 if rng.random() < 0.12 else 0.015, 3))
        right /= np.linalg.norm(right)
        down, aspect = np.cross(forward, right), rng.choice([1, 4 / 3, 4 / 3, 1.5, 16 / 9, 0.75])
        aside = rng.uniform(-0.3, 0.3, 2) * span
        eye = target - forward * distance + right * aside[0] * aspect + down * aside[1]
        clearance = np.linalg.norm(points - eye, axis=1).min()
        if clearance > max(0.3 * distance, 0.4) and eye[1] > points[:, 1].min():
            return Camera(eye, forward, right * half_view * aspect, down * half_view)


def _aim(rng: Generator, turbine: Turbine, subject: str) -> tuple[np.ndarray, float]:
    """A point, and the height of the frame there."""
    blade = turbine.blades[rng.choice(3, p=[0.6, 0.2, 0.2])].points
    if subject == "root":
        return blade[rng.integers(14)].mean(0) * rng.uniform(0.3, 1), log_uniform(rng, 2, 12)
    if subject == "rotor":
        any_blade = turbine.blades[rng.integers(3)].points
        return any_blade[rng.integers(35)].mean(0), log_uniform(rng, 9, 35)
    if subject == "shoulder":  # Where the round root, which looks like a tower, becomes an airfoil.
        return blade[rng.integers(12, 32)].mean(0), log_uniform(rng, 1.8, 7)
    if subject == "nacelle":
        ring = rng.choice(turbine.nacelle.points)
        return ring.mean(0) + rng.uniform(-0.3, 1) * Y, log_uniform(rng, 1.8, 7)
    if subject == "tower":
        return rng.choice(turbine.tower.points[3:]).mean(0), log_uniform(rng, 1.8, 14)
    ring = rng.integers(94, 112) if subject == "tip" else rng.integers(7, 90)
    chord = np.linalg.norm(np.ptp(blade[min(ring, 92)], axis=0))
    chords = {"wide blade": (0.45, 1.6), "tip": (0.7, 6), "blade": (1.3, 8)}[subject]
    return blade[ring].mean(0), chord * log_uniform(rng, *chords)
