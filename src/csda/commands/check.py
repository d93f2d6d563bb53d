"""`csda check`."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from csda.choices import MaskEncoding, Unlabelled
from csda.corrections.data import inspect_data
from csda.datasets.example import BLADE, Example
from csda.datasets.leaks import describe_leak, find_leaks, warn_of_shared_sites
from csda.datasets.options import DataOptions
from csda.errors import DataError
from csda.files import claim_folder, fingerprint, write_atomic, write_json
from csda.photos.copies import near_pairs, photo_signature
from csda.photos.decode import Photo
from csda.photos.image_file import UnreadablePhotoError
from csda.progress import Progress, silent
from csda.reports.contact_sheet import TILES_A_SHEET, contact_sheet, overlay_tile
from csda.threads import map_in_threads

SUMMARY = "check.json"

_SHOWN = 2 * TILES_A_SHEET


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


@dataclass(frozen=True)
class CheckSummary:
    """What `check` found. Photos are named by their path below the photo root.

    Attributes:
        photos: How many photos are usable with their labels.
        problems: What must be put right, copies across splits included.
        rotated: The photos that EXIF turns or mirrors. Their labels are read upright.
        untouched: Photos of `csda review` whose outlines nobody changed or accepted.
        left_out: Labels that are there but are not read, with the cause.
        contact_sheets: File names in the output folder.
    """

    layout: str
    encoding: str
    photos: int
    sites: tuple[SiteSummary, ...]
    problems: tuple[str, ...]
    copies: tuple[Copy, ...]
    rotated: tuple[str, ...]
    untouched: tuple[str, ...]
    contact_sheets: tuple[str, ...]
    left_out: tuple[str, ...]


class _Measured(NamedTuple):
    example: Example
    fingerprint: str
    signature: str
    blade_share: float


def check(
    data: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    foreground: str | None = None,
    unlabelled: Unlabelled = "error",
    site_level: int = 1,
    mask_encoding: MaskEncoding = "auto",
    progress: Progress = silent,
) -> CheckSummary:
    """Read every photo and label of a data set, and say what it holds and what is wrong with it.

    Args:
        out: A folder for the summary and contact sheets of overlays. Without it nothing is written.
    """
    options = DataOptions(foreground, unlabelled, site_level, mask_encoding)
    dataset = inspect_data(Path(data), options, progress)
    with nullcontext() if out is None else claim_folder(Path(out), "check"):
        measured, problems = [], list(dataset.problems)
        for done, outcome in enumerate(map_in_threads(_measure, dataset.examples), 1):
            if isinstance(outcome, str):
                problems.append(outcome)
            else:
                measured.append(outcome)
            progress("Reading photos", done, len(dataset.examples))
        examples = [found.example for found in measured]
        warn_of_shared_sites(examples)
        copies, leaks = _find_copies(measured)
        sheets = () if out is None else _write_sheets(Path(out), examples, set(dataset.rotated))
        summary = CheckSummary(
            layout=dataset.layout,
            encoding=dataset.encoding,
            photos=len(measured),
            sites=_summarise_sites(measured),
            problems=(*problems, *leaks),
            copies=copies,
            rotated=dataset.rotated,
            untouched=dataset.untouched,
            contact_sheets=sheets,
            left_out=dataset.left_out,
        )
        if out is not None:
            write_json(Path(out) / SUMMARY, asdict(summary))
    return summary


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


def _write_sheets(out: Path, examples: Sequence[Example], rotated: set[str]) -> tuple[str, ...]:
    """Show every rotated photo, then a sample of the others that takes from each site in turn."""
    by_site = defaultdict(list)
    for example in sorted(examples, key=lambda e: fingerprint(e.name.encode(errors="replace"))):
        if example.name not in rotated:
            by_site[example.site].append(example)
    sample = [example for turn in zip_longest(*by_site.values()) for example in turn if example]
    shown = [example for example in examples if example.name in rotated]
    shown += sorted(sample[:_SHOWN], key=lambda example: example.name)
    for stale in out.glob("contact-sheet-*.jpg"):
        stale.unlink()
    names: list[str] = []
    for start in range(0, len(shown), TILES_A_SHEET):
        page = shown[start : start + TILES_A_SHEET]
        tiles = [
            (tile, e.name, (e.split or "no split") + ", turned by EXIF" * (e.name in rotated))
            for e, tile in zip(page, map_in_threads(overlay_tile, page), strict=True)
        ]
        names.append(f"contact-sheet-{len(names) + 1}.jpg")
        write_atomic(out / names[-1], contact_sheet(tiles))
    return tuple(names)
