"""Copies of a photo with the damage and overlays that training adds, for accuracy.py.

A model that trained with them has an advantage here that real damage would not give it.
"""

from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from csda.labels.classes import BLADE
from csda.synthesis.harder_copies import Labelled, Variant
from csda.synthesis.overlays import overlay
from csda.synthesis.planes import Planes
from csda.synthesis.surfaces import mark_blade

SIZE = (320, 320)


def spoil(
    rng: Generator, pixels: np.ndarray, label: np.ndarray, *, is_close: bool, how: str
) -> Labelled:
    planes = Planes.from_label(pixels, label)
    ground = cv2.resize(pixels[len(pixels) // 2 :], SIZE)
    if is_close:  # A square of one to three blade widths, round a point deep in the blade.
        depth = cv2.distanceTransform((label == BLADE).view(np.uint8), cv2.DIST_L2, 3)
        centre = np.unravel_index((depth * rng.random(depth.shape)).argmax(), depth.shape)
        half = int(np.clip(depth.max() * rng.uniform(1, 3), 16, min(label.shape) // 2))
        y, x = np.clip(centre, half, np.subtract(label.shape, half))
        planes = Planes(*(plane[y - half : y + half, x - half : x + half] for plane in planes))
    planes = planes.resized(SIZE)
    if how == "damaged":
        planes = mark_blade(rng, planes, ground)
    elif how == "overlaid":
        planes = overlay(rng, planes)
    return planes.pixels, planes.label()


SPOILT: dict[str, Variant] = {
    "overlaid": partial(spoil, is_close=False, how="overlaid"),
    **{
        f"close-{how}": partial(spoil, is_close=True, how=how)
        for how in ("clean", "damaged", "overlaid")
    },
}
