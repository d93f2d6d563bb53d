"""A folder of rendered turbines, as `csda.train` takes it."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.renders import Render, render_path
from rendering.cameras import SUBJECTS, place_camera
from rendering.paint import paint_turbine
from rendering.tracer import Passes, Tracer, develop
from rendering.turbine import build_turbine

SIZE = 384
VIEWS_A_TURBINE = 8


def write_renders(folder: Path, turbines: range, real_skins: Sequence[np.ndarray]) -> None:
    """A turbine's number is its seed. Those that are in the folder already are skipped."""
    for number in turbines:
        paths = [render_path(folder, f"{number:04}-{view:02}") for view in range(VIEWS_A_TURBINE)]
        if paths[-1].exists():
            continue
        rng = np.random.default_rng(number)
        turbine = build_turbine(rng)
        tracer = Tracer(turbine.parts, paint_turbine(rng, real_skins))
        for path in paths:
            subject = rng.choice(list(SUBJECTS), p=list(SUBJECTS.values()))
            camera = place_camera(rng, turbine, subject)
            while not _is_likely(rng, tracer.trace(rng, camera, 32), subject):
                camera = place_camera(rng, turbine, subject)
            passes = tracer.trace(rng, camera, SIZE)
            planes = (cv2.convertScaleAbs(one, alpha=255) for one in (passes.cover, passes.blade))
            Render(develop(rng, passes), *planes).save(path)


def _is_likely(rng: Generator, passes: Passes, subject: str) -> bool:
    """A frame full of tower looks like one full of blade, which an inspection has far more of."""
    if passes.cover.mean() > 0.97 and rng.random() < 0.7:  # Mostly one flat colour, as a sky is.
        return False
    structure = passes.cover - passes.blade
    widths = structure.mean(1)
    is_lone_pillar = passes.blade.mean() < 0.02 and widths.min() > 0.6 * widths.max()
    most = 0.2 if is_lone_pillar else 0.75 if subject == "nacelle" else 0.6
    return passes.cover.mean() > 0.01 and structure.mean() < rng.uniform(0.08, most)
