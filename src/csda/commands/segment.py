"""`csda segment`."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

from csda.choices import Device, Edges, SaveKind
from csda.commands.arguments import PathLike, Paths, as_paths
from csda.errors import PhotoError, SettingsError, check_choice, name_some
from csda.files import claim_folder
from csda.inference import cluster
from csda.model.folder import BUNDLED, locate
from csda.model.methods import METHODS
from csda.outputs.correction import Correction
from csda.outputs.folder import EARLIER, OutputFolder
from csda.outputs.job import EXPORTS, Job
from csda.outputs.ledger import Entry, Ledger
from csda.outputs.names import REPORT, RESULTS, RUN_FILES, preview_name
from csda.outputs.plan import plan_run
from csda.outputs.table import read_captures, results_table
from csda.photos.find import Search, find_photos
from csda.progress import Progress, silent
from csda.reports.segmentation import Shown, segmentation_report
from csda.threads import map_in_threads

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SegmentSummary:
    """What a run did.

    Attributes:
        reused: Photos that an earlier run had finished.
        corrected: Photos whose mask is a correction.
        failed: Photos and folders that could not be read, with the cause.
        unsupported: Images of a kind that we do not read.
        edited: Outputs that somebody changed, and that were kept.
    """

    report: Path
    photos: int
    segmented: int
    reused: int
    corrected: int
    failed: dict[str, str]
    unsupported: list[str]
    edited: list[str]


def segment(
    photos: Paths,
    out: PathLike,
    *,
    model: PathLike | None = None,
    save: str | Iterable[str] = (),
    margin: int | None = None,
    edges: Edges = "fast",
    exclude: Sequence[str] = (),
    corrections: PathLike | None = None,
    foreground: str | None = None,
    device: Device = "auto",
    ray: str | None = None,
    progress: Progress = silent,
) -> SegmentSummary:
    """Write a mask for each photo, a table and a report. The same call continues a stopped run.

    Args:
        save: Further outputs, by kind. A string may name several, with commas between them.
        margin: Pixels that a cutout keeps around the blade. By default it scales with the photo.
        corrections: Labelled data whose masks replace the model's, for the same photo files.
        foreground: The blade's class in `corrections`, where it has several.
        ray: The address of a Ray cluster to run on, or "local".
    """
    paths, out, kinds = as_paths(photos), Path(out), _kinds(save, margin)
    search = _find(paths, [exclude] if isinstance(exclude, str) else exclude)
    by_photo = {}
    if corrections is not None:
        from csda.corrections.read import read_corrections  # Start-up time counts.

        by_photo = read_corrections(Path(corrections), foreground, progress)
    # Each node of a cluster has the bundled model in its own install.
    own_model = None if locate(model) == BUNDLED else locate(model).absolute()
    job = Job(out.absolute(), own_model, device, edges, kinds, margin, by_photo)
    # A model that cannot run is refused here, before anything is written.
    method = (replace(job, device="cpu") if ray else job).segmenter.config.settings.method
    if "colorspace" in kinds and METHODS[method].colorspace_net is None:
        raise SettingsError(f"A {method} model has no colorspace. Leave it out of --save.")
    runner = partial(cluster.map_on_ray, gpu=device == "cuda") if ray else map_in_threads
    with (
        cluster.connect(ray) if ray else nullcontext(),
        claim_folder(out, "segment", inputs=paths) as state,
    ):
        if ray:
            # The state folder too: an empty mount point has the right path and none of the files.
            wanted = [search.root / search.photos[0], state.absolute()]
            cluster.require_everywhere([*wanted, job.model] if job.model else wanted)
        ledger = Ledger(out)
        plan = plan_run(ledger, search, paths, job.recipe(), by_photo)
        captures = read_captures(ledger)
        folder = OutputFolder(ledger)
        if plan.tasks or plan.outdated:
            for name in RUN_FILES:
                folder.withdraw(name)
        for entry in plan.outdated:
            folder.drop_photo(entry)
        ledger.entries |= {entry.photo: entry for entry in plan.finished}
        failed = dict(search.unreadable)
        outcomes = runner(job, plan.tasks)
        for done, outcome in enumerate(outcomes, len(plan.finished) + 1):
            folder.add_photo(outcome.entry, outcome.staged)
            captures[outcome.entry.photo] = outcome.capture
            if outcome.entry.status == "failed":
                failed[outcome.entry.photo] = outcome.entry.error or ""
            progress("Segmenting", done, len(search.photos))
        entries = [ledger.entries[photo] for photo in sorted(ledger.entries)]
        files = {RESULTS: results_table(ledger, entries, captures)}
        files[REPORT] = _report(entries, failed)
        if kinds & EXPORTS:
            from csda.outputs.exports import run_exports

            files |= run_exports(kinds, out, [entry for entry in entries if entry.files])
        folder.publish(files)
        folder.sweep()
    _warn_of_unused(by_photo, entries)
    if folder.set_aside:
        log.warning(
            "No longer current, so moved to %s: %s", out / EARLIER, name_some(folder.set_aside)
        )
    return SegmentSummary(
        report=out / REPORT,
        photos=len(search.photos),
        segmented=len(plan.tasks) - len(failed) + len(search.unreadable),
        reused=len(plan.finished),
        corrected=sum(entry.status == "corrected" for entry in entries),
        failed=failed,
        unsupported=search.unsupported,
        edited=sorted(plan.edited + folder.kept),
    )


def _kinds(save: str | Iterable[str], margin: int | None) -> frozenset[SaveKind]:
    words = (save if isinstance(save, str) else ",".join(save)).split(",")
    kinds = frozenset(filter(None, (word.strip().lower() for word in words)))
    for kind in sorted(kinds):
        check_choice("--save", kind, SaveKind)
    if margin is not None and (margin < 0 or "cutout" not in kinds):
        raise SettingsError("--margin is a number of pixels, 0 or more, for --save cutout.")
    return cast(frozenset[SaveKind], kinds)


def _report(entries: Sequence[Entry], failed: Mapping[str, str]) -> bytes:
    shown = [
        Shown(e.photo, e.confidence, e.blade_fraction or 0, preview_name(e.stem), e.preview)
        for e in entries
        if e.preview
    ]
    return segmentation_report(shown, failed).encode(errors="replace")


def _warn_of_unused(corrections: Mapping[str, Correction], entries: Sequence[Entry]) -> None:
    used = {entry.stamp.fingerprint for entry in entries if entry.stamp and entry.correction}
    if unused := [
        correction.name for photo, correction in corrections.items() if photo not in used
    ]:
        log.warning(
            "%d corrections are not used, because their photo's file is not among PHOTOS: %s",
            len(unused),
            name_some(unused),
        )


def _find(paths: Sequence[Path], exclude: Sequence[str]) -> Search:
    search = find_photos(paths, exclude)
    if not search.photos:
        message = f"There are no JPEG, PNG, TIFF, WebP or BMP photos in {name_some(paths)}."
        if search.unsupported:
            message += f" Convert these to JPEG first: {name_some(search.unsupported)}."
        if search.outputs:
            outputs = name_some([search.root / name for name in search.outputs])
            message += f" Folders that csda wrote are not searched: {outputs}."
        if search.unreadable:
            message += f" These folders cannot be read: {name_some(list(search.unreadable))}."
        raise PhotoError(message)
    return search
