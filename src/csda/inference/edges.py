"""Move a mask's edge onto the edge that the full-size photo shows."""

import cv2
import numpy as np

from csda.inference.postprocess import slope_at
from csda.inference.runs import Runs
from csda.inference.snap import offset_of_step

_TRACE = 4
"""Points of an outline to a cell of the logits."""
_REACH = 2.0
"""How far an edge may move, in cells."""
_USUAL_ERROR = 0.5
"""Of the network's edge, in cells."""
_ALONG = 0.6
"""Neighbouring points share their evidence over this many cells."""
_FAINT = 0.5
"""A step in colour between two probes, in 8-bit levels, that is too faint to follow."""
_LABEL_NOISE = 2.5
"""In pixels. Where the network's usual error is no more than this, the photo adds little."""
_PROBES = 65


def refine_edges(logits: np.ndarray, pixels: np.ndarray) -> Runs:
    """Each point of the outline moves along its normal to the strongest step in colour nearby.

    Args:
        logits: Positive on blade, shape (h, w).
        pixels: The upright photo (H, W, 3).
    """
    size = pixels.shape[1], pixels.shape[0]
    cell = np.array(size) / logits.shape[::-1]
    outlines = []
    for points in _trace(logits):
        along = _smooth(np.roll(points, -1, 0) - np.roll(points, 1, 0), _TRACE / 2) * cell
        normals = along[:, ::-1] * (1, -1) / (np.hypot(*along.T)[:, None] + 1e-9)
        places = points * cell
        shifts = _shifts(pixels, places, normals, np.hypot(*(normals * cell).T))
        outlines.append(places + shifts[:, None] * normals)
    return Runs.from_outlines(outlines, size)


def _trace(logits: np.ndarray) -> list[np.ndarray]:
    """Outlines (n, 2) where the logits are zero, in cells from the frame's corner.

    The logits are continued past the frame, so that a blade which leaves it closes out of sight.
    """
    margin = 3
    padded = cv2.copyMakeBorder(logits, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    field = cv2.resize(padded, None, fx=_TRACE, fy=_TRACE)
    outlines = []
    contours, _ = cv2.findContours((field > 0).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    for contour in contours:
        x, y = np.asarray(contour, np.intp).reshape(-1, 2).T
        slope = slope_at(field, x, y).T
        to_zero = slope * (field[y, x] / (np.square(slope).sum(1) + 1e-9))[:, None]
        points = np.column_stack([x, y]) + 0.5 - to_zero.clip(-1, 1)
        outlines.append(_smooth(points, 1) / _TRACE - margin)
    return outlines


def _shifts(
    pixels: np.ndarray, places: np.ndarray, normals: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """How many pixels each point moves. `cells` is a cell's length along each normal."""
    offsets = np.linspace(-_REACH, _REACH, _PROBES)
    probes = places[:, None] + (normals * cells[:, None])[:, None] * offsets[:, None]
    profiles = cv2.GaussianBlur(_sample(pixels, probes), (0, 1), 1.2)
    # Averaged with their sign, the blade's steps add up and those of the ground's texture cancel.
    steps = np.linalg.norm(_smooth(np.gradient(profiles, axis=1), _ALONG * _TRACE), axis=2)
    shifts = offset_of_step(steps, offsets, _USUAL_ERROR, _FAINT, power=4)
    shifts = _smooth(shifts[:, None], _ALONG * _TRACE / 2)[:, 0]
    error = (_USUAL_ERROR * cells) ** 2
    return np.asarray(shifts * cells * error / (error + _LABEL_NOISE**2))


def _sample(pixels: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Bilinear float32 colours at (..., 2) places. `cv2.remap` stops at 32,767 pixels a side."""
    last = np.array(pixels.shape[1::-1]) - 1
    places = (places - 0.5).clip(0, last)
    low = places.astype(np.intp)
    high, share = np.minimum(low + 1, last), (places - low).astype(np.float32)
    top, bottom = (
        pixels[row, low[..., 0]] * (1 - share[..., :1]) + pixels[row, high[..., 0]] * share[..., :1]
        for row in (low[..., 1], high[..., 1])
    )
    return np.asarray(top + (bottom - top) * share[..., 1:])


def _smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur along the first axis, which runs round a closed outline."""
    reach = int(3 * sigma) + 1
    wrapped = values.take(np.arange(-reach, len(values) + reach), axis=0, mode="wrap")
    blurred = cv2.GaussianBlur(
        wrapped.reshape(len(wrapped), -1), (1, 2 * reach + 1), 0, None, sigma
    )
    return blurred[reach:-reach].reshape(values.shape)
