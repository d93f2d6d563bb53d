"""Whole turbines, as a drone sees them from near and far.

The hub is at the origin, the rotor has radius 1, and the wind blows down the z axis.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.scenes.canvas import ALONG, Beam, move, round_end, straight
from csda.synthesis.scenes.painter import Painter
from csda.synthesis.scenes.perspective import View
from csda.synthesis.textures import log_uniform

_Y, _Z = np.eye(3)[1:]
_HUB = np.zeros(3)


@dataclass(frozen=True)
class Turbine:
    """One make of turbine, parked.

    Attributes:
        root: The diameter of a blade's root, by which the other parts are measured.
        overhang: From the hub back to the tower's axis.
        blades: Their directions (3, 3). The first is the one under inspection.
    """

    root: float
    overhang: float
    blades: np.ndarray

    @classmethod
    def draw(cls, rng: Generator) -> Turbine:
        first = rng.uniform(0, math.tau)
        if rng.random() < 0.55:  # Rotors are parked with a blade hanging, level or upright.
            first = rng.normal(rng.choice([3, 3, 3, 0, 1, 2]) * math.pi / 2, 0.05)
        turns = first + np.arange(3) * math.tau / 3
        root = rng.uniform(0.035, 0.06)
        blades = np.column_stack([np.cos(turns), np.sin(turns), np.full(3, rng.uniform(0, 0.1))])
        return cls(root, root * rng.uniform(1.6, 2.6), blades)

    def paint(self, painter: Painter, view: View, *, is_blade: bool) -> None:
        """From far to near."""
        parts: list[tuple[np.ndarray, Callable[[], None]]] = [
            (_HUB, partial(self._spinner, painter, view)),
            (-self.overhang * _Z, partial(self._body, painter, view)),
        ]
        chord, shoulder = painter.rng.uniform(1.3, 2.1), painter.rng.uniform(0.14, 0.25)
        stations = (0, 0.06, shoulder * 0.85, shoulder * 1.15, 0.6, 1)
        outline = np.interp(ALONG, stations, (1, 1, chord, chord, chord * 0.55, chord * 0.2))
        for blade in self.blades:
            paint = partial(self._blade, painter, view, blade, outline, is_blade)
            parts.append((blade * self.root * 0.1, paint))
        for _, paint_part in sorted(parts, key=lambda part: -np.linalg.norm(part[0] - view.eye)):
            paint_part()

    def _body(self, painter: Painter, view: View) -> None:
        rng = painter.rng
        half = self.root * rng.uniform(0.45, 0.7) * (1 + rng.uniform(0.3, 0.9) * ALONG)
        top = -self.overhang * _Z - self.root * 0.6 * _Y
        _tower(painter, view, top, rng.uniform(1.4, 2.2), half)
        length = self.overhang + self.root * rng.uniform(1.3, 3.5)
        ends = np.outer((-0.55 * self.root, -length), _Z)
        if rng.random() < 0.25:
            painter.housing(_capsule(view, ends, self.root * rng.uniform(1.6, 2.2)))
            return
        # A box with bevelled edges, seen from its end.
        bevel, (x, y) = 1 - rng.uniform(0.05, 0.5), self.root * rng.uniform(0.7, 1.05, 2)
        quarter = np.array([[x, y * bevel, 0], [x * bevel, y, 0]])
        upper = np.vstack([quarter, quarter[::-1] * (-1, 1, 1)])
        section, sun = np.vstack([upper, -upper]), rng.normal(_Y * 0.7, 0.5)
        faces = [section + ends[0], section[::-1] + ends[1]]
        for one, other in pairwise([*section, section[0]]):
            faces.append(np.array([one + ends[0], one + ends[1], other + ends[1], other + ends[0]]))
        for corners in faces:
            normal = np.cross(corners[1] - corners[0], corners[2] - corners[1])
            if normal @ (view.eye - corners[0]) > 0:
                light = 0.85 + 0.2 * (normal @ sun) / np.linalg.norm(normal)
                painter.housing(view.face(corners), float(np.clip(light, 0.45, 1.1)))

    def _spinner(self, painter: Painter, view: View) -> None:
        rng = painter.rng
        ends = np.outer((self.root * rng.uniform(0.1, 0.7), 0), _Z)
        painter.casting(_capsule(view, ends, self.root * rng.uniform(1.4, 1.8), taper=0.25))

    def _blade(
        self, painter: Painter, view: View, way: np.ndarray, outline: np.ndarray, is_blade: bool
    ) -> None:
        rng, bolted = painter.rng, way * self.root * 0.9
        collar = np.full_like(ALONG, self.root * rng.uniform(0.52, 0.58))
        painter.casting(view.rod(bolted * 0.6, bolted * 1.05, -collar, collar))
        thickness = np.interp(ALONG, (0, 0.06, 0.3, 0.6, 1), (1, 1, 0.55, 0.28, 0.1))
        pitch = rng.uniform(0, math.pi)
        profile = np.hypot(outline * math.cos(pitch), thickness * math.sin(pitch))
        widths = self.root * cv2.blur(profile, (1, 61)).ravel()
        widths *= round_end(rng.uniform(0.01, 0.06)) ** rng.uniform(0.8, 2)
        leading = np.minimum(widths / 2, self.root / 2) + rng.normal(0, 0.012) * ALONG**2
        edges = (-leading, widths - leading) if rng.random() < 0.5 else (leading - widths, leading)
        painter.blade(view.rod(bolted, way, *edges), is_blade=is_blade)


def inspected_turbine(painter: Painter, scale: float) -> None:
    """A view of some place along one blade. The rotor's radius would be `scale` canvas heights."""
    rng, aspect, turbine = painter.rng, painter.canvas.aspect, Turbine.draw(painter.rng)
    target = turbine.blades[0] * (log_uniform(rng, 0.07, 0.9) if scale > 1 else 0.2)
    place = rng.uniform(0.2, 0.8, 2) * (aspect, 1)
    dip = rng.normal(0, 0.12) if rng.random() < 0.6 else rng.uniform(-0.6, 1.2)
    yaw = rng.uniform(0, math.tau) if scale < 1.5 else rng.normal(0, 1.1)
    if scale >= 1.5 and turbine.blades[0, 1] < -0.9:
        yaw = float(np.clip(yaw, -2.3, 2.3))  # Nobody shoots a hanging blade through the tower.
    focal = max(log_uniform(rng, 1.1, 3), scale * 0.22)
    view = View.aimed(target, place, aspect, yaw=yaw, dip=dip, scale=scale, focal=focal)
    turbine.paint(painter, view, is_blade=True)


def bare_tower(painter: Painter) -> None:
    """A tower seen from above or below, with no blade in sight."""
    rng, aspect = painter.rng, painter.canvas.aspect
    place, scale = rng.uniform(0.1, 0.9, 2) * (aspect, 1), log_uniform(rng, 1.5, 8)
    view = View.aimed(_HUB, place, aspect, yaw=0, dip=rng.uniform(-0.5, 1), scale=scale, focal=1.5)
    half = rng.uniform(0.025, 0.04) * (1 + rng.uniform(0.3, 0.9) * ALONG)
    _tower(painter, view, _Y, rng.uniform(1.3, 2.5), half)


def distant_turbine(painter: Painter) -> None:
    """Another turbine of the farm, whose blades are background."""
    rng, aspect = painter.rng, painter.canvas.aspect
    place = np.array([rng.uniform(0, aspect), rng.uniform(0.15, 0.65)])
    yaw, scale = rng.uniform(0, math.tau), log_uniform(rng, 0.04, 0.3)
    view = View.aimed(_HUB, place, aspect, yaw=yaw, dip=0, scale=scale, focal=5)
    Turbine.draw(rng).paint(painter, view, is_blade=False)


def _tower(painter: Painter, view: View, top: np.ndarray, height: float, half: np.ndarray) -> None:
    """Seen from above, it narrows as a hanging blade does. Only its footing tells them apart."""
    foot, turns = top - height * _Y, np.linspace(0, math.tau, 12, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.zeros(12), np.sin(turns)])
    painter.footing(view.face(foot + ring * half[-1] * painter.rng.uniform(2.2, 4.5)))
    painter.tower(view.rod(top, foot, -half, half), painter.rng.uniform(1, 2))


def _capsule(view: View, ends: np.ndarray, width: float, taper: float = 0) -> Beam | None:
    """A round body between two points (2, 3), narrower by `taper` at the first."""
    if view.depth(ends).min() < view.nearest:
        return None
    (start, end), scales = view.project(ends)
    (x, y), width = end - start, width * float(scales.mean())
    angle, length = math.atan2(y, x), math.hypot(x, y) + width
    cap = round_end(width / 2 / length)
    widths = width * cap * cap[::-1] * (1 - taper * (1 - ALONG) ** 2)
    return straight(move(tuple(start), angle, -width / 2), angle, length, widths)
