"""Places in `earlier/`, where nothing is ever replaced."""

from itertools import count
from pathlib import Path

from csda.batch.names import EARLIER


class Earlier:
    """Gives places in one new numbered folder, which is made when it is first needed.

    Args:
        names: A list to which each name that gets a place is added.
    """

    def __init__(self, out: Path, names: list[str]) -> None:
        self._out, self._names, self._folder = out, names, ""

    def place_for(self, name: str) -> str:
        """The path from the output folder."""
        if not self._folder or (self._out / self._folder / name).exists():
            folders = (f"{EARLIER}/{number}" for number in count(1))
            self._folder = next(one for one in folders if not (self._out / one).exists())
            (self._out / self._folder).mkdir(parents=True)
        self._names.append(name)
        return f"{self._folder}/{name}"
