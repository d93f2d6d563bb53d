"""Parses and prints. Nothing slow is imported until a command runs."""

import os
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


def main() -> None:
    # The commands run a photo a core, so OpenCV's own threads would only get in the way.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    app(prog_name="csda")
