"""Random views of a real photo."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.planes import Planes
from csda.synthesis.textures import log_uniform


def flip_and_crop(rng: Generator, planes: Planes, size: int) -> Planes:
    """The paper's augmentation."""
    window = []
    for side in planes.blade.shape:
        kept = math.ceil(side * rng.uniform(0.7, 1))
        start = rng.integers(side - kept + 1)
        window.append(slice(start, start + kept))
    view = Planes(*(plane[tuple(window)] for plane in planes)).resized((size, size))
    for axis in (0, 1):
        if rng.random() < 0.5:
            view = Planes(*(cv2.flip(plane, axis) for plane in view))
    return view


def random_view(rng: Generator, planes: Planes, size: int) -> Planes:
    """Any angle, zoom and position. Past its frame the photo is mirrored, and so is its label."""
    height, width = planes.blade.shape
    kind = rng.random()
    span = rng.uniform(0.75, 1.1) if kind < 0.45 else log_uniform(rng, 0.3, 0.8)
    rows, columns = np.nonzero(planes.blade[::4, ::4])
    if kind > 0.83 and len(rows):  # So close to nothing, a plain patch could be blade as well.
        span = log_uniform(rng, 0.07, 0.3)
    stretch = log_uniform(rng, 0.75, 1.33)
    spans = np.array([span * stretch, span / stretch])
    centre = 0.5 + rng.uniform(-1, 1, 2) * np.maximum((1 - spans) / 2, 0.08)
    if len(rows) and span < 0.75 and rng.random() < 0.7:
        index = rng.integers(len(rows))
        on_blade = np.array([columns[index] / width, rows[index] / height]) * 4
        margin = np.minimum(spans / 2, 0.5)
        centre = np.clip(on_blade + rng.uniform(-0.35, 0.35, 2) * spans, margin, 1 - margin)

    # Half stay about level, as a gimbal keeps them: that towers stand upright is a real cue.
    angle = rng.normal(0, 0.1) if rng.random() < 0.5 else rng.uniform(0, math.tau)
    cos, sin, mirror = math.cos(angle), math.sin(angle), rng.choice([-1, 1])
    linear = spans[:, None] * np.array([[cos * mirror, -sin], [sin * mirror, cos]])

    # Rendered larger and averaged down where the view shrinks the photo, as inference does.
    oversample = int(np.clip(round(max(spans * (width, height)) / size), 1, 2))
    side = size * oversample
    scale = np.array([width, height])
    linear = linear * scale[:, None] / side
    offset = centre * scale - 0.5 - linear @ np.full(2, (side - 1) / 2)
    matrix = np.column_stack([linear, offset])

    def warp(plane: np.ndarray) -> np.ndarray:
        if plane.ndim == 2 and not cv2.countNonZero(plane):
            return np.zeros((side, side), np.uint8)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(plane, matrix, (side, side), None, flags, cv2.BORDER_REFLECT)

    return Planes(*map(warp, planes)).resized((size, size))
