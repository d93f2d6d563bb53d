"""Blades seen close up, towers, and whole turbines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from csda.datasets.scenes import skins
from csda.datasets.scenes.canvas import ALONG, Beam, Canvas, Point, move, straight
from csda.datasets.scenes.chance import log_uniform

DOWN = math.pi / 2


@dataclass(frozen=True)
class Painter:
    """Paints the parts of one turbine, all in one paint.

    Attributes:
        real_skins: Surfaces of real blades, used beside generated ones.
    """

    rng: Generator
    canvas: Canvas
    paint: np.ndarray
    real_skins: Sequence[np.ndarray] = ()

    def near_blade(self, width: float) -> None:
        """A stretch of one blade at any angle, `width` canvas heights wide, perhaps to its tip."""
        rng = self.rng
        angle = rng.uniform(0, math.tau) if rng.random() < 0.75 else rng.normal(DOWN, 0.12)
        through = self.canvas.aspect * rng.uniform(0.15, 0.85), rng.uniform(0.15, 0.85)
        reach = math.hypot(self.canvas.aspect, 1) * 0.86
        has_tip = width < 0.6 and rng.random() < 0.45
        length = reach + (rng.uniform(0, 0.35) if has_tip else reach)
        narrowing = rng.uniform(0.1, 0.7) if has_tip else rng.uniform(0.45, 1)
        widths = width * (1 - (1 - narrowing) * ALONG ** rng.uniform(1, 2.5)) * 2 / (1 + narrowing)
        if has_tip:
            rounding = min(1, width / length * log_uniform(rng, 0.2, 5))
            widths *= _round_end(rounding) ** rng.uniform(0.7, 1.8)
        sweep = rng.normal(0, 0.03) * (ALONG - 0.5) ** 2 * 4
        left = sweep - widths * rng.uniform(0.1, 0.9)
        left += width * -0.5 - left[len(ALONG) // 2]
        right = left + widths
        if width > 0.1 and rng.random() < 0.08:  # A serrated trailing edge.
            teeth = np.abs(ALONG * length / (width * rng.uniform(0.06, 0.12)) % 1 - 0.5)
            right = right + teeth * widths * rng.uniform(0.1, 0.2)
        beam = Beam(move(through, angle, -reach), angle, length, left, right)
        blur = log_uniform(rng, 1, 4) if rng.random() < 0.25 else 1
        self._blade(beam, is_blade=True, own_colour=rng.random() < 0.5, blur=blur)

    def near_tower(self) -> None:
        rng = self.rng
        widths = log_uniform(rng, 0.06, 0.5) * (1 + rng.uniform(0, 0.2) * ALONG)
        top = rng.uniform(0, self.canvas.aspect), -0.1
        self._tower(straight(top, rng.normal(DOWN, 0.025), 1.2, widths), rng.uniform(1, 3))

    def far_tower(self) -> None:
        """One that stands in the landscape, with its rotor above the frame."""
        rng = self.rng
        widths = log_uniform(rng, 0.008, 0.06) * (1 + rng.uniform(0.1, 0.7) * ALONG)
        top, length = (rng.uniform(0, self.canvas.aspect), -0.05), rng.uniform(0.25, 1.1)
        self._tower(straight(top, rng.normal(DOWN, 0.04), length, widths), rng.uniform(1, 2.5))

    def turbine(self, hub: Point, radius: float, *, is_blade: bool) -> None:
        """A rotor of `radius` canvas heights, seen from any side, on its nacelle and tower."""
        rng = self.rng
        yaw, unit = rng.uniform(0, math.tau), radius * rng.uniform(0.04, 0.075)
        back = 0.0 if math.sin(yaw) > 0 else math.pi
        back += rng.normal(0, 0.12)
        depth = abs(math.sin(yaw)) * unit * rng.uniform(2.5, 4.5)
        parts = [
            partial(self._body, hub, back, depth, unit, radius),
            partial(self._rotor, hub, math.cos(yaw), radius, unit, is_blade),
        ]
        for part in parts if rng.random() < 0.65 else parts[::-1]:
            part()

    def _body(self, hub: Point, back: float, depth: float, unit: float, radius: float) -> None:
        rng = self.rng
        widths = unit * rng.uniform(0.8, 1.2) * (1 + rng.uniform(0.3, 0.9) * ALONG)
        top = move(hub, back, depth * 0.45)
        self._tower(straight(top, rng.normal(DOWN, 0.025), radius * rng.uniform(1.4, 2.2), widths))
        corner = _round_end(log_uniform(rng, 0.03, 0.5))
        widths = unit * rng.uniform(1.3, 1.9) * corner * corner[::-1]
        start = move(hub, back, depth * 0.2 - unit * 0.7)
        nacelle = straight(start, back, depth + unit * 1.4, widths)
        skin = skins.housing(rng, self.canvas.skin_shape(nacelle), self._lit())
        self.canvas.paint(nacelle, skins.weather(rng, skin), is_blade=False)

    def _rotor(
        self, hub: Point, squeeze: float, radius: float, unit: float, is_blade: bool
    ) -> None:
        rng = self.rng
        chord, shoulder = rng.uniform(0.8, 2.0), rng.uniform(0.12, 0.24)
        stations = (0, 0.04, shoulder * 0.8, shoulder * 1.2, 0.6, 1)
        profile = np.interp(ALONG, stations, (0.75, 0.75, chord, chord, chord * 0.6, chord * 0.22))
        widths = unit * cv2.blur(profile, (1, 61)).ravel() * _round_end(rng.uniform(0.01, 0.08))
        leading = np.minimum(widths / 2, unit * 0.375)
        edges = (-leading, widths - leading) if rng.random() < 0.5 else (leading - widths, leading)
        for turn in rng.uniform(0, math.tau) + np.arange(3) * math.tau / 3:
            x, y = math.cos(turn) * squeeze, math.sin(turn)
            angle, length = math.atan2(y, x), radius * max(math.hypot(x, y), 0.1)
            self._blade(Beam(hub, angle, length, *edges), is_blade=is_blade)
            # The stub of the hub, to which the root is bolted.
            self._casting(straight(hub, angle, unit * 0.8, unit * 0.85))
        angle, length = rng.uniform(0, math.tau), unit * rng.uniform(1.3, 1.8)
        dome = unit * 1.3 * _round_end(0.5) * _round_end(0.5)[::-1]
        self._casting(straight(move(hub, angle, -length / 2), angle, length, dome))

    def _casting(self, beam: Beam) -> None:
        skin = skins.cylinder(self.rng, self.canvas.skin_shape(beam), self._lit(), rings=1)
        skin[-1 - len(skin) // 25 :] //= 2
        self.canvas.paint(beam, skins.weather(self.rng, skin), is_blade=False)

    def _tower(self, beam: Beam, blur: float = 1) -> None:
        rng = self.rng
        rings = int(np.clip(beam.length / beam.width * rng.uniform(0.3, 1.4), 2, 30))
        skin = skins.cylinder(rng, self.canvas.skin_shape(beam), self._lit(), rings)
        skin = skins.weather(rng, skin) if rng.random() < 0.3 else skin
        self.canvas.paint(beam, skin, is_blade=False, blur=blur)

    def _blade(
        self, beam: Beam, *, is_blade: bool, own_colour: bool = False, blur: float = 1
    ) -> None:
        rng, shape = self.rng, self.canvas.skin_shape(beam)
        is_real = bool(self.real_skins) and rng.random() < 0.6
        if is_real:
            skin = self.real_skins[int(rng.integers(len(self.real_skins)))]
            skin = cv2.resize(cv2.flip(skin, int(rng.integers(-1, 2))), shape[::-1])
            skin = skin if own_colour else skins.repaint(skin, self._lit() * 0.9)
        else:
            skin = skins.airfoil(rng, shape, self._lit())
        skin = skins.stripe(rng, skin) if rng.random() < 0.18 else skin
        skin = skins.weather(rng, skin) if rng.random() < (0.45 if is_real else 0.8) else skin
        self.canvas.paint(beam, skin, is_blade=is_blade, blur=blur)

    def _lit(self) -> np.ndarray:
        return np.asarray(self.paint * self.rng.uniform(0.75, 1.1))


def _round_end(share: float) -> np.ndarray:
    """One along the beam, falling to zero as a quarter ellipse over its last `share`."""
    into_end: np.ndarray = ((ALONG - 1) / share + 1).clip(0, 1)
    return np.asarray(np.sqrt(1 - into_end**2))
