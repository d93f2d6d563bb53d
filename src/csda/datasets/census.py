"""Decode every labelled photo, and count its sites, its copies and its problems."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from csda.datasets.example import BLADE, Example
from csda.datasets.leaks import describe_leak, find_leaks, warn_of_shared_sites
from csda.errors import DataError
from csda.files import fingerprint
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo
from csda.photos.image_file import UnreadablePhotoError
from csda.progress import Progress
from csda.threads import map_in_threads


@dataclass(frozen=True)
class SiteSummary:
    """The photos of one site in one split. `blade_share` is the mean share of their pixels."""

    site: str
    split: str | None
    photos: int
    without_blade: int
    blade_share: float


@dataclass(frozen=True)
class Copy:
    """Two photos that are the same file (`exact`) or nearly the same picture."""

    first: str
    second: str
    exact: bool
    across_splits: bool


class Census(NamedTuple):
    """`examples` are those that could be read. `problems` include the copies across splits."""

    examples: list[Example]
    sites: tuple[SiteSummary, ...]
    copies: tuple[Copy, ...]
    problems: list[str]


class _Measured(NamedTuple):
    example: Example
    fingerprint: str
    signature: str
    blade_share: float


def take_census(examples: Sequence[Example], progress: Progress) -> Census:
    measured, problems = [], []
    for done, outcome in enumerate(map_in_threads(_measure, examples), 1):
        if isinstance(outcome, str):
            problems.append(outcome)
        else:
            measured.append(outcome)
        progress("Reading photos", done, len(examples))
    readable = [found.example for found in measured]
    warn_of_shared_sites(readable)
    copies, leaks = _find_copies(measured)
    return Census(readable, _summarise_sites(measured), copies, problems + leaks)


def _measure(example: Example) -> _Measured | str:
    try:
        photo = Photo(example.photo)
        signature, label = photo_signature(photo), example.read_label()
    except UnreadablePhotoError as error:
        return str(UnreadablePhotoError(example.name, error.cause))
    except DataError as error:
        return str(error)
    share = float(np.count_nonzero(label == BLADE) / label.size)
    return _Measured(example, fingerprint(photo.content), signature, share)


def _find_copies(measured: Sequence[_Measured]) -> tuple[tuple[Copy, ...], list[str]]:
    """The copies, and a problem for each across splits. A photo is paired with its closest."""
    index_of = {found.example.photo: index for index, found in enumerate(measured)}
    signatures = {found.example.photo: found.signature for found in measured}
    pairs = {
        (index_of[first.photo], index_of[second.photo])
        for first, second in find_leaks([found.example for found in measured], signatures)
    }
    pairs.update(near_pairs(list(signatures.values()), limit=1))
    original: dict[str, int] = {}
    pairs.update((original.setdefault(m.fingerprint, i), i) for i, m in enumerate(measured))
    copies, leaks = [], []
    for i, j in sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}):
        first, second = measured[i].example, measured[j].example
        exact = measured[i].fingerprint == measured[j].fingerprint
        # A photo that the data gives no split is trained on.
        across = (first.split or "train") != (second.split or "train")
        copies.append(Copy(first.name, second.name, exact, across))
        if across:
            leaks.append(describe_leak(first, second, "an exact copy" if exact else "a near copy"))
    return tuple(copies), leaks


def _summarise_sites(measured: Sequence[_Measured]) -> tuple[SiteSummary, ...]:
    groups = defaultdict(list)
    for found in measured:
        groups[found.example.site, found.example.split].append(found.blade_share)
    return tuple(
        SiteSummary(site, split, len(shares), shares.count(0), fmean(shares))
        for (site, split), shares in groups.items()
    )
