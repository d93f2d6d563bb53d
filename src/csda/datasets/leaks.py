"""Copies of a photo, and sites, that lie on both sides of a split."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from csda.datasets.example import SPLITS, Dataset, Example
from csda.errors import DataError, counted
from csda.photos.copies import near_pairs

_LISTED_LEAKS = 20

log = logging.getLogger(__name__)


def find_leaks(
    examples: Sequence[Example], signatures: Mapping[Path, str]
) -> list[tuple[Example, Example]]:
    """Each photo that has a copy in a later split of train, val and test, with its closest copy."""
    groups = [[example for example in examples if example.split == split] for split in SPLITS]
    return [
        (first[i], second[j])
        for first, second in combinations(groups, 2)
        for i, j in near_pairs(
            [signatures[example.photo] for example in first],
            [signatures[example.photo] for example in second],
            limit=1,
        )
    ]


def describe_leak(first: Example, second: Example, kind: str = "a near copy") -> str:
    one, other = (f"{photo.name} ({photo.split or 'no split'})" for photo in (first, second))
    return f"Leak: {one} is {kind} of {other}."


def warn_of_shared_sites(examples: Sequence[Example]) -> None:
    splits = defaultdict(set)
    for example in examples:
        splits[example.site].add(example.split)
    shared = [
        site for site, found in splits.items() if "train" in found and found & {"val", "test"}
    ]
    if shared:
        log.warning(
            "Training and held-out photos both come from %s, so the scores are optimistic.",
            ", ".join(sorted(shared)),
        )


def without_leaks(examples: Sequence[Example], signatures: Mapping[Path, str]) -> list[Example]:
    """Report every leak, and leave out the copy that would be trained or tuned on.

    A split that is nothing but copies stays whole, since training cannot do without it.

    Args:
        signatures: Every example's, by photo. No photo is decoded here.
    """
    warn_of_shared_sites(examples)
    leaks = find_leaks(examples, signatures)
    leaked = {(first.photo, first.split) for first, _ in leaks}
    sound = {example.split for example in examples if (example.photo, example.split) not in leaked}
    kept = [
        example
        for example in examples
        if (example.photo, example.split) not in leaked or example.split not in sound
    ]
    for leak in leaks[:_LISTED_LEAKS]:
        log.warning("%s", describe_leak(*leak))
    if len(kept) < len(examples):
        log.warning(
            "Left out for copying a held-out photo: %s.",
            counted(len(examples) - len(kept), "photo"),
        )
    if stuck := {str(split) for _, split in leaked if split not in sound}:
        log.warning(
            "Every %s photo is a copy of a held-out one, so scores say nothing about new photos.",
            " and ".join(sorted(stuck)),
        )
    return kept


def without_repeats(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Keep a photo's file only in the first data set that has it. The others must agree."""
    earlier: dict[Path, Example] = {}
    kept = []
    for dataset in datasets:
        new = []
        for example in dataset.examples:
            if (first := earlier.get(example.photo.resolve())) is None:
                new.append(example)
            elif first.split != example.split or not np.array_equal(
                first.read_label(), example.read_label()
            ):
                raise DataError(
                    f"{example.photo} is in two DATA, with different labels or splits. "
                    "Leave it out of one."
                )
        if repeats := len(dataset.examples) - len(new):
            log.warning("In an earlier DATA too, and used once: %s.", counted(repeats, "photo"))
        earlier |= {example.photo.resolve(): example for example in new}
        kept.append(replace(dataset, examples=tuple(new)))
    return kept
