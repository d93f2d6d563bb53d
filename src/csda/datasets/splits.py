"""Give every example a split, the same on every run, so that no site or copy is on both sides."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from csda.datasets.example import Dataset, Example, Split
from csda.errors import DataError, counted
from csda.files import fingerprint
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo
from csda.threads import map_in_threads

HELD_OUT_SHARE = 0.15

_LINKS_A_PHOTO = 50

log = logging.getLogger(__name__)


def assign_splits(
    datasets: Sequence[Dataset],
    *,
    adapting: bool = False,
    signatures: Mapping[Path, str] | None = None,
) -> list[Example]:
    """All examples of all the data sets, in order, each with a split.

    Named splits stand. Without a val split, whole sites are held out for it, and for test too
    where none is named and there are three sites or more.

    Args:
        adapting: The model is to learn these very sites. So none is held out for test, and of
            only two, neither is held out whole.
        signatures: By photo. Without them, the photos are decoded if anything is held out.
    """
    examples = _follow_sites([example for dataset in datasets for example in dataset.examples])
    named = {example.split for example in examples}
    pool = [example for example in examples if example.split == "train"]
    if len(pool) < (1 if "val" in named else 2):
        raise DataError(
            f"Training needs a photo to learn from and one to validate on, but {len(pool)} of the "
            f"{len(examples)} photos are outside the val and test splits."
        )
    if "val" in named:
        return examples
    pool.sort(key=_frame_order)
    if signatures:
        signed = [signatures[example.photo] for example in pool]
    else:
        signed = list(map_in_threads(lambda example: photo_signature(Photo(example.photo)), pool))
    copies = near_pairs(signed, limit=_LINKS_A_PHOTO)
    same_site = [(i - 1, i) for i in range(1, len(pool)) if pool[i - 1].site == pool[i].site]
    groups = _connect(len(pool), [*same_site, *copies])
    if len(groups) == 1 or (adapting and len(groups) == 2 and len(pool) > 2):
        held = _hold_out_neighbours(pool, groups, copies)
    else:
        held = _hold_out_sites(pool, groups, with_test=not adapting and "test" not in named)
    return [replace(example, split=held.get(example.photo, example.split)) for example in examples]


def _follow_sites(examples: list[Example]) -> list[Example]:
    """A photo without a split trains, unless the data holds its whole site out."""
    named: dict[str, set[Split]] = defaultdict(set)
    for example in examples:
        if example.split:
            named[example.site].add(example.split)
    by_site = {
        site: "train" if "train" in splits else min(splits) for site, splits in named.items()
    }
    return [
        example if example.split else replace(example, split=by_site.get(example.site, "train"))
        for example in examples
    ]


def _hold_out_neighbours(
    pool: list[Example], groups: list[list[int]], copies: list[tuple[int, int]]
) -> dict[Path, Split]:
    """Some of each group of sites. No copy links two groups."""
    held: dict[Path, Split] = {}
    for group in (group for group in groups if len(group) > 1):
        place = {index: at for at, index in enumerate(group)}
        inside = [(place[first], place[second]) for first, second in copies if first in place]
        run = _choose_run(len(group), inside, max(1, round(HELD_OUT_SHARE * len(group))))
        held |= {pool[group[at]].photo: "val" for at in run}
    log.warning(
        "No whole site can be spared, so val is %s from the training sites. "
        "Its score is optimistic. Label another site, or name sites with --site-level.",
        counted(len(held), "photo", "neighbouring photos"),
    )
    return held


def _hold_out_sites(
    pool: list[Example], groups: list[list[int]], with_test: bool
) -> dict[Path, Split]:
    target = HELD_OUT_SHARE * len(pool)
    groups.sort(key=lambda group: fingerprint(pool[group[0]].site.encode(errors="replace")))
    wanted: list[Split] = ["val", "test"] if with_test and len(groups) > 2 else ["val"]
    held: dict[Path, Split] = {}
    for place, split in enumerate(wanted):
        taken = [pool[index] for index in _take(groups, target, keep=len(wanted) - place)]
        held |= {example.photo: split for example in taken}
        sites = ", ".join(sorted({example.site for example in taken}))
        log.info("Held out for %s: %s (%s)", split, sites, counted(len(taken), "photo"))
    return held


def _take(groups: list[list[int]], target: float, keep: int) -> list[int]:
    """Remove groups with about `target` photos in all: at least one, and leaving `keep`."""
    taken: list[int] = []
    while len(groups) > keep:
        best = min(groups, key=lambda group: abs(len(taken) + len(group) - target))
        if taken and len(taken) + len(best) / 2 >= target:
            break
        groups.remove(best)
        taken += best
    return taken


def _choose_run(count: int, copies: list[tuple[int, int]], length: int) -> set[int]:
    """The run of neighbouring frames that brings the fewest near copies with it, and those."""
    groups = _connect(count, copies)
    group_of = {index: number for number, group in enumerate(groups) for index in group}
    runs = [
        {
            index
            for number in {group_of[i] for i in range(start, start + length)}
            for index in groups[number]
        }
        for start in range(count - length, -1, -length)
    ]
    best = min(runs, key=len)
    # A slow video is one chain of near copies, which has to be cut somewhere.
    return best if len(best) <= count / 2 else set(range(count - length, count))


def _connect(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The groups of indices that the links join."""
    parent = list(range(count))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    for first, second in links:
        parent[root(second)] = root(first)
    groups = defaultdict(list)
    for index in range(count):
        groups[root(index)].append(index)
    return list(groups.values())


def _frame_order(example: Example) -> tuple[str, str]:
    return example.site, re.sub(r"\d+", lambda digits: digits[0].zfill(20), example.name)
