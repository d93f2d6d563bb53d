"""Compose a scene."""

from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from csda.datasets.scenes.backdrops import backdrop
from csda.datasets.scenes.camera import photograph, relight_blade
from csda.datasets.scenes.canvas import Canvas
from csda.datasets.scenes.chance import log_uniform
from csda.datasets.scenes.clutter import add_clutter
from csda.datasets.scenes.skins import turbine_paint
from csda.datasets.scenes.turbines import Painter
from csda.photos.decode import Size, fit

Subject = Literal["blade", "surface", "turbine", "nothing"]
"""One blade close up, one that about fills the frame, a turbine with its hub, or no blade."""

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
        paint += rng.uniform(0.4, 0.9) * (
            np.array(cv2.mean(behind[len(behind) // 2 :])[:3]) - paint
        )
    painter = Painter(rng, canvas, paint, real_skins)
    for _ in range(rng.integers(1, 4) if subject == "blade" and rng.random() < 0.25 else 0):
        hub = rng.uniform(0, aspect), rng.uniform(0.15, 0.65)
        painter.turbine(hub, log_uniform(rng, 0.04, 0.28), is_blade=False)
    for _ in range(
        rng.integers(1, 3) if rng.random() < (0.3 if subject == "nothing" else 0.12) else 0
    ):
        painter.far_tower()
    if subject != "turbine" and rng.random() < (0.2 if subject == "nothing" else 0.12):
        painter.near_tower()
    if subject != "nothing" and rng.random() < 0.2:
        canvas.pixels = cv2.GaussianBlur(canvas.pixels, (0, 0), rng.uniform(0.6, 2.5))
    if subject == "turbine":
        hub = aspect * rng.uniform(0.1, 0.9), rng.uniform(0.05, 0.75)
        painter.turbine(hub, log_uniform(rng, 0.2, 6), is_blade=True)
    elif subject != "nothing":
        painter.near_blade(log_uniform(rng, *((0.03, 0.6) if subject == "blade" else (0.6, 2.4))))
    if subject != "nothing" and rng.random() < 0.2:
        canvas.pixels = relight_blade(rng, canvas.pixels, canvas.blade)
    return canvas


def generate_scene(
    seed: int | Sequence[int], size: Size, subject: Subject = "blade"
) -> tuple[np.ndarray, np.ndarray]:
    """An RGB photo (H, W, 3) and its boolean mask (H, W). The same seed gives the same scene."""
    rng = np.random.default_rng(seed)
    canvas = compose(rng, size, subject)
    return photograph(rng, canvas.pixels), canvas.blade > 127
