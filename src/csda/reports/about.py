"""What a report says that it is of. A report gets passed on, so it names no path and no user."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from csda.errors import name_some


class About(NamedTuple):
    photos: str
    model: str
    settings: str
    date: str


def today() -> str:
    return date.today().isoformat()


def short_name(path: str | os.PathLike[str]) -> str:
    """The last part of a path, unless that is the user's name or says nothing."""
    name = Path(path).name
    return "a folder" if name in ("", "..", Path.home().name) else name


def counted_in(count: int, places: Iterable[str | os.PathLike[str]]) -> str:
    """Such as "24 from card-1, card-2"."""
    names = sorted({short_name(place) for place in places})
    return f"{count} from {name_some(names)}" if names else str(count)
