"""Scored photos, and their summary overall and by site."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NotRequired, TypedDict

from csda.datasets.example import Example
from csda.evaluation.scores import Counts, Summary, summarise
from csda.model.folder import ModelConfig, SeenPhoto
from csda.photos.copies import near_pairs


@dataclass(frozen=True)
class ScoredPhoto:
    """`confidence` and `identity` are known only where our own model made the mask."""

    example: Example
    counts: Counts
    confidence: float | None = None
    identity: SeenPhoto | None = None
    trained_on: bool = False
    validated_on: bool = False

    @property
    def iou(self) -> float:
        return self.counts.scores()["iou"]


class Both(TypedDict):
    """The scores of the model, and of the one given to `--against`, on the same photos."""

    model: Summary
    against: Summary


class Comparison(Both):
    """On the photos that neither model was trained on.

    Attributes:
        better, worse: On how many photos the model does better or worse than the other.
        left_out: How many photos either was trained on.
    """

    sites: dict[str, Both]
    better: int
    worse: int
    left_out: int


class Metrics(Summary):
    """What `metrics.json` holds.

    Attributes:
        trained_on: How many of the photos the model was trained on, itself or as a near copy.
        unseen: The scores without those, where there are some of each.
        validated_on: How many of the others chose its epoch and its threshold.
        failed: Photos that are in no score, with the cause.
    """

    sites: dict[str, Summary]
    trained_on: int
    unseen: Summary | None
    validated_on: int
    failed: dict[str, str]
    comparison: NotRequired[Comparison]


def mark_seen(photos: Sequence[ScoredPhoto], config: ModelConfig) -> list[ScoredPhoto]:
    """Mark the photos that the model knows, or knows a near copy of. All must have an identity."""
    identities = [photo.identity for photo in photos if photo.identity]
    marks = (_are_among(identities, seen) for seen in (config.trained_on, config.validated_on))
    return [
        replace(photo, trained_on=trained, validated_on=validated and not trained)
        for photo, trained, validated in zip(photos, *marks, strict=True)
    ]


def _are_among(photos: Sequence[SeenPhoto], seen: Sequence[SeenPhoto]) -> list[bool]:
    pairs = near_pairs(*([photo.signature for photo in group] for group in (photos, seen)))
    near, exact = {index for index, _ in pairs}, {photo.fingerprint for photo in seen}
    return [index in near or photo.fingerprint in exact for index, photo in enumerate(photos)]


def metrics_of(photos: Sequence[ScoredPhoto], failed: dict[str, str]) -> Metrics:
    sites = defaultdict(list)
    for photo in photos:
        sites[photo.example.site].append(photo.counts)
    unseen = [photo.counts for photo in photos if not photo.trained_on]
    return {
        **summarise([photo.counts for photo in photos]),  # type: ignore[typeddict-item]
        "sites": {site: summarise(sites[site]) for site in sorted(sites)},
        "trained_on": len(photos) - len(unseen),
        "unseen": summarise(unseen) if 0 < len(unseen) < len(photos) else None,
        "validated_on": sum(photo.validated_on for photo in photos),
        "failed": failed,
    }
