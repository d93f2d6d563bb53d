"""Turbines that a 3D renderer drew on nothing, to be put before any backdrop."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from csda.errors import DataError
from csda.files import write_atomic
from csda.synthesis.planes import Planes, resize
from csda.synthesis.textures import blend, log_uniform

_SUFFIX = ".render.png"


class Render(NamedTuple):
    """RGB (S, S, 3), and each pixel's share of turbine and of blade (S, S), all from 0 to 255.

    Its file is one grey PNG, with those five planes one below the other.
    """

    pixels: np.ndarray
    turbine: np.ndarray
    blade: np.ndarray

    def save(self, path: Path) -> None:
        planes = np.vstack([*cv2.split(self.pixels), self.turbine, self.blade])
        write_atomic(path, cv2.imencode(".png", planes)[1].tobytes())

    @classmethod
    def load(cls, path: Path) -> Render:
        planes = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
        if planes is None or len(planes) != 5 * planes.shape[1]:
            raise DataError(f"{path} is not five square planes, one below the other.")
        *colours, turbine, blade = np.vsplit(planes, 5)
        return cls(cv2.merge(colours), turbine, blade)


def render_path(folder: Path, name: str) -> Path:
    return folder / f"{name}{_SUFFIX}"


def find_renders(folder: Path) -> list[Path]:
    if paths := sorted(folder.glob(f"*{_SUFFIX}")):
        return paths
    raise DataError(f"{folder} holds no *{_SUFFIX} files.")


def stage_render(rng: Generator, render: Render, behind: np.ndarray) -> Planes:
    """A crop of the render before a square backdrop.

    It is never turned, since towers stand upright and the sky lights from above.
    """
    side, size = len(render.blade), len(behind)
    spans = (side * rng.uniform(0.8, 1, 2) * rng.choice([1, 1, 0.8])).astype(int)
    top, left = rng.integers(side - spans + 1)
    window = np.s_[top : top + spans[0], left : left + spans[1]]
    # Weighted by the turbine's share, so that the black around it does not darken its edge.
    pixels = blend(np.zeros_like(render.pixels), render.pixels, render.turbine / np.float32(255))
    planes = [resize(plane[window], (size, size)) for plane in (pixels, *render[1:])]
    if rng.random() < 0.5:
        planes = [cv2.flip(plane, 1) for plane in planes]
    if rng.random() < 0.3:
        blur = log_uniform(rng, 0.4, 1.5)
        planes = [cv2.GaussianBlur(plane, (0, 0), blur) for plane in planes]
    pixels, turbine, blade = planes
    # Paint takes on some of the light of its surroundings.
    surroundings = np.array(cv2.mean(behind)[:3]) + 20
    gain = (surroundings / surroundings.mean()) ** rng.uniform(0, 0.2) * log_uniform(rng, 0.8, 1.2)
    pixels = cv2.transform(pixels, np.diag(gain))
    pixels = cv2.add(pixels, blend(behind, np.zeros(3), turbine / np.float32(255)))
    return Planes(pixels, blade, np.zeros_like(blade))
