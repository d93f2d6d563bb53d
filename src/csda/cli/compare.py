"""`csda compare`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import csda
from csda.cli import options
from csda.cli.terminal import finish, print_message, running


def compare(
    data: options.Data,
    out: options.Out,
    study: Annotated[
        Path | None,
        Option(metavar="FILE", help="A YAML file of runs. By default the paper's, for a GPU."),
    ] = None,
    also: Annotated[
        list[Path] | None,
        Option(metavar="DATA", help="Score each model on all of this too. It can be repeated."),
    ] = None,
    foreground: options.Foreground = None,
    unlabelled: options.Unlabelled = "error",
    site_level: options.SiteLevel = 1,
    mask_encoding: options.MaskEncoding = "auto",
    as_json: options.Json = False,
) -> None:
    """Train and score a grid of methods, as the paper's study does."""
    with running() as progress:
        summary = csda.compare(
            data,
            out,
            study=study,
            also=also,
            foreground=foreground,
            unlabelled=unlabelled,
            site_level=site_level,
            mask_encoding=mask_encoding,
            progress=progress,
        )
    for name, iou in summary.iou.items():
        print_message(f"IoU {iou:.4f}  {name}")
    for name in summary.collapsed:
        print_message(f"Collapsed   {name}")
    print_message(f"Report: {out / 'report.html'}")
    finish(summary, as_json, summary.failed)
