"""Where real photos and generated scenes mix: skins, backdrops, and things behind a blade."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from csda.synthesis.planes import Planes, resize
from csda.synthesis.scenes.canvas import Canvas
from csda.synthesis.scenes.close_ups import tower_through
from csda.synthesis.scenes.clutter import clutter_at
from csda.synthesis.scenes.painter import Painter
from csda.synthesis.scenes.skins import turbine_paint
from csda.synthesis.textures import blend, log_uniform

_SKIN_SHAPE = (320, 96)
_NARROWEST = 14
"""In pixels. A narrower blade has too little surface to borrow."""
_THIN = 3
"""Pixels of area to one of edge. A mask that thin shows a whole turbine, with its own tower."""


def cut_skin(planes: Planes) -> np.ndarray | None:
    """The largest blade, straightened, with each row stretched to one width."""
    solid = cv2.erode(
        cv2.compare(planes.blade, np.array(254.0), cv2.CMP_GT), np.ones((3, 3), np.uint8)
    )
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(solid)
    if count < 2:
        return None
    piece = (pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).astype(np.uint8)
    moments = cv2.moments(piece, binaryImage=True)
    angle = 0.5 * math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"])
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    side = int(math.hypot(*piece.shape))
    upright = cv2.getRotationMatrix2D(centre, math.degrees(angle) - 90, 1)
    upright[:, 2] += side / 2 - np.array(centre)
    pixels, piece = (
        cv2.warpAffine(plane, upright, (side, side)) for plane in (planes.pixels, piece)
    )

    widths, left = piece.sum(1), piece.argmax(1)
    right = side - 1 - piece[:, ::-1].argmax(1)
    wide_enough = max(_NARROWEST, 0.6 * np.median(widths[widths > 0] if widths.any() else 0))
    rows = np.flatnonzero((widths >= wide_enough) & (widths == right - left + 1))
    if len(rows) < 4 * _NARROWEST:
        return None
    rows = rows[np.linspace(0, len(rows) - 1, _SKIN_SHAPE[0]).astype(int)]
    columns = np.linspace(left[rows] + 0.5, right[rows] - 0.5, _SKIN_SHAPE[1], axis=1)
    grid = np.broadcast_arrays(columns, rows[:, None])
    x, y = (axis.astype(np.float32) for axis in grid)
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR)


def transplant(planes: Planes, behind: np.ndarray) -> Planes:
    """The blade and the void before another backdrop, less the rim that may show the old one."""
    kept = cv2.add(planes.blade, planes.void)
    kept = cv2.addWeighted(kept, 0.5, cv2.erode(kept, np.ones((3, 3), np.uint8)), 0.5, 0)
    pixels = blend(behind, planes.pixels, kept / np.float32(255))
    return Planes(pixels, cv2.min(planes.blade, kept), planes.void)


def hide_horizon(rng: Generator, planes: Planes, behind: np.ndarray) -> Planes:
    """Another backdrop on one side of a blade that cuts the frame in two.

    A level blade often hides the horizon. Between ground and sky, it looks like a bank of cloud.
    """
    count, sides = cv2.connectedComponents((planes.blade < 128).view(np.uint8))
    if count != 3:
        return planes
    side = cv2.dilate((sides == rng.integers(1, 3)).view(np.uint8), np.ones((5, 5), np.uint8))
    pixels = cv2.copyTo(transplant(planes, behind).pixels, side, planes.pixels.copy())
    return Planes(pixels, planes.blade, planes.void)


def touch_edge(rng: Generator, planes: Planes, skins: Sequence[np.ndarray]) -> Planes:
    """A tower or clutter that passes behind the blade's edge, where a mask would leak into it."""
    solid = (planes.blade > 127).view(np.uint8)
    rows, columns = np.nonzero(solid - cv2.erode(solid, np.ones((3, 3), np.uint8)))
    if not 0 < _THIN * len(rows) < solid.sum():
        return planes
    index, size = rng.integers(len(rows)), len(solid)
    place = columns[index] / size, rows[index] / size
    canvas = Canvas(planes.pixels.copy(), np.zeros_like(solid), aspect=1)
    if rng.random() < 0.7:
        own = np.array(cv2.mean(planes.pixels, solid)[:3])
        paint = own if rng.random() < 0.5 else turbine_paint(rng)
        tower_through(Painter(rng, canvas, paint, skins), place)
    else:
        clutter_at(rng, canvas, place)
    kept = cv2.add(planes.blade, planes.void) / np.float32(255)
    return Planes(blend(canvas.pixels, planes.pixels, kept), planes.blade, planes.void)


def cut_backdrop(rng: Generator, planes: Planes, size: int) -> np.ndarray | None:
    """A part of the photo without blade or void, as a square. A narrow part is mirrored."""
    taken = cv2.integral(
        cv2.dilate(planes.blade[::4, ::4] | planes.void[::4, ::4], np.ones((3, 3)))
    )
    extent = np.array(taken.shape) - 1
    tallest = rng.uniform(0.3, 1.3)
    for shrink in np.linspace(1, 0.4, 40):
        shares = np.minimum(np.array([tallest, tallest * log_uniform(rng, 0.3, 1)]) * shrink, 1)
        sides = np.ceil(shares * extent).astype(int)
        top, left = rng.integers(extent - sides + 1)
        bottom, right = top + sides[0], left + sides[1]
        if taken[bottom, right] - taken[top, right] == taken[bottom, left] - taken[top, left]:
            part = planes.pixels[4 * top : 4 * bottom, 4 * left : 4 * right]
            width = size if rng.random() < 0.5 else max(size // 2, size * sides[1] // sides[0])
            part = cv2.flip(part, 1) if rng.random() < 0.5 else part
            part = resize(part, (min(width, size), size))
            return cv2.copyMakeBorder(part, 0, 0, 0, size - part.shape[1], cv2.BORDER_REFLECT)
    return None
