"""`csda check`."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

from csda.choices import MaskEncoding, Unlabelled
from csda.corrections.data import inspect_data
from csda.datasets.census import Copy, SiteSummary, take_census
from csda.datasets.example import Example
from csda.datasets.options import DataOptions
from csda.files import claim_folder, write_atomic, write_json
from csda.progress import Progress, silent
from csda.reports.contact_sheet import contact_sheets

SUMMARY = "check.json"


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
        census, rotated = take_census(dataset.examples, progress), set(dataset.rotated)
        sheets = () if out is None else _write_sheets(Path(out), census.examples, rotated)
        summary = CheckSummary(
            layout=dataset.layout,
            encoding=dataset.encoding,
            photos=len(census.examples),
            sites=census.sites,
            problems=(*dataset.problems, *census.problems),
            copies=census.copies,
            rotated=dataset.rotated,
            untouched=dataset.untouched,
            contact_sheets=sheets,
            left_out=dataset.left_out,
        )
        if out is not None:
            write_json(Path(out) / SUMMARY, asdict(summary))
    return summary


def _write_sheets(out: Path, examples: Sequence[Example], rotated: set[str]) -> tuple[str, ...]:
    for stale in out.glob("contact-sheet-*.jpg"):
        stale.unlink()
    names = []
    for number, sheet in enumerate(contact_sheets(examples, rotated), 1):
        names.append(f"contact-sheet-{number}.jpg")
        write_atomic(out / names[-1], sheet)
    return tuple(names)
