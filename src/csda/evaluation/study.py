"""A study file, and the runs that its grid stands for."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from csda.choices import Loss, MethodName
from csda.errors import SettingsError, name_some
from csda.model.methods import METHODS
from csda.model.settings import Settings, describe, read_yaml, resolve_settings

Name = Annotated[str, Field(pattern=r"^[a-z0-9]+([.-][a-z0-9]+)*$", max_length=60)]
"""It becomes part of a file name."""


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Margins(_Strict):
    """Differences in a score. They are set before the runs, so that no result can bend them."""

    beats: Annotated[float, Field(gt=0)] = 0.01
    stable: Annotated[float, Field(gt=0)] = 0.02


class GridEntry(_Strict):
    """A run for each loss, d and seed. Without `losses` or `dims`, the settings choose."""

    method: MethodName
    name: Name | None = None
    losses: tuple[Loss, ...] = ()
    dims: tuple[int, ...] = ()
    seeds: Annotated[tuple[int, ...], Field(min_length=1)] = (0, 1, 2)
    settings: dict[str, Any] = {}


_LOSSES: tuple[Loss, ...] = ("delta", "log", "product")
PAPER_GRID = (
    GridEntry(method="csda", losses=_LOSSES, dims=(4,)),
    *(GridEntry(method=method) for method in METHODS if method != "csda"),
    GridEntry(method="csda", losses=_LOSSES, dims=(1, 2, 3, 5, 6), seeds=(0,)),
)


class Study(_Strict):
    """The values here are the paper's study, at full size. docs/study.md explains them."""

    title: str = "The paper's study"
    split: Literal["val", "test"] = "test"
    margins: Margins = Margins()
    settings: dict[str, Any] = {"preset": "paper"}
    grid: Annotated[tuple[GridEntry, ...], Field(min_length=1)] = PAPER_GRID
    masks: dict[Name, Path] = {}


@dataclass(frozen=True)
class Run:
    """One model to train and score, or another tool's masks to score.

    Attributes:
        series: The name and loss, such as `csda-delta`. Its runs differ only in d and seed.
        dims: Only for a method where d is free.
    """

    series: str
    dims: int | None = None
    settings: Settings | None = None
    masks: Path | None = None

    @property
    def seed(self) -> int | None:
        return self.settings.seed if self.settings else None

    @property
    def row(self) -> str:
        """Shared by runs that differ only in seed."""
        return self.series + (f"-d{self.dims}" if self.dims else "")

    @property
    def name(self) -> str:
        return self.row + (f"-seed{self.seed}" if self.settings else "")


def read_study(path: Path) -> Study:
    """Folders of masks are relative to the file."""
    try:
        study = Study.model_validate(read_yaml(path))
    except ValidationError as error:
        raise SettingsError(f"{path} is no study file:\n{describe(error)}") from None
    masks = {name: path.parent / folder for name, folder in study.masks.items()}
    return study.model_copy(update={"masks": masks})


def plan_runs(study: Study) -> list[Run]:
    """Every run in the grid's order. A wrong setting stops the study here, not hours later."""
    runs = [run for entry in study.grid for run in _expand(entry, study.settings)]
    runs += [Run(name, masks=folder) for name, folder in study.masks.items()]
    if twice := [name for name, count in Counter(run.name for run in runs).items() if count > 1]:
        raise SettingsError(
            f"The study lists {name_some(twice)} more than once. Give each variant its own name."
        )
    recipes: dict[str, object] = {}
    for run in runs:
        recipe = run.settings and run.settings.model_dump(exclude={"dims", "seed"})
        if recipes.setdefault(run.series, recipe) != recipe:
            raise SettingsError(
                f"The runs of {run.series} differ in more than dims and seed, so they cannot be "
                "averaged. Give each variant its own name."
            )
    return runs


def _expand(entry: GridEntry, shared: Mapping[str, Any]) -> list[Run]:
    method, runs = METHODS[entry.method], []
    for dims, loss, seed in product(entry.dims or [None], entry.losses or [None], entry.seeds):
        # A d for the whole study is not meant for the methods that have one channel.
        chosen = {**shared, **({} if method.segmentation_net else {"dims": 1}), **entry.settings}
        cell = {"method": entry.method, "loss": loss, "dims": dims, "seed": seed}
        settings = resolve_settings(chosen | {k: v for k, v in cell.items() if v is not None})
        series = entry.name or entry.method
        series += f"-{settings.loss}" if method.discriminant_loss else ""
        has_both_nets = method.segmentation_net and method.colorspace_net
        runs.append(Run(series, settings.dims if has_both_nets else None, settings))
    return runs
