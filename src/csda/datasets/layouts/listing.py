"""What a layout finds in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from csda.datasets.example import Split
from csda.errors import DataError
from csda.files import comparable
from csda.labels.classes import LabelClass
from csda.labels.drawing import Drawing


@dataclass(frozen=True)
class Entry:
    """A photo and its label.

    Attributes:
        source: The mask image, or the file that holds `drawing`. None without a label.
        name: The photo's name, where that is not its path below the photo root.
        blade: The classes of `drawing` that are blade, where the data's own choice does not hold.
    """

    photo: Path
    source: Path | None
    drawing: Drawing | None = None
    split: Split | None = None
    site: str = ""
    name: str = ""
    blade: frozenset[LabelClass] | None = None


@dataclass
class Listing:
    """A layout's entries and faults.

    Attributes:
        mask_names: Class names by mask code.
        declared: The classes that the label files list, used or not.
    """

    layout: str
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    mask_names: dict[int, str] = field(default_factory=dict)
    declared: set[LabelClass] = field(default_factory=set)

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        """Note an error and go on, so that the user hears of all of them at once."""
        try:
            yield
        except DataError as error:
            self.problems.append(str(error))


def fold(name: str) -> str:
    """A path as Windows and macOS compare it, where many label files are written."""
    return comparable(name.replace("\\", "/"))
