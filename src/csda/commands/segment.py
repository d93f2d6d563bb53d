"""`csda segment`."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import cast

from csda.batch.folder import OutputFolder
from csda.batch.identity import match_photos
from csda.batch.job import Job
from csda.batch.masks import Correction
from csda.batch.names import EARLIER, REPORT
from csda.batch.plan import Plan
from csda.batch.row import Recipe, Row
from csda.batch.run import run_plan
from csda.choices import Device, Edges, SaveKind
from csda.commands.arguments import PathLike, Paths, as_paths
from csda.errors import PhotoError, SettingsError, check_choice, name_some
from csda.files import STATE_FOLDER
from csda.inference import cluster
from csda.model.folder import BUNDLED, locate
from csda.model.methods import METHODS
from csda.photos.find import Search, find_photos
from csda.progress import Progress, silent
from csda.threads import map_in_threads

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SegmentSummary:
    """What a run did.

    Attributes:
        reused: Photos that an earlier run had finished.
        corrected: Photos in the folder whose mask is a correction.
        needs_review: This run's photos whose mask a person should check.
        whole_cutouts: Those of them whose cutout keeps the whole frame for that reason.
        failed: Photos and folders that could not be read, with the cause.
        unsupported: Images of a kind that we do not read.
        edited: Outputs that somebody changed, and that were kept.
    """

    report: Path
    photos: int
    segmented: int
    reused: int
    corrected: int
    needs_review: int
    whole_cutouts: int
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
    cut_all: bool = False,
    edges: Edges = "fast",
    exclude: Sequence[str] = (),
    corrections: PathLike | None = None,
    foreground: str | None = None,
    drop_corrections: bool = False,
    prune: bool = False,
    device: Device = "auto",
    ray: str | None = None,
    progress: Progress = silent,
) -> SegmentSummary:
    """Write a mask for each photo, a table and a report. The same call continues a stopped run.

    Args:
        save: Further outputs, by kind. A string may name several, with commas between them.
        margin: Pixels that a cutout keeps around the blade. By default it scales with the photo.
        cut_all: Black out the background in the cutouts of photos that need review too.
        corrections: Labelled data whose masks replace the model's, for the same photo files.
        foreground: The blade's class in `corrections`, where it has several.
        drop_corrections: Give these photos the model's masks again, or those of `corrections`.
        prune: Move the results of photos that are gone or excluded to `earlier/`.
        ray: The address of a Ray cluster to run on, or "local".
    """
    paths, out, kinds = as_paths(photos), Path(out), _kinds(save, margin, cut_all)
    search = _find(paths, [exclude] if isinstance(exclude, str) else exclude)
    imported = {}
    if corrections is not None:
        from csda.corrections.read import read_corrections  # Start-up time counts.

        imported = read_corrections(Path(corrections), foreground, progress)
    # Each node of a cluster has the bundled model in its own install.
    own_model = None if locate(model) == BUNDLED else locate(model).resolve()
    job = Job(out.absolute(), own_model, device, edges)
    # A model that cannot run is refused here, before anything is written.
    method = (replace(job, device="cpu") if ray else job).segmenter.config.settings.method
    if "colorspace" in kinds and METHODS[method].colorspace_net is None:
        raise SettingsError(f"A {method} model has no colorspace. Leave it out of --save.")
    recipe = Recipe(job.model_fingerprint(), version("csda"), edges, kinds, margin, cut_all)
    runner = partial(cluster.map_on_ray, gpu=device == "cuda") if ray else map_in_threads
    with (
        cluster.connect(ray) if ray else nullcontext(),
        OutputFolder(out) as folder,
        folder.writing(inputs=paths),
    ):
        if ray:
            # The state folder too: an empty mount point has the right path and none of the files.
            wanted = [search.root / search.photos[0], folder.path / STATE_FOLDER]
            cluster.require_everywhere([*wanted, job.model] if job.model else wanted)
        match = match_photos(folder, search, paths, prune)
        plan = Plan(folder, recipe, imported, drop_corrections)
        failed = run_plan(plan, match, job, runner, progress)
        rows = folder.rows
    _warn_of_unused(imported, rows.values())
    if folder.set_aside:
        log.warning(
            "No longer current, so moved to %s: %s", out / EARLIER, name_some(folder.set_aside)
        )
    doubtful = sum(rows[row.photo].needs_review for row in match.rows)
    return SegmentSummary(
        report=out / REPORT,
        photos=len(search.photos),
        segmented=len(plan.to_segment) - len(failed),
        reused=len(plan.finished),
        corrected=sum(row.status == "corrected" for row in rows.values()),
        needs_review=doubtful,
        whole_cutouts=doubtful if "cutout" in kinds and not cut_all else 0,
        failed=match.failed | failed,
        unsupported=search.unsupported,
        edited=sorted({*plan.edited, *folder.kept}),
    )


def _kinds(save: str | Iterable[str], margin: int | None, cut_all: bool) -> tuple[SaveKind, ...]:
    words = (save if isinstance(save, str) else ",".join(save)).split(",")
    kinds = tuple(sorted({word.strip().lower() for word in words} - {""}))
    for kind in kinds:
        check_choice("--save", kind, SaveKind)
    if margin is not None and (margin < 0 or "cutout" not in kinds):
        raise SettingsError("--margin is a number of pixels, 0 or more, for --save cutout.")
    if cut_all and "cutout" not in kinds:
        raise SettingsError("--cut-all is for --save cutout.")
    return cast(tuple[SaveKind, ...], kinds)


def _warn_of_unused(imported: Mapping[str, Correction], rows: Iterable[Row]) -> None:
    used = {row.fingerprint for row in rows if row.has_mask}
    if unused := [c.photo.name for photo, c in imported.items() if c.photo and photo not in used]:
        log.warning(
            "%d corrections are not used, because their photo's file is not in the results: %s",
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
