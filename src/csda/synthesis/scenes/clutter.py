"""Long things that are not blades: roads, roofs, masts, cables, shadows and streaks in the sky."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.scenes.canvas import ALONG, Beam, Canvas, Point, move, straight
from csda.synthesis.scenes.skins import turbine_paint
from csda.synthesis.textures import flat, log_uniform, noise, shade, vary


def add_clutter(rng: Generator, canvas: Canvas) -> None:
    for _ in range(rng.integers(1, 3)):
        clutter_at(rng, canvas, (rng.uniform(0, canvas.aspect), rng.uniform(0.25, 1)))


def clutter_at(rng: Generator, canvas: Canvas, place: Point) -> None:
    kinds = (_road, _road, _road, _roofs, _roofs, _roofs, _pole, _shadow, _streak, _lattice, _cable)
    kinds[rng.integers(len(kinds))](rng, canvas, place)


def _road(rng: Generator, canvas: Canvas, place: Point) -> None:
    angle, length = rng.uniform(0, math.tau), rng.uniform(1.2, 3)
    half = log_uniform(rng, 0.004, 0.11) * np.interp(ALONG, (0, 1), (1, rng.uniform(0.2, 1)))
    bend = log_uniform(rng, 0.005, 0.15) * noise(rng, (1, len(ALONG)), (1, 4))[0]
    verges = 1 + log_uniform(rng, 0.01, 0.25) * noise(rng, (2, len(ALONG)), (2, 12), 5, 0.75)
    left, right = bend - half * verges[0].clip(0), bend + half * verges[1].clip(0)
    beam = Beam(move(place, angle, -length / 2), angle, length, left, right)
    shape = canvas.skin_shape(beam)
    colour = vary(rng, ((205, 195, 175), (175, 175, 172), (105, 105, 110))[rng.integers(3)])
    grain = noise(rng, shape, (40, 6), 4, 0.95) + noise(rng, shape, (3, 6))
    skin = shade(flat(shape, colour), 1 + rng.uniform(0.025, 0.08) * grain)
    canvas.paint(beam, skin, is_blade=False, blur=rng.uniform(1, 4))


def _roofs(rng: Generator, canvas: Canvas, place: Point) -> None:
    angle, size = rng.uniform(0, math.tau), log_uniform(rng, 0.015, 0.22)
    for _ in range(rng.integers(1, 5)):
        start = move(place, angle, *rng.normal(0, 2 * size, 2))
        heading, length = angle + rng.integers(2) * math.pi / 2, size * rng.uniform(1, 4)
        beam = straight(start, heading, length, size * rng.uniform(0.5, 1.2))
        shape = canvas.skin_shape(beam)
        colour = turbine_paint(rng) if rng.random() < 0.7 else vary(rng, (170, 80, 60), 0.3)
        slopes = np.where(np.arange(shape[1]) < shape[1] / 2, 1, rng.uniform(0.6, 1))
        ribs = 1 - rng.uniform(0, 0.25) * (np.arange(shape[0]) % rng.integers(3, 10) == 0)
        skin = shade(flat(shape, colour), ribs[:, None] * slopes)
        shadow = Beam(move(start, 1, size / 6), heading, length, beam.left, beam.right)
        canvas.paint(shadow, cv2.multiply(skin, 0), is_blade=False, opacity=0.5)
        canvas.paint(beam, skin, is_blade=False)


def _shadow(rng: Generator, canvas: Canvas, place: Point) -> None:
    """The turbine's own, on the ground. It has a blade's shape, but the ground shows through."""
    angle, length = rng.uniform(0, math.tau), rng.uniform(0.4, 1.6)
    widths = log_uniform(rng, 0.015, 0.15) * (1 - rng.uniform(0.2, 0.9) * ALONG)
    beam = straight(move(place, angle, -length / 2), angle, length, widths)
    skin, blur = flat((8, 8), vary(rng, (12, 16, 26))), rng.uniform(1.5, 6)
    canvas.paint(beam, skin, is_blade=False, blur=blur, opacity=rng.uniform(0.3, 0.7))


def _streak(rng: Generator, canvas: Canvas, place: Point) -> None:
    """A contrail, a wake or a line of surf."""
    angle, length = rng.uniform(0, math.tau), rng.uniform(0.5, 2)
    ragged = 1 + rng.uniform(0.15, 0.5) * noise(rng, (1, len(ALONG)), (1, 15), 4, 0.8)[0]
    widths = log_uniform(rng, 0.004, 0.05) * (ragged * (1 - ALONG**3)).clip(0)
    beam = straight(move(place, angle, -length / 2), angle, length, widths)
    skin, blur = flat((8, 8), vary(rng, (240, 242, 245), 0.05)), rng.uniform(2, 8)
    canvas.paint(beam, skin, is_blade=False, blur=blur, opacity=rng.uniform(0.4, 0.95))


def _lattice(rng: Generator, canvas: Canvas, place: Point) -> None:
    """A weather mast, a pylon or a crane: two legs, and the struts between them."""
    angle, width = rng.normal(math.pi / 2, rng.choice([0.03, 1])), log_uniform(rng, 0.03, 0.4)
    paint = turbine_paint(rng) if rng.random() < 0.75 else vary(rng, (190, 50, 40))
    skin, bar = flat((8, 8), paint), width * rng.uniform(0.03, 0.08)
    for side in (-width / 2, width / 2):
        leg = straight(move(place, angle, -4 * width, side), angle, 8 * width, 1.5 * bar)
        canvas.paint(leg, skin, is_blade=False)
    for bay in range(-4, 4):
        side = (-1) ** bay
        start = move(place, angle, bay * width, -side * width / 2)
        strut = straight(start, angle + side * math.pi / 4, width * math.sqrt(2), bar)
        canvas.paint(strut, skin, is_blade=False)


def _cable(rng: Generator, canvas: Canvas, place: Point) -> None:
    """Unlike a distant blade, it has one width from end to end."""
    angle, half = rng.uniform(0, math.tau), log_uniform(rng, 0.002, 0.012)
    sag = rng.normal(0, 1) * (ALONG - 0.5) ** 2
    beam = Beam(move(place, angle, -1.5), angle, 3, sag - half, sag + half)
    canvas.paint(beam, flat((8, 8), vary(rng, (50, 50, 50), 0.8)), is_blade=False)


def _pole(rng: Generator, canvas: Canvas, place: Point) -> None:
    beam = straight(
        place, rng.normal(math.pi / 2, 0.03), rng.uniform(0.1, 0.6), rng.uniform(0.003, 0.015)
    )
    canvas.paint(beam, flat((8, 8), turbine_paint(rng)), is_blade=False)
