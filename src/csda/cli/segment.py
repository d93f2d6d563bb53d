"""`csda segment`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option

import csda
from csda.choices import TILE_SIZE, Fault, SaveKind
from csda.cli import options
from csda.cli.terminal import finish, print_message, running
from csda.errors import counted, name_some

if TYPE_CHECKING:
    from csda.commands.segment import SegmentSummary


def segment(
    photos: Annotated[
        list[Path], Argument(metavar="PHOTOS...", help="Photos, videos, or folders at any depth.")
    ],
    out: options.Out,
    model: options.Model = None,
    save: Annotated[
        list[str] | None,
        Option(metavar="KIND,...", help=f"Also write: {', '.join(get_args(SaveKind))}."),
    ] = None,
    margin: Annotated[
        int | None,
        Option(metavar="PIXELS", help="Kept around the blade in cutouts and tiles."),
    ] = None,
    cut_all: Annotated[
        bool, Option("--cut-all", help="Cut out the photos that need review too.")
    ] = False,
    tile_size: Annotated[int, Option(metavar="PIXELS", help="The side of a tile.")] = TILE_SIZE,
    tile_overlap: Annotated[
        int, Option(metavar="PIXELS", help="What neighbouring tiles share.")
    ] = 0,
    quality: Annotated[
        bool, Option("--quality", help="List the blurred, dark, burnt and cut-off blades.")
    ] = False,
    video_every: Annotated[
        float | None,
        Option(metavar="SECONDS", help="Read videos too: the sharpest frame of each interval."),
    ] = None,
    edges: options.Edges = "fast",
    exclude: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Leave out matching files and folders.")
    ] = None,
    corrections: Annotated[
        Path | None, Option(metavar="DATA", help="Labelled photos whose masks replace the model's.")
    ] = None,
    foreground: options.Foreground = None,
    mask_encoding: options.MaskEncoding = "auto",
    drop_corrections: Annotated[
        bool, Option("--drop-corrections", help="Give these photos the model's masks again.")
    ] = False,
    prune: Annotated[
        bool, Option("--prune", help="Move the results of photos that are gone to earlier/.")
    ] = False,
    device: options.Device = "auto",
    ray: Annotated[
        str | None, Option(metavar="local|ADDRESS", help="Run on a Ray cluster.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a blade mask for each photo, a table and a report."""
    with running() as progress:
        summary = csda.segment(
            photos,
            out,
            model=model,
            save=save or (),
            margin=margin,
            cut_all=cut_all,
            tile_size=tile_size,
            tile_overlap=tile_overlap,
            quality=quality,
            video_every=video_every,
            edges=edges,
            exclude=exclude or (),
            corrections=corrections,
            foreground=foreground,
            mask_encoding=mask_encoding,
            drop_corrections=drop_corrections,
            prune=prune,
            device=device,
            ray=ray,
            progress=progress,
        )
    print_summary(summary, as_json)


def print_summary(summary: SegmentSummary, as_json: bool) -> None:
    earlier = (
        f", and {counted(summary.reused, 'was', 'were')} done before" if summary.reused else ""
    )
    print_message(f"Segmented {summary.segmented} of {counted(summary.photos, 'photo')}{earlier}.")
    if summary.needs_review:
        print_message(f"{counted(summary.needs_review, 'photo needs', 'photos need')} review.")
    if summary.whole_cutouts:
        cutouts = counted(summary.whole_cutouts, "cutout keeps", "cutouts keep")
        print_message(f"{cutouts} the whole frame, since the mask needs review.")
    if summary.wholly_tiled:
        photos = counted(summary.wholly_tiled, "photo")
        print_message(f"The tiles of {photos} to review cover the whole frame.")
    if summary.fly_again:
        counts = Counter(fault for faults in summary.fly_again.values() for fault in faults)
        causes = ", ".join(f"{counts[fault]} {fault}" for fault in get_args(Fault) if counts[fault])
        photos = counted(len(summary.fly_again), "photo")
        print_message(f"Fly again: {photos} ({causes}). The report says which.")
    elif summary.fly_again is not None:
        print_message("No blade is blurred, dark, burnt or cut off.")
    if summary.corrected:
        print_message(
            f"{counted(summary.corrected, 'mask is a correction', 'masks are corrections')}."
        )
    if names := summary.unsupported:
        images = counted(len(names), "image")
        print_message(f"Skipped {images} of a kind that csda does not read: {name_some(names)}")
    if names := summary.skipped_videos:
        videos = counted(len(names), "video")
        print_message(f"Skipped {videos}, which --video-every 1 would read: {name_some(names)}")
    if summary.edited:
        print_message(f"Kept, because they were edited: {name_some(summary.edited, 20)}")
    print_message(f"Report: {summary.report}")
    finish(summary, as_json, summary.failed)
