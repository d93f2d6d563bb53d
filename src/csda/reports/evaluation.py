"""The report of `evaluate`, in one file."""

from collections.abc import Sequence

import cv2
import numpy as np

from csda.datasets.example import BACKGROUND, BLADE, Example
from csda.evaluation.against import CHANGE, Pair
from csda.evaluation.metrics import Metrics, ScoredPhoto
from csda.evaluation.scores import MISS
from csda.evaluation.scoring import Scorer
from csda.photos.decode import Photo
from csda.reports.about import About
from csda.reports.pages import render
from csda.reports.pictures import picture_uri
from csda.threads import map_in_threads

_WORST, _MOST_CHANGED = 24, 8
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


def draw_worst(photos: Sequence[ScoredPhoto], scorer: Scorer) -> list[tuple[ScoredPhoto, str]]:
    """The photos with the lowest IoU, each with the address of a picture of its errors."""
    worst = sorted(photos, key=lambda photo: photo.iou)[:_WORST]
    pictures = map_in_threads(lambda photo: _errors_of(photo.example, [scorer]), worst)
    return list(zip(worst, pictures, strict=True))


def draw_changes(pairs: Sequence[Pair], scorer: Scorer, rival: Scorer) -> list[tuple[Pair, str]]:
    """The photos whose IoU changed most, each with the rival's errors beside the model's."""
    changed = sorted(pairs, key=lambda pair: -abs(pair.gain))[:_MOST_CHANGED]
    pictures = map_in_threads(lambda pair: _errors_of(pair.model.example, [rival, scorer]), changed)
    return list(zip(changed, pictures, strict=True))


def _errors_of(example: Example, scorers: Sequence[Scorer]) -> str:
    """The masks are made again, since keeping each one until the worst are known takes memory."""
    photo, label = Photo(example.photo), example.read_label()
    masks = (scorer(example, label)[1] for scorer in scorers)
    return picture_uri(np.hstack([error_picture(photo, mask, label) for mask in masks]))


def evaluation_report(
    about: About,
    metrics: Metrics,
    worst: Sequence[tuple[ScoredPhoto, str]],
    changes: Sequence[tuple[Pair, str]],
) -> str:
    return render(
        "evaluation.html",
        metrics=metrics,
        about=about,
        worst=worst,
        changes=changes,
        change=CHANGE,
        miss=MISS,
        missed=_MISSED,
        extra=_EXTRA,
    )
