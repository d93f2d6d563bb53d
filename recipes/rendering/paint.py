"""The skins of a turbine's parts, as 8-bit RGB. Rows run along a part, and columns round it."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.overlays import any_colour
from csda.synthesis.scenes.skins import weather
from csda.synthesis.textures import blend, flat, log_uniform, noise, shade, vary

WIDTH = 512
_RED, _ORANGE, _RUST, _GRIME = (190, 45, 40), (225, 100, 55), (135, 75, 45), (70, 62, 50)
_LETTERS = list("ABCDEGHIKLMNOPRSTUVWXYaeimnorstuvx0123")


def paint_turbine(rng: Generator, real_skins: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Every part gets real grain, or real grain would give a blade away."""
    white = vary(rng, (222, 223, 222), 0.06)

    def coat(rows: int) -> np.ndarray:
        skin = flat((rows, WIDTH), white * rng.uniform(0.9, 1.04))
        return shade(skin, _real_grain(rng, rows, real_skins)) if rng.random() < 0.7 else skin

    def plain(colour: np.ndarray, roughness: float) -> np.ndarray:
        shape = 32, WIDTH
        return shade(flat(shape, colour), 1 + roughness * noise(rng, shape, (4, 12), 4, 0.8))

    slats = np.where(np.arange(WIDTH) % rng.integers(6, 20) < 3, 1, 0.25)
    return {
        "blade": _blade(rng, coat(2560)),
        "tower": _tower(rng, coat(1536)),
        "nacelle": _nacelle(rng, coat(640)),
        "spinner": _stain(rng, _panels(rng, coat(256))),
        "paint": plain(white, 0.02),
        "steel": plain(vary(rng, (140, 142, 145), 0.3), 0.1),
        "dark": plain(vary(rng, (45, 45, 45), 0.5), 0.2),
        "rust": plain(vary(rng, _RUST, 0.3), 0.25),
        "accent": plain(vary(rng, _RED) if rng.random() < 0.6 else any_colour(rng), 0.05),
        "concrete": plain(vary(rng, (160, 155, 145), 0.3), 0.1),
        "grille": shade(plain(vary(rng, (150, 150, 150), 0.4), 0.05), slats),
    }


def _real_grain(rng: Generator, rows: int, real_skins: Sequence[np.ndarray]) -> np.ndarray:
    """The marks of real blades without their shading, as a gain. Tiles fade out at their ends."""
    height, tiles = 640, []
    for index in rng.integers(len(real_skins), size=2 * -(-rows // height)):
        grey = cv2.cvtColor(real_skins[index], cv2.COLOR_RGB2GRAY)[:, 4:-4] + np.float32(8)
        grey /= grey.mean(0)
        marks = grey / cv2.blur(grey, (31, 61)) - 1
        marks *= np.bartlett(len(marks)).clip(0, 0.1)[:, None] * 10
        tiles.append(cv2.resize(marks, (WIDTH // 2, height), interpolation=cv2.INTER_CUBIC))
    marks = np.hstack([np.vstack(tiles[::2]), np.vstack(tiles[1::2])])[:rows]
    return 1 + rng.uniform(0.3, 1.1) * marks.clip(-0.6, 0.12)


def _tint(skin: np.ndarray, colour: np.ndarray) -> None:
    skin[:] = cv2.transform(skin, np.diag(colour / 222))


def _blade(rng: Generator, skin: np.ndarray) -> np.ndarray:
    rows, kind = len(skin), rng.random()
    if kind < 0.3:  # A red tip, or the bands that warn pilots.
        colour, band = vary(rng, _RED if kind < 0.2 else _ORANGE), rng.integers(100, 450)
        end = rows - band * (rng.random() < 0.2)
        for number in range(rng.integers(1, 3)):
            _tint(skin[end - (2 * number + 1) * band : end - 2 * number * band], colour)
    elif kind < 0.38:  # Black, a maker's colour, or bare laminate.
        _tint(skin[int(rows * rng.choice([0, rng.uniform(0, 0.7)])) :], any_colour(rng))
    skin = weather(rng, skin) if rng.random() < 0.4 else skin
    from_leading_edge = np.abs(np.linspace(-1, 1, WIDTH, dtype=np.float32))
    outwards = np.linspace(0, 1, rows, dtype=np.float32)[:, None]
    if rng.random() < 0.55:  # Erosion, protective tape or ice.
        ragged = rng.choice([0, 0.3, 0.6]) * noise(rng, skin.shape, (60, 12), 4, 0.8)
        reach = log_uniform(rng, 0.03, 0.3) * (outwards > rng.uniform(0, 0.7)) * (1 + ragged)
        colour = vary(rng, (_GRIME, (170, 155, 115), (245, 248, 255))[rng.integers(3)], 0.3)
        skin = blend(skin, colour, ((reach - from_leading_edge) * 40).clip(0, rng.uniform(0.3, 1)))
    if rng.random() < 0.4:  # The seam of the two shells.
        _tint(skin[:, WIDTH // 2 - 1 : WIDTH // 2 + 1], np.full(3, rng.uniform(120, 210)))
    if rng.random() < 0.3:  # Vortex generators.
        column, start = rng.integers(60, WIDTH - 60), rng.integers(150, 500)
        strip = skin[start : start + rng.integers(200, 1200), column : column + rng.integers(3, 8)]
        strip[np.arange(len(strip)) % 9 < 3] = rng.uniform(70, 170)
    if rng.random() < 0.15:  # The joint of a tip brake.
        skin[int(rows * rng.uniform(0.85, 0.92))] //= 2
    if rng.random() < 0.4:  # Grease from the bearing.
        streaks = noise(rng, skin.shape, (4, 30), 3, 0.7).clip(0)
        reach = np.exp(-outwards / log_uniform(rng, 0.015, 0.15))
        skin = blend(skin, vary(rng, _GRIME, 0.4), streaks * reach * rng.uniform(0.2, 0.8))
    return skin


def _tower(rng: Generator, skin: np.ndarray) -> np.ndarray:
    """Steel cans, welded end to end."""
    can, weld = int(rng.integers(28, 70)), log_uniform(rng, 0.025, 0.25)
    gain = np.repeat(rng.normal(1, 0.008, len(skin) // can + 1), can)[: len(skin)]
    gain[::can] *= 1 - weld
    gain[1::can] *= 1 + weld * rng.uniform(-0.3, 0.6)
    skin = shade(skin, gain[:, None])
    if rng.random() < 0.25:
        start = rng.integers(200, 1300)
        colour = vary(rng, (_RED, _ORANGE, (230, 190, 40), (90, 150, 90))[rng.integers(4)])
        _tint(skin[start : start + rng.integers(40, 250)], colour)
    if rng.random() < 0.2:
        _write(rng, skin, (rng.integers(WIDTH), rng.integers(100, 1400)), rng.uniform(15, 40))
    return _stain(rng, skin)


def _nacelle(rng: Generator, skin: np.ndarray) -> np.ndarray:
    if rng.random() < 0.3:
        colour, half = (
            vary(rng, _RED) if rng.random() < 0.6 else any_colour(rng),
            rng.integers(5, 30),
        )
        for side in (WIDTH // 4, WIDTH * 3 // 4):
            _tint(skin[:, side - half : side + half], colour)
    skin = cv2.transpose(_panels(rng, skin))  # Lettering runs along the nacelle.
    for side in (WIDTH // 4, WIDTH * 3 // 4) if rng.random() < 0.75 else ():
        _write(rng, skin, (rng.integers(240, 400), side), rng.uniform(16, 50))
    return _stain(rng, cv2.transpose(skin))


def _panels(rng: Generator, skin: np.ndarray) -> np.ndarray:
    """Seams, rivets, hatches and vents."""
    lines = np.zeros(skin.shape[:2], np.uint8)
    for row in rng.integers(len(skin) - 6, size=rng.integers(6)):
        lines[row : row + rng.integers(1, 3)] = 255
        lines[row + 4 : row + 6, :: rng.integers(5, 12)] = 255 * (rng.random() < 0.4)
    lines[:, rng.integers(40) :: WIDTH // rng.integers(2, 7)] = 255
    for _ in range(rng.integers(12)):
        x, y = rng.integers((WIDTH, len(skin))).tolist()
        width, height = rng.integers(8, 80, 2).tolist()
        if rng.random() < 0.35:
            lines[y : y + height, x : x + width : rng.integers(1, 6)] = 255
        else:
            cv2.rectangle(lines, (x, y, width, height), 255, int(rng.integers(1, 3)))
    return blend(
        skin, vary(rng, (45, 45, 45)), lines * np.float32(log_uniform(rng, 0.1, 0.95) / 255)
    )


def _stain(rng: Generator, skin: np.ndarray) -> np.ndarray:
    """Oil, dirt and rust."""
    if rng.random() < 0.4:
        streaks = noise(rng, skin.shape, (4, 24), 4, 0.7) + noise(rng, skin.shape, (3, 3)) - 0.7
        skin = blend(skin, vary(rng, _GRIME, 0.4), streaks.clip(0, 2) * rng.uniform(0.05, 0.35))
    if rng.random() < 0.17:
        rust = noise(rng, skin.shape, (8, 8), 6, 0.75) - rng.uniform(1.8, 3)
        skin = blend(skin, vary(rng, _RUST, 0.3), rust * 5)
    return skin


def _write(rng: Generator, skin: np.ndarray, centre: tuple[int, int], height: float) -> None:
    """A maker's name, perhaps with a logo."""
    text, weight = "".join(rng.choice(_LETTERS, rng.integers(3, 10))), 1 + int(height / 8)
    ink = (any_colour(rng) * rng.uniform(0.2, 0.9)).tolist()
    letters = np.zeros(skin.shape[:2], np.uint8)
    start = int(centre[0] - 0.4 * height * len(text)), int(centre[1] + height / 2)
    cv2.putText(letters, text, start, int(rng.choice([0, 2, 3])), height / 22, 255, weight)
    if rng.random() < 0.4:
        logo = start[0] - int(height), int(centre[1])
        cv2.circle(letters, logo, int(height * 0.7), 255, int(rng.choice([-1, weight])))
    letters = cv2.dilate(letters, np.ones((rng.integers(1, weight + 1),) * 2, np.uint8))
    skin[:] = blend(skin, np.array(ink), letters / np.float32(255))
