"""What a run of a study leaves behind: small text, without photos or paths, fit to commit."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from csda.errors import OutputError
from csda.evaluation.separability import Separability
from csda.evaluation.study import Run
from csda.files import write_atomic
from csda.model.settings import Settings, changed_settings, describe

Scores = dict[str, float]


class DataScores(BaseModel):
    """A run's scores on one DATA.

    Attributes:
        data: A fingerprint of the photos, labels, sites and splits, and of the split scored.
        trained_on: Scored photos that the model was trained on, themselves or as near copies.
        sites: `mean`, by site.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    data: str
    photos: int = 0
    trained_on: int = 0
    mean: Scores = {}
    pooled: Scores = {}
    sites: dict[str, Scores] = {}


class RunScores(DataScores):
    """One file in `scores/`. Only a run that is `ok` has figures.

    Attributes:
        also: Its scores on each DATA of `--also`, by name.
        milliseconds: For a photo at the network's size, on one CPU thread.
        colorspace: Figures of Y from `separability`, for a method that has one.
        best_epoch: The one whose weights were kept.
        history: The columns of `history.csv`.
    """

    status: Literal["ok", "collapsed", "failed"]
    error: str = ""
    settings: Settings | None
    also: dict[str, DataScores] = {}
    milliseconds: float | None = None
    colorspace: Separability | None = None
    best_epoch: int | None = None
    history: dict[str, list[float | None]] = {}

    def save(self, folder: Path, run: Run) -> None:
        write_atomic(folder / f"{run.name}.json", self.model_dump_json(indent=1) + "\n")


def load_scores(folder: Path, runs: Sequence[Run], data: str) -> dict[str, RunScores]:
    """The saved scores of these runs by name, once it is sure that they belong to this study."""
    saved = {}
    for run in runs:
        path = folder / f"{run.name}.json"
        if not path.exists():
            continue
        way_out = "Give another -o, or delete that file to run it again."
        try:
            scores = saved[run.name] = RunScores.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise OutputError(f"{path} is damaged:\n{describe(error)}\n{way_out}") from None
        differences = changed_settings(scores.settings, run.settings)
        if scores.data != data:
            differences.append("the data (photos, labels, sites or splits)")
        if differences:
            raise OutputError(
                f"{path} is of a run that differs in {', '.join(differences)}. {way_out}"
            )
    return saved
