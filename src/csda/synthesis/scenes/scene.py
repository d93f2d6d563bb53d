"""Compose a scene."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from csda.photos.sizes import Size, fit
from csda.synthesis.camera import photograph, relight_blade
from csda.synthesis.policy import Subject
from csda.synthesis.scenes.backdrops import backdrop, ground_colour
from csda.synthesis.scenes.canvas import Canvas
from csda.synthesis.scenes.close_ups import far_tower, near_blade, near_tower
from csda.synthesis.scenes.clutter import add_clutter
from csda.synthesis.scenes.painter import Painter
from csda.synthesis.scenes.skins import turbine_paint
from csda.synthesis.scenes.turbines import bare_tower, distant_turbine, inspected_turbine
from csda.synthesis.textures import log_uniform

_BACKDROP_SIDE = 1536
"""A larger photo's backdrop is enlarged from this, as if it were out of focus."""


def compose(
    rng: Generator,
    size: Size,
    subject: Subject,
    *,
    aspect: float | None = None,
    behind: np.ndarray | None = None,
    real_skins: Sequence[np.ndarray] = (),
) -> Canvas:
    """A scene before the camera has seen it.

    Args:
        aspect: The scene's width in heights, if it is to be stretched to `size`.
        behind: A picture without a blade, to use instead of a generated backdrop.
    """
    if behind is None:
        behind = backdrop(rng, fit(size, _BACKDROP_SIDE)[::-1])
    aspect = aspect or size[0] / size[1]
    canvas = Canvas(cv2.resize(behind, size), np.zeros(size[::-1], np.uint8), aspect)
    if rng.random() < (0.6 if subject == "nothing" else 0.25):
        add_clutter(rng, canvas)
    paint = turbine_paint(rng)
    if rng.random() < 0.15:  # A blade that takes on the light of the ground behind it.
        paint += rng.uniform(0.4, 0.9) * (ground_colour(behind) - paint)
    painter = Painter(rng, canvas, paint, real_skins)
    scale = log_uniform(rng, 0.25, 1.2) if rng.random() < 0.3 else log_uniform(rng, 1.2, 8)
    is_close = subject == "blade" or (subject == "turbine" and scale > 1.2)
    for _ in range(rng.integers(1, 4) if is_close and rng.random() < 0.25 else 0):
        distant_turbine(painter)
    is_empty = subject == "nothing"
    for _ in range(rng.integers(1, 3) if rng.random() < (0.3 if is_empty else 0.12) else 0):
        far_tower(painter)
    if subject != "turbine" and rng.random() < (0.35 if is_empty else 0.15):
        if rng.random() < 0.5:
            # Alone, a wide one looks like an upright blade, which is likelier and worse to lose.
            near_tower(painter, 0.15 if is_empty else 0.45)
        else:
            bare_tower(painter)
    if not is_empty and rng.random() < 0.2:
        canvas.pixels = cv2.GaussianBlur(canvas.pixels, (0, 0), rng.uniform(0.6, 2.5))
    if subject == "turbine":
        inspected_turbine(painter, scale)
    elif not is_empty:
        near_blade(painter, log_uniform(rng, *((0.03, 0.6) if is_close else (0.6, 2.4))))
    if not is_empty and rng.random() < 0.25:
        canvas.pixels = relight_blade(rng, canvas.pixels, canvas.blade)
    return canvas


def surroundings(
    rng: Generator, behind: np.ndarray, real_skins: Sequence[np.ndarray]
) -> np.ndarray:
    """A backdrop for a whole rendered turbine: perhaps with roads or other turbines, or blurred."""
    canvas = Canvas(behind.copy(), np.zeros(behind.shape[:2], np.uint8), rng.uniform(1, 1.8))
    if rng.random() < 0.2:
        add_clutter(rng, canvas)
    painter = Painter(rng, canvas, turbine_paint(rng), real_skins)
    for _ in range(rng.integers(1, 4) if rng.random() < 0.15 else 0):
        distant_turbine(painter)
    if rng.random() < 0.2:
        return cv2.GaussianBlur(canvas.pixels, (0, 0), log_uniform(rng, 0.6, 4))
    return canvas.pixels


def generate_scene(
    seed: int | Sequence[int], size: Size, subject: Subject = "blade"
) -> tuple[np.ndarray, np.ndarray]:
    """An RGB photo (H, W, 3) and its boolean mask (H, W). The same seed gives the same scene."""
    rng = np.random.default_rng(seed)
    canvas = compose(rng, size, subject)
    return photograph(rng, canvas.pixels), canvas.blade > 127


def sample_scene(side: int) -> np.ndarray:
    """The generated photo whose Y a training report follows over the epochs."""
    return generate_scene(3, (side, side))[0]
