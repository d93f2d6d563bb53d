"""The report of `evaluate`, in one file."""

from collections.abc import Sequence

import cv2
import numpy as np

from csda.datasets.example import BACKGROUND, BLADE
from csda.evaluation.metrics import Metrics, ScoredPhoto
from csda.evaluation.scores import MISS
from csda.photos.decode import Photo
from csda.reports.about import About
from csda.reports.pages import render
from csda.reports.pictures import picture_uri

WORST = 24
"""How many photos the report shows."""

# Blue and orange of Okabe and Ito's palette, which every kind of colour blindness tells apart.
_MISSED, _EXTRA = (0, 114, 178), (230, 159, 0)
_LONG_SIDE = 1024


def error_picture(photo: Photo, found: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The photo in grey, so that no sky is taken for an error, with the true edge in white."""
    grey = cv2.cvtColor(photo.fitted(_LONG_SIDE), cv2.COLOR_RGB2GRAY)
    picture = np.dstack([grey * np.float32(0.7)] * 3)

    def share(pixels: np.ndarray) -> np.ndarray:
        levels = pixels * np.uint8(255)
        return np.asarray(cv2.resize(levels, grey.shape[::-1], interpolation=cv2.INTER_AREA) / 255)

    blade = label == BLADE
    edge, _ = cv2.findContours(
        (share(blade) > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    cv2.drawContours(picture, edge, -1, (255, 255, 255))
    for wrong, colour in ((blade & ~found, _MISSED), (found & (label == BACKGROUND), _EXTRA)):
        picture += 0.85 * share(wrong)[..., np.newaxis] * (colour - picture)
    return picture.round().astype(np.uint8)


def evaluation_report(
    about: About, metrics: Metrics, worst: Sequence[tuple[ScoredPhoto, np.ndarray]]
) -> str:
    """`worst` holds photos with their `error_picture`, the lowest IoU first."""
    return render(
        "evaluation.html",
        metrics=metrics,
        about=about,
        worst=[(photo, photo.counts.scores(), picture_uri(picture)) for photo, picture in worst],
        miss=MISS,
        missed=_MISSED,
        extra=_EXTRA,
    )
