"""`csda segment`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from csda.commands.arguments import PathLike, Paths, as_paths
from csda.errors import PhotoError, name_some
from csda.files import claim_folder
from csda.model.choices import Device, Edges
from csda.model.folder import locate
from csda.outputs.folder import EARLIER, OutputFolder
from csda.outputs.job import Job
from csda.outputs.ledger import Ledger
from csda.outputs.plan import plan_run
from csda.outputs.table import RESULTS, read_captures, results_table
from csda.photos.find import Search, find_photos
from csda.progress import Progress, silent
from csda.reports.segmentation import segmentation_report
from csda.threads import map_in_threads

log = logging.getLogger(__name__)

REPORT = "report.html"


@dataclass(frozen=True)
class SegmentSummary:
    """What a run did.

    Attributes:
        reused: Photos that an earlier run had finished.
        failed: Photos and folders that could not be read, with the cause.
        unsupported: Images of a kind that we do not read.
        edited: Outputs that somebody changed, and that were kept.
    """

    report: Path
    photos: int
    segmented: int
    reused: int
    failed: dict[str, str]
    unsupported: list[str]
    edited: list[str]


def segment(
    photos: Paths,
    out: PathLike,
    *,
    model: PathLike | None = None,
    edges: Edges = "fast",
    exclude: Sequence[str] = (),
    device: Device = "auto",
    progress: Progress = silent,
) -> SegmentSummary:
    """Write a mask for each photo, a table and a report. The same call continues a stopped run."""
    paths, out = as_paths(photos), Path(out)
    search = _find(paths, [exclude] if isinstance(exclude, str) else exclude)
    job = Job(out.absolute(), locate(model).absolute(), device, edges)
    job.segmenter  # noqa: B018 - a model that cannot run is refused before anything is written.
    with claim_folder(out, "segment"):
        ledger = Ledger(out)
        plan = plan_run(ledger, search, paths, job.recipe())
        captures = read_captures(ledger)
        folder = OutputFolder(ledger)
        if plan.tasks or plan.outdated:
            folder.withdraw(RESULTS)
            folder.withdraw(REPORT)
        for entry in plan.outdated:
            folder.drop_photo(entry)
        ledger.entries |= {entry.photo: entry for entry in plan.finished}
        failed = dict(search.unreadable)
        for done, outcome in enumerate(map_in_threads(job, plan.tasks), len(plan.finished) + 1):
            folder.add_photo(outcome.entry, outcome.staged)
            captures[outcome.entry.photo] = outcome.capture
            if outcome.entry.status == "failed":
                failed[outcome.entry.photo] = outcome.entry.error or ""
            progress("Segmenting", done, len(search.photos))
        entries = [ledger.entries[photo] for photo in sorted(ledger.entries)]
        report = segmentation_report([vars(entry) for entry in entries])
        table = results_table(ledger, entries, captures)
        folder.publish({RESULTS: table, REPORT: report.encode(errors="replace")})
        folder.sweep()
    if folder.set_aside:
        log.warning(
            "No longer current, so moved to %s: %s", out / EARLIER, name_some(folder.set_aside)
        )
    return SegmentSummary(
        report=out / REPORT,
        photos=len(search.photos),
        segmented=len(plan.tasks) - len(failed) + len(search.unreadable),
        reused=len(plan.finished),
        failed=failed,
        unsupported=search.unsupported,
        edited=sorted(plan.edited + folder.kept),
    )


def _find(paths: Sequence[Path], exclude: Sequence[str]) -> Search:
    search = find_photos(paths, exclude)
    if not search.photos:
        message = f"There are no JPEG, PNG, TIFF, WebP or BMP photos in {name_some(paths)}."
        if search.unsupported:
            message += f" Convert these to JPEG first: {name_some(search.unsupported)}."
        if search.unreadable:
            message += f" These folders cannot be read: {name_some(list(search.unreadable))}."
        raise PhotoError(message)
    return search
