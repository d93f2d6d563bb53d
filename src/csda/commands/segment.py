"""`csda segment`."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import cast

from csda.batch.folder import OutputFolder
from csda.batch.identity import match_photos
from csda.batch.job import Job, failure
from csda.batch.masks import Correction
from csda.batch.names import EARLIER, REPORT
from csda.batch.plan import Plan
from csda.batch.row import Recipe, Row
from csda.batch.run import run_plan
from csda.batch.videos import Videos
from csda.choices import TILE_SIZE, Device, Edges, MaskEncoding, SaveKind
from csda.commands.arguments import PathLike, Paths, as_paths
from csda.errors import PhotoError, SettingsError, check_choice, check_count, name_some
from csda.files import STATE_FOLDER
from csda.inference import cluster
from csda.inference.region import check_tiling
from csda.model.folder import BUNDLED, locate
from csda.model.methods import METHODS
from csda.photos.find import Search, find_photos
from csda.progress import Progress, silent
from csda.reports.rows import record_report
from csda.threads import map_in_threads

log = logging.getLogger(__name__)

_VIDEO_EVERY = 1.0


@dataclass(frozen=True)
class SegmentSummary:
    """What a run did.

    Attributes:
        photos: This run's, with the frames of its videos.
        reused: Photos that an earlier run had finished.
        corrected: Photos in the folder whose mask is a correction.
        needs_review: This run's photos whose mask a person should check.
        whole_cutouts, wholly_tiled: Those whose cutout, or tiles, keep the whole frame for that.
        fly_again: The faults of each of this run's photos that has any. None without `quality`.
        failed: Photos, videos and folders that could not be read, with the cause.
        unsupported: Images of a kind that we do not read.
        skipped_videos: Videos that were not asked for.
        edited: Outputs that somebody changed, and that were kept.
    """

    report: Path
    photos: int
    segmented: int
    reused: int
    corrected: int
    needs_review: int
    whole_cutouts: int
    wholly_tiled: int
    fly_again: dict[str, list[str]] | None
    failed: dict[str, str]
    unsupported: list[str]
    skipped_videos: list[str]
    edited: list[str]


def segment(
    photos: Paths,
    out: PathLike,
    *,
    model: PathLike | None = None,
    save: str | Iterable[str] = (),
    margin: int | None = None,
    cut_all: bool = False,
    tile_size: int = TILE_SIZE,
    tile_overlap: int = 0,
    quality: bool = False,
    video_every: float | None = None,
    edges: Edges = "fast",
    exclude: Sequence[str] = (),
    corrections: PathLike | None = None,
    foreground: str | None = None,
    mask_encoding: MaskEncoding = "auto",
    drop_corrections: bool = False,
    prune: bool = False,
    device: Device = "auto",
    ray: str | None = None,
    progress: Progress = silent,
) -> SegmentSummary:
    """Write a mask for each photo, a table and a report. The same call continues a stopped run.

    Args:
        save: Further outputs, by kind. A string may name several, with commas between them.
        margin: Pixels that cutouts and tiles keep around the blade. By default it scales.
        cut_all: Leave the background out of the cutouts and tiles of doubtful photos too.
        tile_size, tile_overlap: A tile's side, and how much of it neighbours share, in pixels.
        quality: Judge whether each blade is blurred, dark, burnt or cut off.
        video_every: Take the sharpest frame of every so many seconds from each video that is
            found. Without it, only the videos among `photos` are read, at one frame a second.
        corrections: Labelled data whose masks replace the model's, for the same photo files.
        foreground: The blade's class in `corrections`, where it has several.
        mask_encoding: How the mask images in `corrections` mark the blade.
        drop_corrections: Give these photos the model's masks again, or those of `corrections`.
        prune: Move the results of photos that are gone or excluded to `earlier/`.
        ray: The address of a Ray cluster to run on, or "local".
    """
    paths, out, kinds = as_paths(photos), Path(out), _kinds(save)
    recipe = Recipe(
        "", version("csda"), edges, kinds, margin, cut_all, quality, tile_size, tile_overlap
    )
    _check_options(recipe, video_every)
    search = _find(paths, [exclude] if isinstance(exclude, str) else exclude, bool(video_every))
    imported = {}
    if corrections is not None:
        from csda.corrections.read import read_corrections  # Start-up time counts.

        imported = read_corrections(Path(corrections), foreground, mask_encoding, progress)
    # Each node of a cluster has the bundled model in its own install.
    own_model = None if locate(model) == BUNDLED else locate(model).resolve()
    job = Job(out.absolute(), own_model, device, edges)
    # A model that cannot run is refused here, before anything is written.
    method = (replace(job, device="cpu") if ray else job).segmenter.config.settings.method
    if "colorspace" in kinds and METHODS[method].colorspace_net is None:
        raise SettingsError(f"A {method} model has no colorspace. Leave it out of --save.")
    recipe = recipe._replace(model=job.model_fingerprint())
    on_ray = partial(cluster.map_on_ray, lost=failure, gpu=device == "cuda")
    runner = on_ray if ray else map_in_threads
    with (
        cluster.connect(ray) if ray else nullcontext(),
        OutputFolder(out, record_report) as folder,
        folder.writing(inputs=paths),
    ):
        if ray:
            # The state folder too: an empty mount point has the right path and none of the files.
            wanted = [
                *(search.root / name for name in search.photos[:1]),
                folder.path / STATE_FOLDER,
            ]
            cluster.require_everywhere([*wanted, job.model] if job.model else wanted)
        match = match_photos(folder, search, paths, prune)
        photo_count, photo_rows = len(search.photos), len(match.rows)
        Videos(folder, match, prune).add(search, video_every or _VIDEO_EVERY, progress)
        photo_count += len(match.rows) - photo_rows
        plan = Plan(folder, recipe, imported, drop_corrections)
        failed = run_plan(plan, match, job, runner, progress)
        rows = folder.rows
    _warn_of_unused(imported, rows.values())
    if folder.set_aside:
        log.warning(
            "No longer current, so moved to %s: %s", out / EARLIER, name_some(folder.set_aside)
        )
    doubtful = sum(rows[row.photo].needs_review for row in match.rows)
    faulty = {row.photo: faults for row in match.rows if (faults := rows[row.photo].faults)}
    return SegmentSummary(
        report=out / REPORT,
        photos=photo_count,
        segmented=len(plan.to_segment) - len(failed),
        reused=len(plan.finished),
        corrected=sum(row.status == "corrected" for row in rows.values()),
        needs_review=doubtful,
        whole_cutouts=doubtful if "cutout" in kinds and not cut_all else 0,
        wholly_tiled=doubtful if "tiles" in kinds and not cut_all else 0,
        fly_again=faulty if quality else None,
        failed=match.failed | failed,
        unsupported=search.unsupported,
        skipped_videos=search.skipped_videos,
        edited=sorted({*plan.edited, *folder.kept}),
    )


def _kinds(save: str | Iterable[str]) -> tuple[SaveKind, ...]:
    words = (save if isinstance(save, str) else ",".join(save)).split(",")
    kinds = tuple(sorted({word.strip().lower() for word in words} - {""}))
    for kind in kinds:
        check_choice("--save", kind, SaveKind)
    return cast(tuple[SaveKind, ...], kinds)


def _check_options(recipe: Recipe, video_every: float | None) -> None:
    if recipe.margin is not None:
        check_count("The --margin of --save cutout or tiles", recipe.margin, 0)
    if (recipe.margin is not None or recipe.cut_all) and not {"cutout", "tiles"} & {*recipe.save}:
        raise SettingsError("--margin and --cut-all are for --save cutout or tiles.")
    check_tiling(recipe.tile_size, recipe.tile_overlap)
    if (recipe.tile_size != TILE_SIZE or recipe.tile_overlap) and "tiles" not in recipe.save:
        raise SettingsError("--tile-size and --tile-overlap are for --save tiles.")
    if video_every is not None and not (
        isinstance(video_every, int | float) and 0.001 <= video_every < math.inf
    ):
        raise SettingsError("--video-every is a number of seconds, 0.001 or more.")


def _warn_of_unused(imported: Mapping[str, Correction], rows: Iterable[Row]) -> None:
    used = {row.fingerprint for row in rows if row.has_mask}
    if unused := [c.photo.name for photo, c in imported.items() if c.photo and photo not in used]:
        log.warning(
            "%d corrections are not used, because their photo's file is not in the results: %s",
            len(unused),
            name_some(unused),
        )


def _find(paths: Sequence[Path], exclude: Sequence[str], all_videos: bool) -> Search:
    search = find_photos(paths, exclude, all_videos)
    if not (search.photos or search.videos):
        message = f"There are no JPEG, PNG, TIFF, WebP or BMP photos in {name_some(paths)}."
        if search.unsupported:
            message += f" Convert these to JPEG first: {name_some(search.unsupported)}."
        if search.skipped_videos:
            message += f" Add --video-every 1 to read {name_some(search.skipped_videos)}."
        if search.outputs:
            outputs = name_some([search.root / name for name in search.outputs])
            message += f" Folders that csda wrote are not searched: {outputs}."
        if search.unreadable:
            message += f" These folders cannot be read: {name_some(list(search.unreadable))}."
        raise PhotoError(message)
    return search
