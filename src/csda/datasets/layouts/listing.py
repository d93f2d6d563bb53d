"""What a layout finds in a folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from csda.datasets.example import Split
from csda.errors import DataError
from csda.files import comparable
from csda.labels.classes import LabelClass
from csda.labels.drawing import Drawing
from csda.labels.mask_pixels import code_to_text


@dataclass(frozen=True)
class ListedPhoto:
    """A photo and where its label is. No image has been opened yet.

    Attributes:
        label_file: The mask image, or the file that holds `drawing`. None without a label.
        name: The photo's name, where that is not its path below the photo root.
        tool: The format of `drawing`, such as LabelMe.
        declared: The classes that come with `drawing`, used or not.
        blade: The classes of `drawing` that are blade, where the data's own choice does not hold.
    """

    photo: Path
    label_file: Path | None
    drawing: Drawing | None = None
    split: Split | None = None
    site: str = ""
    name: str = ""
    tool: str = ""
    declared: frozenset[LabelClass] = frozenset()
    blade: frozenset[LabelClass] | None = None


@dataclass
class Listing:
    """A layout's photos and faults.

    Attributes:
        mask_names: Class names by mask code.
        left_out: A sentence for each group of labels that is there but is not read.
        outputs: Folders inside the data that csda wrote, which are not searched.
    """

    layout: str
    photos: list[ListedPhoto] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    mask_names: dict[int, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        """Note an error and go on, so that the user hears of all of them at once."""
        try:
            yield
        except DataError as error:
            self.problems.append(str(error))

    def add_mask_names(self, names: Mapping[int, str]) -> None:
        for code, name in names.items():
            first = self.mask_names.setdefault(code, name)
            if fold(first) != fold(name):
                self.problems.append(
                    f"One list of classes calls {code_to_text(code)} {first}, and another calls it "
                    f"{name}. Give each of their folders as a DATA of its own."
                )


def fold(name: str) -> str:
    """A path as Windows and macOS compare it, where many label files are written."""
    return comparable(name.replace("\\", "/"))
