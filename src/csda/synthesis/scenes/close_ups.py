"""A blade or a tower on its own."""

import math

import numpy as np

from csda.synthesis.scenes.canvas import ALONG, Beam, Point, move, round_end, straight
from csda.synthesis.scenes.painter import Painter
from csda.synthesis.textures import log_uniform

_DOWN = math.pi / 2


def near_blade(painter: Painter, width: float) -> None:
    """A stretch of one blade at any angle, `width` canvas heights wide, perhaps to its tip."""
    rng, aspect = painter.rng, painter.canvas.aspect
    angle = rng.uniform(0, math.tau)
    if rng.random() < 0.4:  # Rotors are parked with a blade upright or level.
        angle = rng.normal(rng.choice([0, 1, 1, 2, 3]) * _DOWN, 0.12)
    through = aspect * rng.uniform(0.15, 0.85), rng.uniform(0.15, 0.85)
    reach = math.hypot(aspect, 1) * 0.86
    has_tip = width < 1 and rng.random() < 0.5
    length = reach + (rng.uniform(0, 0.35) if has_tip else reach)
    narrowing = rng.uniform(0.1, 0.7) if has_tip else rng.uniform(0.45, 1)
    widths = width * (1 - (1 - narrowing) * ALONG ** rng.uniform(1, 2.5)) * 2 / (1 + narrowing)
    if has_tip:
        rounding = min(1, width / length * log_uniform(rng, 0.2, 5))
        widths *= round_end(rounding) ** rng.uniform(0.7, 2)
    sweep = rng.normal(0, 0.03) * (ALONG - 0.5) ** 2 * 4
    left = sweep - widths * rng.uniform(0.1, 0.9)
    left += width * -0.5 - left[len(ALONG) // 2]
    right = left + widths
    if width > 0.1 and rng.random() < 0.08:  # A serrated trailing edge.
        teeth = np.abs(ALONG * length / (width * rng.uniform(0.04, 0.12)) % 1 - 0.5)
        right = right + teeth * widths * rng.uniform(0.08, 0.2)
    beam = Beam(move(through, angle, -reach), angle, length, left, right)
    blur = log_uniform(rng, 1, 4) if rng.random() < 0.25 else 1
    painter.blade(beam, is_blade=True, own_colour=rng.random() < 0.5, blur=blur)


def near_tower(painter: Painter, widest: float) -> None:
    rng = painter.rng
    widths = log_uniform(rng, 0.06, widest) * (1 + rng.uniform(0, 0.2) * ALONG)
    top = rng.uniform(0, painter.canvas.aspect), -0.1
    painter.tower(straight(top, rng.normal(_DOWN, 0.025), 1.2, widths), rng.uniform(1, 3))


def tower_through(painter: Painter, place: Point) -> None:
    """A near or a distant one, with `place` on it."""
    rng = painter.rng
    width, angle = log_uniform(rng, 0.005, 0.25), rng.normal(_DOWN, 0.04)
    length = min(width * rng.uniform(15, 50), 2.4)
    above = length * rng.uniform(0.1, 0.9) if width < 0.02 else 1.2
    length = length if width < 0.02 else above + length / 2
    top = move(place, angle, -above, width * rng.uniform(-0.5, 0.5))
    widths = width * (1 + rng.uniform(0.05, 0.5) * (ALONG - 0.5))
    painter.tower(straight(top, angle, length, widths), rng.uniform(1, 2))


def far_tower(painter: Painter) -> None:
    """One that stands in the landscape, with its rotor above the frame."""
    rng = painter.rng
    widths = log_uniform(rng, 0.008, 0.06) * (1 + rng.uniform(0.1, 0.7) * ALONG)
    top, length = (rng.uniform(0, painter.canvas.aspect), -0.05), rng.uniform(0.25, 1.1)
    painter.tower(straight(top, rng.normal(_DOWN, 0.04), length, widths), rng.uniform(1, 2.5))
