"""`csda review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import csda
from csda.choices import ReviewFormat
from csda.cli import options
from csda.cli.terminal import finish, print_message, running
from csda.errors import counted

_NEXT_STEPS = {
    "labelme": "Open it with: labelme {0} --labels {0}/labels.txt\n"
    "Correct each outline, or tick the flag 'accepted' where it is right.",
    "cvat": "In CVAT, make a task of its photos with labels.json, and upload annotations.xml.\n"
    "Correct each outline, or add the tag 'accepted' where it is right.\n"
    "Export as 'CVAT for images 1.1', then run: csda review --import ZIP -o {0}",
}


def review(
    results: Annotated[
        Path | None, Argument(metavar="[OUT]", help="A folder that csda segment wrote.")
    ] = None,
    port: Annotated[
        int, Option(metavar="N", help="The app's port. By default a free one.", show_default=False)
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the app's address.")
    ] = False,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="DIR", help="Hand photos out to this folder.")
    ] = None,
    worst: Annotated[
        int | None, Option(metavar="N", help="How many of the least confident. By default 20.")
    ] = None,
    listed: Annotated[
        Path | None, Option("--list", metavar="FILE", help="These photos, as ticked in the report.")
    ] = None,
    format: Annotated[ReviewFormat | None, Option(help="The tool. By default labelme.")] = None,
    import_zip: Annotated[
        Path | None, Option("--import", metavar="ZIP", help="Take in what CVAT exported.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Mend masks in the browser, or with -o hand them out to LabelMe or CVAT."""
    with running() as progress:
        summary = csda.review(
            results,
            out,
            port=port,
            browser=not no_browser,
            ready=_announce,
            worst=worst,
            listed=listed,
            format=format,
            import_zip=import_zip,
            progress=progress,
        )
    if summary.format is None:
        print_message(
            f"Stopped. {summary.corrected} of the {summary.photos} photos have a correction."
        )
    elif import_zip:
        print_message(
            f"The zip corrects or accepts {summary.imported} of the {summary.photos} photos."
        )
    else:
        added = counted(summary.added, "photo")
        print_message(f"Added {added} to {out}, which holds {summary.photos}.")
        if summary.copies:
            print_message(f"Passed over {counted(summary.copies, 'near copy', 'near copies')}.")
        print_message(_NEXT_STEPS[summary.format].format(out))
    finish(summary, as_json, summary.failed)


def _announce(address: str) -> None:
    print(address, flush=True)
    print_message(
        "The review app is at that address. Changes are saved as you go. Ctrl-C stops it."
    )
