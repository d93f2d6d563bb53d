"""`csda colorspace`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import csda
from csda.choices import SplitChoice
from csda.cli import options
from csda.cli.terminal import finish, print_message, running
from csda.errors import counted


def colorspace(
    photos: Annotated[
        list[Path], Argument(metavar="PHOTOS...|DATA", help="Photos, or one labelled data set.")
    ],
    out: options.Out,
    model: options.Model = None,
    split: Annotated[SplitChoice, Option(help="Only this split, which DATA must name.")] = "all",
    foreground: options.Foreground = None,
    unlabelled: options.Unlabelled = "error",
    mask_encoding: options.MaskEncoding = "auto",
    as_json: options.Json = False,
) -> None:
    """Draw the learned colorspace and, with labels, measure it."""
    with running() as progress:
        summary = csda.colorspace(
            photos,
            out,
            model=model,
            split=split,
            foreground=foreground,
            unlabelled=unlabelled,
            mask_encoding=mask_encoding,
            progress=progress,
        )
    if spaces := summary.spaces.items():
        print_message(
            "Fisher criterion: " + ", ".join(f"{name} {s.fisher:.2f}" for name, s in spaces)
        )
    print_message(f"Drew {counted(summary.photos, 'photo')}. Report: {out / 'report.html'}")
    finish(summary, as_json, summary.failed)
