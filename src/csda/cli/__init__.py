"""Parses and prints. Nothing slow is imported until a command runs."""

import os
import sys
from glob import glob
from itertools import pairwise
from typing import Annotated

import typer

from csda.cli import check, colorspace, compare, demo, evaluate, review, segment, train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    segment.segment,
    train.train,
    evaluate.evaluate,
    check.check,
    compare.compare,
    colorspace.colorspace,
    review.review,
    demo.demo,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("csda"))
        raise typer.Exit


@app.callback()
def _csda(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the wind-turbine blade in drone inspection photos."""


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Expand `~`, `*` and `?` in paths, which the shells of Windows leave to the program."""
    expanded = []
    for previous, argument in pairwise(["", *arguments]):
        if previous == "--exclude" or argument.startswith("-"):
            expanded.append(argument)
        else:
            path = os.path.expanduser(argument)  # noqa: PTH111 - pathlib would rewrite the text.
            # A bracket is part of a name there, as in `card [2]`.
            matches = glob(path.replace("[", "[[]"), recursive=True)  # noqa: PTH207
            expanded += sorted(matches) or [path]
    return expanded


def main() -> None:
    # The commands run a photo a core, so OpenCV's own threads would only get in the way.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # Its warnings about a damaged file say less than our own message.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    # Given no arguments, Typer would expand them itself on Windows, those of --exclude too.
    arguments = expand_wildcards(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
    app(arguments, prog_name="csda")
