"""Surfaces as grids of points, and the few solids that a turbine is built from."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

X, Y, Z = np.eye(3)


@dataclass(frozen=True)
class Part:
    """Rings of points (rings, points, 3). A repeated ring makes a sharp edge.

    Attributes:
        skin: The name of the picture that it wears, with the rings down its rows.
        rows: Where each ring lies on the skin, from 0 to 1. By default, by its distance.
    """

    points: np.ndarray
    skin: str
    is_blade: bool = False
    rows: np.ndarray | None = None

    def turned(self, axis: np.ndarray, angle: float) -> Part:
        return replace(self, points=self.points @ Rotation.from_rotvec(axis * angle).as_matrix().T)

    def moved(self, offset: np.ndarray) -> Part:
        return replace(self, points=self.points + offset)

    def normals(self) -> np.ndarray:
        normals = np.cross(*np.gradient(self.points, axis=(0, 1))) + 1e-14
        return normals / np.linalg.norm(normals, axis=2, keepdims=True)

    def triangles(self) -> np.ndarray:
        index = np.arange(self.points[..., 0].size).reshape(self.points.shape[:2])
        a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
        return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)

    def places_on_skin(self) -> np.ndarray:
        """Each point's column and row (rings, points, 2), from 0 to 1."""
        longest = self.points[np.ptp(self.points, axis=1).sum(1).argmax()]
        rows = _share_of_length(self.points[:, 0]) if self.rows is None else self.rows
        return np.stack(np.meshgrid(_share_of_length(longest), rows), -1)


def _share_of_length(path: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
    return lengths / lengths[-1]


def section(squareness: float = 2, points: int = 49) -> np.ndarray:
    """A closed outline (points, 2) that starts at the bottom: a circle at 2, a box towards 20."""
    turns = np.linspace(0, math.tau, points)
    circle = np.column_stack([np.sin(turns), -np.cos(turns)])
    return circle / np.linalg.norm(circle, squareness, axis=1, keepdims=True)


def sweep(places: np.ndarray, radii: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """The outline at each of `places` along z, scaled by `radii`."""
    across = np.asarray(radii)[:, None, None] * outline
    return np.dstack([across, np.broadcast_to(np.asarray(places)[:, None], across.shape[:2])])


def drum(start: float, end: float, radius: float, outline: np.ndarray | None = None) -> np.ndarray:
    """A closed cylinder along z."""
    radii = radius * np.array([0, 1, 1, 1, 1, 0])
    return sweep(np.repeat([start, end], 3), radii, section() if outline is None else outline)


def box(centre: np.ndarray, sides: np.ndarray, skin: str) -> Part:
    corners = np.repeat([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]], 2, 0)[1:-1]
    return Part(drum(-1, 1, 1, corners) * np.asarray(sides) / 2 + centre, skin)


def rod(start: np.ndarray, end: np.ndarray, radius: float, skin: str) -> Part:
    length = np.linalg.norm(end - start)
    along = (end - start) / length
    across = np.cross(along, (0.31, 0.47, 0.83))
    across /= np.linalg.norm(across)
    axes = np.array([across, np.cross(along, across), along])
    return Part(drum(0, length, radius, section(points=9)) @ axes + start, skin)
