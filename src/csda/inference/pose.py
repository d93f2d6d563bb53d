"""How the blade lies in the frame, from its mask alone."""

from typing import NamedTuple

import cv2
import numpy as np

from csda.inference.runs import Runs
from csda.photos.sizes import fit

_SIDE = 320
_RIM = 2
"""A mask that stops this near the frame, in pixels of the small mask, leaves it."""
_BACKGROUND, _BLADE, _UNSEEN = 0, 1, 2
_SHORTEST_EDGE = 0.15
"""A share of the frame's short side. With less outline, a blade that fills it has no axis."""
_TIP_DEPTH, _TIP_WIDTH = 0.1, 0.5
"""So far from its end a tip is narrower than so, both as shares of the greatest width."""
_TAPER = 0.9


class Pose(NamedTuple):
    """Of the mask's largest piece. A blade that fills the frame has no angle and no width.

    Attributes:
        angle: Of the long axis, in degrees counter-clockwise from level, from 0 up to 180.
        width: The median in pixels, where both long edges are in view.
        edge_in_view: How much of one long edge is in view, as a share of the other.
    """

    angle: float | None = None
    width: int | None = None
    edge_in_view: float = 0.0
    tip_in_view: bool = False


def measure_pose(runs: Runs) -> Pose | None:
    """None for a blade that is too thin to show in the small mask."""
    size = fit(runs.size, _SIDE)
    small = runs.shrunk(size).to_mask()
    if not small.any():
        return None
    piece = _largest_piece(small)[_RIM:-_RIM, _RIM:-_RIM]
    if not piece.any() or (angle := _axis(piece)) is None:
        return Pose()
    # With the axis level, each column is a cut across the blade.
    level = _turned(piece, angle)
    cuts = level[:, (level == _BLADE).any(0)]
    is_blade, columns = cuts == _BLADE, np.arange(cuts.shape[1])
    if not len(columns):
        return Pose()
    top, bottom = is_blade.argmax(0), len(cuts) - is_blade[::-1].argmax(0)
    in_view = np.array([cuts[top - 1, columns], cuts[bottom, columns]]) == _BACKGROUND
    widths, is_whole = bottom - top, in_view.all(0)
    return Pose(
        angle,
        round(float(np.median(widths[is_whole])) * max(runs.size) / max(size))
        if is_whole.any()
        else None,
        float(in_view.sum(1).min() / max(in_view.sum(1).max(), 1)),
        _starts_at_tip(widths, is_whole) or _starts_at_tip(widths[::-1], is_whole[::-1]),
    )


def _starts_at_tip(widths: np.ndarray, is_whole: np.ndarray) -> bool:
    """A root's corner is narrow too, but there the blade is no narrower than at its other end."""
    depth = max(2, round(_TIP_DEPTH * widths.max()))
    if not (is_whole & (widths < _TIP_WIDTH * widths.max()))[:depth].all():
        return False
    half = (is_whole.sum() + 1) // 2
    return bool(widths[is_whole][:half].mean() < _TAPER * widths[is_whole][-half:].mean())


def _largest_piece(mask: np.ndarray) -> np.ndarray:
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask if count < 3 else np.asarray(pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())


def _axis(piece: np.ndarray) -> float | None:
    """The direction of the outline in view. That of the area would follow the frame's shape."""
    smooth = cv2.GaussianBlur(
        piece.astype(np.float32), (0, 0), 1.5, borderType=cv2.BORDER_REPLICATE
    )
    across, down = (
        cv2.Sobel(smooth, -1, *order, scale=1 / 8).ravel() for order in ((1, 0), (0, 1))
    )
    if piece.mean() > 0.5 and cv2.magnitude(across, down).sum() < _SHORTEST_EDGE * min(piece.shape):
        return None
    doubled = np.arctan2(2 * (across @ down), down @ down - across @ across)
    return round(float(np.degrees(doubled)) / 2, 1) % 180


def _turned(piece: np.ndarray, angle: float) -> np.ndarray:
    height, width = piece.shape
    side = int(np.hypot(width, height)) + 4
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), -angle, 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(
        piece.astype(np.uint8), turn, (side, side), flags=cv2.INTER_NEAREST, borderValue=_UNSEEN
    )
