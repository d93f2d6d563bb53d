"""Generated scenes as a data set on disk."""

from itertools import product
from pathlib import Path

import cv2
import numpy as np

from csda.files import write_atomic
from csda.photos.jpeg import encode_jpeg
from csda.photos.sizes import Size
from csda.synthesis.policy import Subject
from csda.synthesis.scenes.scene import generate_scene
from csda.threads import map_in_threads

_FLIGHT: tuple[Subject, ...] = (
    "blade",
    "blade",
    "turbine",
    "blade",
    "surface",
    "blade",
    "blade",
    "nothing",
)


def write_scenes(
    folder: Path, *, sites: int, photos_a_site: int, size: Size, seed: int = 0
) -> None:
    """Write `images/site-1/0001.jpg` beside `masks/site-1/0001.png`, and so on."""

    def write(place: tuple[int, int]) -> None:
        site, number = place
        photo, mask = generate_scene((seed, *place), size, _FLIGHT[number % len(_FLIGHT)])
        name = f"site-{site + 1}/{number + 1:04}"
        write_atomic(folder / f"images/{name}.jpg", encode_jpeg(photo, 90))
        png = cv2.imencode(".png", mask * np.uint8(255))[1]
        write_atomic(folder / f"masks/{name}.png", png.tobytes())

    list(map_in_threads(write, product(range(sites), range(photos_a_site))))
