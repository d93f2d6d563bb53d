"""Messages and progress on stderr, the summary, and the exit status."""

import dataclasses
import json
import logging
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import typer

from csda.errors import CsdaError
from csda.progress import Progress

_MOST_LISTED = 20
_SECONDS_A_LINE = 30


def print_message(message: str) -> None:
    # Looked up each time, since a progress bar swaps stderr to print above itself.
    print(message, file=sys.stderr, flush=True)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_message(
            ("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()
        )


@contextmanager
def running() -> Iterator[Progress]:
    """Show a command's messages and progress, and turn a user's mistake into exit status 2."""
    logger, handler = logging.getLogger("csda"), _Messages()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings(), _progress_bars() as progress:
            # Pillow's remarks on odd metadata name its own source file, and not the photo.
            warnings.filterwarnings("ignore", module=r"(csda_)?PIL\.")
            yield progress
    except (CsdaError, OSError) as error:
        print_message(f"Error: {error}")
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        print_message("Stopped. The same command continues from here.")
        raise typer.Exit(130) from None
    finally:
        logger.removeHandler(handler)


def _progress_lines() -> Progress:
    """For a log file, where a bar cannot be redrawn. Quick work prints nothing."""
    last = time.monotonic()

    def show(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_A_LINE:
            last = time.monotonic()
            print_message(f"{stage}: {done} of {total}")

    return show


@contextmanager
def _progress_bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import console, progress

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    bars = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
    tasks: dict[str, progress.TaskID] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total)
        bars.update(tasks[stage], completed=done, total=total, visible=done < total)

    with bars:
        yield show


def finish(summary: Any, as_json: bool, failed: Mapping[str, str] | None = None) -> None:
    """Name what failed, print the summary if it was asked for, and set the exit status."""
    failures = list((failed or {}).items())
    for name, cause in failures[:_MOST_LISTED]:
        print_message(f"Failed: {name}: {cause}")
    if len(failures) > _MOST_LISTED:
        print_message(f"Failed: {len(failures) - _MOST_LISTED} more, which the report lists.")
    if as_json:
        values = summary if isinstance(summary, dict) else dataclasses.asdict(summary)
        print(json.dumps(values, indent=2, default=str))
    if failures:
        raise typer.Exit(1)
