"""`csda check`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import csda
from csda.cli import options
from csda.cli.terminal import finish, print_message, running

_MOST_LISTED = 20


def check(
    data: options.Data,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="OUT", help="A folder for contact sheets and the summary."),
    ] = None,
    foreground: options.Foreground = None,
    unlabelled: options.Unlabelled = "error",
    site_level: options.SiteLevel = 1,
    mask_encoding: options.MaskEncoding = "auto",
    as_json: options.Json = False,
) -> None:
    """Say what labelled data holds, and everything that is wrong with it."""
    with running() as progress:
        summary = csda.check(
            data,
            out,
            foreground=foreground,
            unlabelled=unlabelled,
            site_level=site_level,
            mask_encoding=mask_encoding,
            progress=progress,
        )
    if summary.sites:
        width = max(len("site"), *(len(row.site) for row in summary.sites)) + 2
        print_message(f"{'site':{width}}split  photos  no blade  blade share")
        for row in summary.sites:
            counts = f"{row.photos:8}{row.without_blade:10}{row.blade_share:13.1%}"
            print_message(f"{row.site:{width}}{row.split or '-':5}{counts}")
    within = [copy for copy in summary.copies if not copy.across_splits]
    for title, lines in (
        ("Exact copies within a split", [f"{c.first} and {c.second}" for c in within if c.exact]),
        (
            "Near copies within a split",
            [f"{c.first} and {c.second}" for c in within if not c.exact],
        ),
        ("Turned by EXIF, with labels read upright", list(summary.rotated)),
    ):
        if lines:
            more = ["... --json lists them all"] if lines[_MOST_LISTED:] else []
            print_message("\n  ".join([f"{title} ({len(lines)}):", *lines[:_MOST_LISTED], *more]))
    if out and summary.contact_sheets:
        print_message(
            f"Overlays: {out / summary.contact_sheets[0]} (1 of {len(summary.contact_sheets)})"
        )
    title = f"Problems ({len(summary.problems)}):" if summary.problems else "No problems."
    print_message("\n  ".join([title, *summary.problems]))
    finish(summary, as_json)
    if summary.problems:
        raise Exit(1)
