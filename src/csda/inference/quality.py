"""Whether the blade was photographed well. benchmarks/quality.py measures the verdicts."""

from typing import NamedTuple

import cv2
import numpy as np

from csda.choices import Fault
from csda.inference.confidence import SPECK
from csda.inference.pose import measure_pose
from csda.inference.runs import Runs
from csda.inference.sharpness import Marks, measure_edge_width, measure_marks
from csda.photos.decode import Photo

JUDGED_SIDE = 960
"""The photo is shrunk to this, so that the limits scale with it and the sensor's noise fades."""

_WIDE_EDGE, _VERY_WIDE_EDGE = 3.4, 5.0
"""In pixels of the shrunk photo."""
_SOFT, _VERY_SOFT = -15.0, -20.0
_STREAKED, _SMEARED = 8.5, -24.5
"""In decibels. The more streaked the marks are, the less soft they need be to count as smeared."""
_DARK = 50
_WHITE, _BURNT = 250, 0.3
_CUT_OFF = 1 / 3


class Quality(NamedTuple):
    """The faults, and the measures behind them. A measure that cannot be taken is None.

    Attributes:
        edge_blur: The width of the blade's sharpest edges, in the photo's pixels.
        sharpness, streak: Of the marks on the blade, as in `Marks`.
        brightness: The 8-bit level that the brightest tenth of the blade reaches.
        clipped: The share of the blade that is white.
        edge_in_view, blade_angle, blade_width, tip_in_view: As in `Pose`.
    """

    faults: tuple[Fault, ...] = ()
    edge_blur: float | None = None
    sharpness: float | None = None
    streak: float | None = None
    brightness: int | None = None
    clipped: float | None = None
    edge_in_view: float | None = None
    blade_angle: float | None = None
    blade_width: int | None = None
    tip_in_view: bool | None = None


def judge_quality(photo: Photo, runs: Runs, needs_review: bool) -> Quality:
    """Of the blade alone. Where none was found but there may be one, of the whole frame."""
    has_blade = runs.area >= SPECK * photo.size[0] * photo.size[1]
    if not (has_blade or needs_review):
        return Quality()
    pixels = photo.fitted(JUDGED_SIDE)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    judged = runs if has_blade else Runs.whole(photo.size)
    mask = judged.shrunk((grey.shape[1], grey.shape[0])).to_mask().view(np.uint8)
    edge, marks = measure_edge_width(grey, mask), measure_marks(grey, mask)
    brightness, clipped = _exposure(pixels, grey, mask)
    if needs_review and (brightness or 0) >= _WHITE and (white := np.mean(grey >= _WHITE)) > 0.5:
        # White on white, the model finds only the blade's paint and stains.
        clipped = round(float(white), 3)
    pose = measure_pose(runs) if has_blade else None
    found: dict[Fault, bool] = {
        "blurred": _is_blurred(edge, marks),
        "dark": brightness is not None and brightness < _DARK,
        "burnt": clipped is not None and clipped > _BURNT,
        "cut-off": pose is not None and pose.edge_in_view < _CUT_OFF,
    }
    return Quality(
        tuple(fault for fault, is_found in found.items() if is_found),
        edge and round(edge * max(photo.size) / max(grey.shape), 1),
        marks and round(marks.sharpness, 1),
        marks and round(marks.streak, 1),
        brightness,
        clipped,
        pose and round(pose.edge_in_view, 2),
        pose and pose.angle,
        pose and pose.width,
        pose and pose.tip_in_view,
    )


def _is_blurred(edge: float | None, marks: Marks | None) -> bool:
    """Motion along the blade leaves its edges sharp, and shows only as streaks on its surface.

    Other soft marks between sharp edges are stains. Sharp marks outweigh somewhat soft edges,
    which from close by lie behind the focus.
    """
    if marks is None:
        return edge is not None and edge > _WIDE_EDGE
    if marks.streak > _STREAKED and marks.sharpness - marks.streak < _SMEARED:
        return True
    if edge is None:
        return marks.sharpness < _VERY_SOFT
    return edge > (_WIDE_EDGE if marks.sharpness < _SOFT else _VERY_WIDE_EDGE)


def _exposure(
    pixels: np.ndarray, grey: np.ndarray, mask: np.ndarray
) -> tuple[int, float] | tuple[None, None]:
    """Brightness is of the brightest colour, since red paint is dark in grey."""
    y, x = (4 * places for places in mask[::4, ::4].nonzero())
    if not len(y):
        return None, None
    brightest = np.maximum.reduce([pixels[y, x, colour] for colour in range(3)])
    return int(np.quantile(brightest, 0.9)), round(float(np.mean(grey[y, x] >= _WHITE)), 3)
