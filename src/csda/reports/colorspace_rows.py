"""A photo beside its masks and its colorspace, as in the paper's figures."""

from collections.abc import Sequence

import cv2
import numpy as np

from csda.datasets.example import BLADE, VOID
from csda.inference.colorspace_pictures import colorspace_pictures, picture_labels
from csda.inference.result import Result
from csda.inference.runs import Runs
from csda.photos.decode import Photo
from csda.photos.sizes import Size, fit

_GAP = 4


def figure_row(result: Result, label: np.ndarray | None, long_side: int) -> np.ndarray:
    """The paper's Figure 5: photo, true mask, the pictures of Y, predicted mask."""
    assert result.small_colorspace is not None
    size = fit(result.photo.size, long_side)
    pictures = colorspace_pictures(result.small_colorspace)
    return side_by_side([*truth(result.photo, label, size), *pictures, found(result, size)], size)


def row_labels(dims: int, *, labelled: bool) -> list[str]:
    """What each panel of a `figure_row` is."""
    return ["Photo", *["True mask"] * labelled, *picture_labels(dims), "Predicted mask"]


def truth(photo: Photo, label: np.ndarray | None, size: Size) -> list[np.ndarray]:
    """The photo and, if there is one, its true mask."""
    return [photo.resized(size), *([] if label is None else [mask_picture(label, size)])]


def found(result: Result, size: Size) -> np.ndarray:
    """The predicted mask, drawn at `size` without making the full-size one."""
    return mask_picture(Runs.from_logits(result.logits, size).to_mask(), size)


def mask_picture(label: np.ndarray, size: Size) -> np.ndarray:
    """Blade is white and void is grey. A boolean mask is a label too."""
    greys = np.zeros(256, np.uint8)
    greys[[BLADE, VOID]] = 255, 128
    grey = cv2.resize(cv2.LUT(label.view(np.uint8), greys), size, interpolation=cv2.INTER_AREA)
    return np.dstack([grey] * 3)


def side_by_side(pictures: Sequence[np.ndarray], size: Size) -> np.ndarray:
    """RGB pictures, each stretched to `size`, with a line between them."""
    line = np.full((size[1], _GAP, 3), 200, np.uint8)
    parts = [part for picture in pictures for part in (line, cv2.resize(picture, size))]
    return np.hstack(parts[1:])
