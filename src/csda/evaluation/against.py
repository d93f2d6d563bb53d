"""Two models' scores on the photos that neither was trained on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from csda.errors import DataError
from csda.evaluation.metrics import Both, Comparison, ScoredPhoto
from csda.evaluation.scores import summarise

CHANGE = 0.01
"""A photo is better or worse from this difference in IoU on."""


class Pair(NamedTuple):
    """One photo, under the model that is scored and under the one given to `--against`."""

    model: ScoredPhoto
    against: ScoredPhoto

    @property
    def gain(self) -> float:
        return self.model.iou - self.against.iou


def pair_up(photos: Sequence[ScoredPhoto], others: Sequence[ScoredPhoto]) -> list[Pair]:
    by_file = {other.example.photo: other for other in others}
    return [
        Pair(photo, by_file[photo.example.photo])
        for photo in photos
        if photo.example.photo in by_file
    ]


def unseen(pairs: Sequence[Pair]) -> list[Pair]:
    if fair := [pair for pair in pairs if not any(photo.trained_on for photo in pair)]:
        return fair
    raise DataError(
        f"One of the two models was trained on each of these {len(pairs)} photos, or on a near "
        "copy, so none can tell which is better. Give photos that neither has seen."
    )


def comparison_of(pairs: Sequence[Pair]) -> Comparison:
    fair, sites = unseen(pairs), defaultdict(list)
    for pair in fair:
        sites[pair.model.example.site].append(pair)
    return {
        **_both(fair),
        "sites": {site: _both(sites[site]) for site in sorted(sites)},
        "better": sum(pair.gain >= CHANGE for pair in fair),
        "worse": sum(pair.gain <= -CHANGE for pair in fair),
        "left_out": len(pairs) - len(fair),
    }


def _both(pairs: Sequence[Pair]) -> Both:
    return {
        "model": summarise([pair.model.counts for pair in pairs]),
        "against": summarise([pair.against.counts for pair in pairs]),
    }
