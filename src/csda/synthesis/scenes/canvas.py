"""The canvas, and the one shape that is painted on it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from csda.synthesis.textures import blend

Point = tuple[float, float]

ALONG = np.linspace(0, 1, 1024, dtype=np.float32)
"""Where a beam's edges are sampled, from its start to its end."""


@dataclass(frozen=True)
class Beam:
    """A long shape: a blade, a tower, a road or a roof. Lengths are in canvas heights.

    Attributes:
        angle: Clockwise from the x axis, in radians.
        left, right: Each edge's distance from the axis at each of `ALONG`, with left <= right.
    """

    start: Point
    angle: float
    length: float
    left: np.ndarray
    right: np.ndarray

    @property
    def width(self) -> float:
        return float((self.right - self.left).max())


def move(point: Point, angle: float, along: float, across: float = 0) -> Point:
    cos, sin = math.cos(angle), math.sin(angle)
    return point[0] + along * cos - across * sin, point[1] + along * sin + across * cos


@dataclass
class Canvas:
    """A picture, and the share of each pixel that is blade.

    Attributes:
        pixels: 8-bit RGB, shape (H, W, 3).
        blade: 0 to 255, shape (H, W).
        aspect: The scene's width in heights. Where it is not W / H, the scene is stretched.
    """

    pixels: np.ndarray
    blade: np.ndarray
    aspect: float

    def skin_shape(self, beam: Beam) -> tuple[int, int]:
        """Rows and columns of a skin with about as much detail as the beam can show."""
        height = len(self.pixels)
        most = min(2 * height, 2048)
        return int(np.clip(beam.length * height, 8, most)), int(
            np.clip(beam.width * height, 8, most)
        )

    def paint(
        self, beam: Beam, skin: np.ndarray, *, is_blade: bool, blur: float = 1, opacity: float = 1
    ) -> None:
        """Stretch `skin` over the beam, its rows from start to end. `blur` is in pixels."""
        height, width = self.blade.shape
        scale = np.array([width / self.aspect, height])
        corners = scale * [
            move(beam.start, beam.angle, along, float(across))
            for along in (0, beam.length)
            for across in (beam.left.min(), beam.right.max())
        ]
        x0, y0 = np.clip(corners.min(0) - blur - 1, 0, (width, height)).astype(int)
        x1, y1 = np.clip(corners.max(0) + blur + 1, 0, (width, height)).astype(int)
        if x0 >= x1 or y0 >= y1:
            return
        x = ((np.arange(x0, x1) + 0.5) / scale[0] - beam.start[0]).astype(np.float32)
        y = ((np.arange(y0, y1) + 0.5) / scale[1] - beam.start[1]).astype(np.float32)[:, None]
        cos, sin = math.cos(beam.angle), math.sin(beam.angle)
        along, across = x * (cos / beam.length) + y * (sin / beam.length), y * cos - x * sin

        # Resampled to a few values a pixel, so that the nearest one is exact enough.
        samples = max(len(ALONG), min(int(4 * beam.length * height), 1 << 17))
        index = (along * (samples - 1) + 0.5).astype(np.int32)
        left, right = (
            np.interp(np.linspace(0, 1, samples), ALONG, edge)
            .astype(np.float32)
            .take(index, mode="clip")
            for edge in (beam.left, beam.right)
        )
        sharpness = 1 / (blur * math.hypot(sin / scale[0], cos / scale[1]))
        inside = across - left
        cover = np.clip(inside * sharpness + 0.5, 0, 1)
        cover -= np.clip((across - right) * sharpness + 0.5, 0, 1)
        cover *= np.clip((0.5 - np.abs(along - 0.5)) * (beam.length * sharpness) + 0.5, 0, 1)

        columns = np.clip(inside / (right - left + 1e-6), 0, 1) * (skin.shape[1] - 1)
        rows = np.clip(along, 0, 1) * (len(skin) - 1)
        colours = cv2.remap(skin, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        region = np.s_[y0:y1, x0:x1]
        self.pixels[region] = blend(self.pixels[region], colours, cover * opacity)
        if opacity == 1:
            label = 255 if is_blade else 0
            self.blade[region] = self.blade[region] * (1 - cover) + (cover * label + 0.5)


def straight(start: Point, angle: float, length: float, widths: np.ndarray | float) -> Beam:
    """A beam that is symmetric about its axis."""
    half = np.broadcast_to(np.asarray(widths / 2, np.float32), ALONG.shape)
    return Beam(start, angle, length, -half, half)


def round_end(share: float) -> np.ndarray:
    """One along the beam, falling to zero as a quarter ellipse over its last `share`."""
    into_end: np.ndarray = ((ALONG - 1) / share + 1).clip(0, 1)
    return np.asarray(np.sqrt(1 - into_end**2))
