"""All that an output folder knows of one photo."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from csda.batch.columns import Columns
from csda.batch.names import copy_name, mask_name
from csda.batch.preview import Preview
from csda.batch.stamps import Stamp
from csda.choices import TILE_SIZE, Edges, SaveKind
from csda.files import fingerprint
from csda.photos.capture import Capture


class Recipe(NamedTuple):
    """What a photo's outputs depend on, besides the photo and its correction.

    The record stores it as a list, so a new field goes last and has a default.

    Attributes:
        model: A fingerprint of the model's files.
        version: Of csda.
        cut_all: Whether the cutout and tiles of a photo that needs review lose the background too.
        quality: Whether the photo's quality is judged.
    """

    model: str = ""
    version: str = ""
    edges: Edges = "fast"
    save: tuple[SaveKind, ...] = ()
    margin: int | None = None
    cut_all: bool = False
    quality: bool = False
    tile_size: int = TILE_SIZE
    tile_overlap: int = 0


@dataclass(frozen=True)
class Row:
    """One photo and its result. The record stores it as JSON, so a new field needs a default.

    Attributes:
        photo: Its name, which is its path below PHOTOS when it first came.
        source: Its path from the output folder, where it was last seen.
        stem: The name of its outputs. It never changes.
        stamp: Of the photo's file. The result belongs to that content, not to the name.
        model: The model's name, as `results.csv` gives it.
        error: Why it has no mask.
        blade_fraction: Of the correction where it has one, and otherwise of the model's mask.
        confidence, is_doubtful: Of the model's mask, also under a correction.
        correction: The fingerprint of the correction that is its mask.
        imported: That of the last correction from `--corrections`, which is taken only once.
        is_edited: Whether the file in `masks/` is a person's own, which stays as it is.
        is_complete: False if some output could not be made without the photo or the model.
        columns: Further columns of `results.csv`.
        files: Its outputs, by their path in the folder.
    """

    photo: str
    source: str
    stem: str
    recipe: Recipe = field(default_factory=Recipe)
    stamp: Stamp | None = None
    capture: Capture = field(default_factory=Capture)
    model: str = ""
    error: str | None = None
    width: int = 0
    height: int = 0
    blade_fraction: float = 0
    confidence: float | None = None
    is_doubtful: bool = False
    correction: str | None = None
    imported: str | None = None
    is_edited: bool = False
    is_complete: bool = True
    preview: Preview | None = None
    columns: Columns = field(default_factory=dict)
    files: dict[str, Stamp] = field(default_factory=dict)

    @property
    def has_mask(self) -> bool:
        return self.width > 0

    @property
    def status(self) -> Literal["ok", "corrected", "failed"]:
        if not self.has_mask:
            return "failed"
        return "corrected" if self.correction else "ok"

    @property
    def needs_review(self) -> bool:
        return self.is_doubtful and not self.correction

    @property
    def faults(self) -> list[str] | None:
        """Why it should be flown again. None where its quality was not judged."""
        verdict = self.columns.get("quality")
        if verdict is None:
            return None
        return [] if verdict == "ok" else str(verdict).split()

    @property
    def fingerprint(self) -> str:
        """Of the photo's file. Empty if that has never been read."""
        return self.stamp.fingerprint if self.stamp else ""

    @property
    def key(self) -> str:
        """Stands for this name with this content, in an address or a file's name."""
        return fingerprint(f"{self.photo}\0{self.fingerprint}".encode(errors="surrogatepass"))

    @property
    def mask(self) -> str:
        return mask_name(self.stem)

    @property
    def copy(self) -> str:
        return copy_name(self.stem, self.photo)

    @property
    def lacks_copy(self) -> bool:
        """Whether it was corrected when its photo was gone."""
        return bool(self.correction) and self.copy not in self.files
