"""The app's page and its script."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from csda.app.results import shown_in_app
from csda.batch.row import Row
from csda.errors import counted
from csda.reports.pages import render
from csda.reports.photos import folders_of, listing, to_fly_again

_SCRIPTS = (
    *("dom", "photos", "tiles"),  # The reports' own.
    *("server", "camera", "mask", "stage", "trouble", "sheet", "queue", "editor"),
    *("pointer", "keys", "relocate", "start"),
)


def page(out: Path, rows: Sequence[Row], waiting: int) -> str:
    """`out` is the folder as the user named it, and `waiting` counts changes yet to be saved."""
    photos = list(map(shown_in_app, rows))
    return render(
        "app.html",
        "csda.app",
        name=out.resolve().name,
        folders=folders_of(photos),
        listing=listing(photos),
        is_judged=any(photo.faults is not None for photo in photos),
        adapt=adapt_command(out, rows),
        waiting=waiting and counted(waiting, "earlier change waits", "earlier changes wait"),
    )


def script() -> str:
    return "\n".join(['"use strict";', *(render(f"{name}.js", "csda.app") for name in _SCRIPTS)])


def fly_again(rows: Sequence[Row]) -> str:
    """A part of the page. It follows the corrections, since quality is judged inside the mask."""
    return render("fly_again.html", "csda.app", found=to_fly_again(list(map(shown_in_app, rows))))


def adapt_command(out: Path, rows: Sequence[Row]) -> str:
    """To be typed where the app was started. The record knows a model only by its folder's name."""
    models = Counter(row.model.rpartition("@")[0] or "bundled" for row in rows)
    names = (f"adapted-{number}" if number > 1 else "adapted" for number in count(1))
    free = next(name for name in names if not Path(name).exists())
    words = ["csda", "train", str(out), "--from", models.most_common(1)[0][0], "-o", free]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
