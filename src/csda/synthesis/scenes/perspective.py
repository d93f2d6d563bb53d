"""A drone's camera, which turns parts in space into beams on the canvas."""

import math
from dataclasses import dataclass

import numpy as np

from csda.synthesis.scenes.canvas import ALONG, Beam

_NEAREST = 0.2
"""Nothing is drawn that is nearer than this share of the distance to what the camera aims at."""


@dataclass(frozen=True)
class View:
    """Space has y up. A point's place on the canvas is in canvas heights.

    Attributes:
        axes: The camera's right, down and forward, as rows.
        focal: The focal length, in canvas heights.
        centre: The middle of the canvas.
    """

    eye: np.ndarray
    axes: np.ndarray
    focal: float
    centre: np.ndarray
    nearest: float

    @classmethod
    def aimed(
        cls,
        target: np.ndarray,
        place: np.ndarray,
        aspect: float,
        *,
        yaw: float,
        dip: float,
        scale: float,
        focal: float,
    ) -> View:
        """A level camera that shows `target` at `place`, and one unit there as `scale` heights."""
        right = np.array([math.cos(yaw), 0, -math.sin(yaw)])
        forward = np.cross((0, math.cos(dip), 0), right) - (0, math.sin(dip), 0)
        axes, centre = (
            np.array([right, np.cross(forward, right), forward]),
            np.array([aspect, 1]) / 2,
        )
        eye = target - np.append(place - centre, focal) @ axes / scale
        return cls(eye, axes, focal, centre, _NEAREST * focal / scale)

    def depth(self, points: np.ndarray) -> np.ndarray:
        return np.asarray((points - self.eye) @ self.axes[2])

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points (n, 3), their places (n, 2) and the length there of one unit (n)."""
        scales = self.focal / np.maximum(self.depth(points), self.nearest)
        return self.centre + (points - self.eye) @ self.axes[:2].T * scales[:, None], scales

    def rod(
        self, start: np.ndarray, end: np.ndarray, left: np.ndarray, right: np.ndarray
    ) -> Beam | None:
        """The stretch of a long part that is in sight. Its edges are given at each of `ALONG`."""
        points = start + ALONG[:, None] * (end - start)
        places, scales = self.project(points)
        reach = (np.maximum(-left, right) * scales + 0.1)[:, None] * 1.5
        is_near = (np.abs(places - self.centre) < self.centre + reach).all(1)
        seen = np.flatnonzero(is_near & (self.depth(points) > self.nearest))
        if len(seen) < 2:
            return None
        x, y = places[seen[-1]] - places[seen[0]]
        length = max(math.hypot(x, y), 1e-4)
        stations = np.hypot(*(places[seen] - places[seen[0]]).T) / length
        edges = (np.interp(ALONG, stations, (edge * scales)[seen]) for edge in (left, right))
        return Beam(tuple(places[seen[0]]), math.atan2(y, x), length, *edges)

    def face(self, corners: np.ndarray) -> Beam | None:
        """A flat, convex face (n, 3), along its first side. Nothing, if the camera is on it."""
        if self.depth(corners).min() < self.nearest:
            return None
        places = self.project(corners)[0]
        x, y = places[1] - places[0]
        angle = math.atan2(y, x)
        cos, sin = math.cos(angle), math.sin(angle)
        along, across = ((places - places[0]) @ [[cos, -sin], [sin, cos]]).T
        length = max(float(np.ptp(along)), 1e-4)
        stations = (along - along.min()) / length
        # From the first corner to the last, once round each way.
        ring = np.roll(np.arange(len(places)), -stations.argmin())
        turn = int(stations[ring].argmax())
        chains = ring[: turn + 1], np.append(ring[turn:], ring[0])[::-1]
        edges = np.sort([np.interp(ALONG, stations[chain], across[chain]) for chain in chains], 0)
        return Beam(tuple(places[0] + along.min() * np.array([cos, sin])), angle, length, *edges)
