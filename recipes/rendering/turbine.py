"""One make of turbine, parked: rotor, spinner, nacelle and tower."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from csda.synthesis.textures import log_uniform
from rendering.blade import build_blade
from rendering.shapes import Part, X, Y, Z, box, drum, rod, section, sweep


@dataclass(frozen=True)
class Turbine:
    """`blades`, `nacelle` and `tower` are the main surfaces among `parts`, which cameras aim at."""

    parts: list[Part]
    blades: list[Part]
    nacelle: Part
    tower: Part


def build_turbine(rng: Generator) -> Turbine:
    length, hub_radius = rng.uniform(15, 28), rng.uniform(0.72, 1.2)
    socket = hub_radius * rng.uniform(0.85, 1.05) + rng.uniform(0, 0.35)
    arm = build_blade(rng, socket, length)
    arm.append(Part(drum(0, socket - 0.02, rng.uniform(0.53, 0.64)), "spinner"))
    arm.append(Part(drum(0, socket + rng.uniform(0, 0.05), 0.51), rng.choice(["dark", "steel"])))
    # Parked blades are mostly feathered, with one hanging, level or upright.
    pitch = rng.normal(math.pi / 2, 0.15) if rng.random() < 0.4 else rng.uniform(0, math.tau)
    first = rng.uniform(0, math.tau)
    if rng.random() < 0.6:
        first = rng.normal(rng.choice([0, 0, 2, 2, 1, 3]) * math.pi / 2, 0.05)
    cone = rng.uniform(0, 0.09)
    upright = [part.turned(Z, pitch).turned(X, cone - math.pi / 2) for part in arm]
    arms = [[part.turned(Z, first + n * math.tau / 3) for part in upright] for n in range(3)]

    overhang, half_width = rng.uniform(1.8, 3), hub_radius * rng.uniform(0.85, 1.3)
    housing = _nacelle(rng, overhang + rng.uniform(1.1, 3.8), half_width)
    tower = _tower(rng, length * rng.uniform(1.3, 2.1), min(half_width, rng.uniform(0.5, 0.9)))
    tower = [part.turned(X, math.pi / 2).moved(-overhang * Z) for part in tower]
    parts = [*arms[0], *arms[1], *arms[2], _spinner(rng, hub_radius), *housing, *tower]
    return Turbine(parts, [arm[0] for arm in arms], housing[0], tower[0])


def _spinner(rng: Generator, radius: float) -> Part:
    """From a ball to a cone or a flat nose."""
    turns = np.linspace(0, math.pi / 2, 20)
    nose = 0.2 + rng.uniform(0.6, 1.9) * np.sin(turns) ** rng.uniform(0.8, 1.3)
    radii = np.cos(turns).clip(0) ** log_uniform(rng, 0.4, 1.5)
    back = rng.uniform(0.75, 1.05)
    places, radii = [-0.75, -0.75, -0.75, -0.4, *nose], [0, back, back, 1, *radii]
    return Part(sweep(np.array(places), radius * np.array(radii), section()), "spinner")


def _nacelle(rng: Generator, length: float, half_width: float) -> list[Part]:
    """A box, a cylinder or an egg. Its shell comes first."""
    is_round = rng.random() < 0.35
    half_height = half_width * (1 if is_round else rng.uniform(0.85, 1.25))
    outline = section(2 if is_round else log_uniform(rng, 3, 25), 97) * (half_width, half_height)
    along = (1 - np.cos(np.linspace(0, math.pi, 48))) / 2
    front, rear = log_uniform(rng, 0.02, 0.3), log_uniform(rng, 0.02, 0.8 if is_round else 0.3)
    ends = np.maximum(1 - along / front, 0) * 0.8 + np.maximum(1 - (1 - along) / rear, 0)
    scale = np.sqrt(1 - ends.clip(0, 1) ** 2 * rng.uniform(0.3, 1))
    scale *= 1 - rng.uniform(0, 0.2) * along
    places = -0.8 - (length - 0.8) * np.pad(along, 2, "edge")
    scale = np.pad(np.pad(scale, 1, "edge"), 1)
    parts = [Part(sweep(places, scale, outline), "nacelle"), Part(drum(-1, 0, 0.62), "dark")]
    if rng.random() < 0.2:  # The generator of a direct drive.
        ring = drum(-0.85 - rng.uniform(0.3, 0.9), -0.85, half_width * rng.uniform(1.05, 1.4))
        parts.append(Part(ring, str(rng.choice(["paint", "spinner", "steel", "accent"]))))
    return parts + _roof_fittings(rng, length, half_width, half_height * scale[len(scale) // 2])


def _roof_fittings(rng: Generator, length: float, half_width: float, roof: float) -> list[Part]:
    def any_place() -> np.ndarray:
        return np.array(
            [rng.uniform(-0.6, 0.6) * half_width, roof, -rng.uniform(1.2, length - 0.2)]
        )

    def any_skin() -> str:
        return str(rng.choice(["paint", "paint", "steel", "dark", "accent", "grille"]))

    parts = [
        box(any_place(), rng.uniform(0.1, 1, 3) * (0.9, 0.5, 0.9), any_skin())
        for _ in range(rng.integers(5))
    ]
    for _ in range(rng.integers(1, 5)):  # Masts for anemometers and beacons.
        foot = any_place() - 0.3 * Y
        top = foot + rng.uniform(0.6, 1.4) * Y
        parts += [rod(foot, top, 0.018, "steel"), rod(top - 0.2 * X, top + 0.2 * X, 0.014, "steel")]
        parts.append(rod(top, top + 0.1 * Y, 0.05, any_skin()))
    if rng.random() < 0.3:  # A cooler.
        sides = np.array([half_width * rng.uniform(1.2, 2), rng.uniform(0.6, 1.3), 0.2])
        centre = np.array([0, roof + sides[1] * 0.35, 0.6 - length])
        parts += [
            box(centre, sides, "grille"),
            box(centre, np.add(sides, (0.1, 0.1, -0.05)), "paint"),
        ]
    if rng.random() < 0.2:  # A hatch that stands open.
        lid = box(0.5 * Z, (half_width * 1.3, 0.04, rng.uniform(1, 2)), any_skin())
        parts.append(lid.turned(X, rng.uniform(0, math.tau)).moved(roof * 0.5 * Y - length * Z))
    if rng.random() < 0.5:
        is_deck = rng.random() < 0.4
        near, far = (length - 1, length + 1) if is_deck else (rng.uniform(1.2, 2), length - 0.3)
        parts += _railing(rng, half_width * 0.8, (near, far), roof)
        if is_deck:
            parts.append(box(roof * Y - length * Z, (half_width * 1.6, 0.06, 2), any_skin()))
    return parts


def _railing(rng: Generator, half_width: float, span: tuple[float, float], floor: float) -> list:
    skin, height = str(rng.choice(["steel", "accent", "paint"])), rng.uniform(0.15, 0.5) * Y
    places = np.linspace(*span, rng.integers(3, 9))
    posts = [np.array([-half_width, floor, -z]) for z in places]
    posts += [post * (-1, 1, 1) for post in reversed(posts)]
    parts = [rod(post - 0.3 * Y, post + height, 0.014, skin) for post in posts]
    corners = [posts[index] for index in (0, len(places) - 1, len(places), -1)]
    for one, other in pairwise(corners):
        parts += [rod(one + height * up, other + height * up, 0.014, skin) for up in (0.5, 1)]
    return parts


def _tower(rng: Generator, height: float, radius: float) -> list[Part]:
    """Along z, from the top down. Its shell comes first."""
    places = np.linspace(0, height, 80)
    radii = radius * (0.95 + rng.uniform(0.3, 0.9) * (places / height) ** rng.uniform(0.8, 1.5))
    parts = [Part(sweep(places, radii, section()), "tower")]
    collar = drum(0, rng.uniform(1.1, 1.6), radius * rng.uniform(1, 1.12))
    parts.append(Part(collar, str(rng.choice(["paint", "paint", "dark"]))))
    for ring in range(int(rng.integers(8, 20)), 80, int(rng.integers(14, 30))):
        flange = drum(places[ring], places[ring] + 0.04, radii[ring] + rng.uniform(0, 0.015))
        parts.append(Part(flange, "paint"))
    footing = drum(height - 0.1, height, radii[-1] * rng.uniform(1.3, 3.5))
    return [*parts, Part(footing, "concrete")]
