"""Carry out the runs of a study: train each, score it and measure it."""

import csv
import json
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from csda.choices import SplitChoice
from csda.datasets.example import Example
from csda.errors import CollapseError, DataError, TrainingError, name_some
from csda.evaluation.metrics import Metrics
from csda.evaluation.separability import ClassSums, label_at
from csda.evaluation.study import Run
from csda.evaluation.study_scores import DataScores, RunScores
from csda.files import fingerprint
from csda.inference.segmenter import Segmenter
from csda.model.folder import HISTORY
from csda.model.settings import Settings
from csda.photos.decode import Photo
from csda.threads import map_in_threads

log = logging.getLogger(__name__)

_MOST_MEASURED = 32


@dataclass(frozen=True)
class StudyData:
    """One DATA. `scored` are the examples of `split`, and `fingerprint` is of all of them."""

    path: Path
    split: SplitChoice
    scored: Sequence[Example]
    fingerprint: str

    @classmethod
    def of(cls, path: Path, examples: Sequence[Example], split: SplitChoice) -> StudyData:
        scored = [example for example in examples if split in ("all", example.split)]
        if not scored:
            raise DataError(
                f"{path} has no {split} split. Name one, or give three sites or more and "
                "no splits. To score on validation, put `split: val` in a study file."
            )
        contents = [split, *map_in_threads(_identify, examples)]
        return cls(path, split, scored, fingerprint(json.dumps(contents).encode()))

    def some(self, most: int) -> Sequence[Example]:
        """At most that many of the scored examples, evenly spaced."""
        return self.scored[:: -(-len(self.scored) // most)]


@dataclass(frozen=True)
class StudyBench:
    """What all runs of a study share.

    Attributes:
        also: Further data that each model is scored on, by name.
        train: Trains on `data` with the settings, into the folder.
        evaluate: As `csda.evaluate`.
    """

    out: Path
    data: StudyData
    also: Mapping[str, StudyData]
    train: Callable[[Settings, Path], object]
    evaluate: Callable[..., Metrics]

    def model_folder(self, run: Run) -> Path:
        return self.out / "models" / run.name

    def is_due(self, run: Run, saved: RunScores | None) -> bool:
        if saved is None:
            return True
        if run.masks:  # They are quick to score, and may have changed since.
            return run.masks.exists()
        known = {(name, scores.data) for name, scores in saved.also.items()}
        wanted = {(name, data.fingerprint) for name, data in self.also.items()}
        return saved.status == "ok" and not wanted <= known

    def attempt(self, run: Run) -> RunScores:
        """A collapse is a finding, and is saved. A failure is not, so it is tried again."""
        identity: dict[str, Any] = {"data": self.data.fingerprint, "settings": run.settings}
        try:
            scores = RunScores(status="ok", **identity, **self._score(run))
        except Exception as error:  # Whatever ends one run, such as a full GPU, the next may work.
            log.warning("%s: %s", run.name, error)
            if not isinstance(error, TrainingError):
                # Other messages can hold paths, which a report must not.
                cause = f"{type(error).__name__}. Its message is in the command's output."
                return RunScores(status="failed", error=cause, **identity)
            if not isinstance(error, CollapseError):
                return RunScores(status="failed", error=str(error), **identity)
            scores = RunScores(status="collapsed", error=str(error), **identity)
        scores.save(self.out / "scores", run)
        return scores

    def _score(self, run: Run) -> dict[str, Any]:
        place = self.out / "evaluations" / run.name
        if run.settings is None:
            return self._scores_on(self.data, place, masks=run.masks)
        model = self.model_folder(run)
        self.train(run.settings, model)
        also = {}
        for name, data in self.also.items():
            scores = self._scores_on(data, place.with_name(f"{run.name}-on-{name}"), model=model)
            also[name] = DataScores(data=data.fingerprint, **scores)
        scores = self._scores_on(self.data, place, model=model)
        return {**scores, **self._measure(model), "also": also}

    def _scores_on(self, data: StudyData, place: Path, **scored: Path | None) -> dict[str, Any]:
        metrics = self.evaluate(data.path, place, split=data.split, **scored)
        if failed := [f"{name}: {cause}" for name, cause in metrics["failed"].items()]:
            raise DataError(f"Every run must be scored on the same photos. {name_some(failed)}")
        return {
            "photos": metrics["photos"],
            "trained_on": metrics["trained_on"],
            "mean": metrics["mean"],
            "pooled": metrics["pooled"],
            "sites": {name: site["mean"] for name, site in metrics["sites"].items()},
        }

    def _measure(self, model: Path) -> dict[str, Any]:
        segmenter, sums, seconds = Segmenter(model, device="cpu", threads=1), ClassSums(), []
        for example in self.data.some(_MOST_MEASURED):
            pixels = Photo(example.photo).resized((segmenter.config.settings.size,) * 2)
            start = time.perf_counter()
            y = segmenter.segment(pixels).small_colorspace
            seconds.append(time.perf_counter() - start)
            if y is not None:
                sums.add(y, label_at(example.read_label(), (y.shape[2], y.shape[1])))
        history: dict[str, list[float | None]] = {}
        for epoch in csv.DictReader((model / HISTORY).read_text().splitlines()):
            for column, value in epoch.items():
                history.setdefault(column, []).append(float(value) if value else None)
        return {
            "milliseconds": 1000 * median(seconds),
            "colorspace": sums.separability(),
            "best_epoch": segmenter.config.best_epoch,
            "history": history,
        }


def _identify(example: Example) -> tuple[str | None, ...]:
    contents = example.photo.read_bytes(), example.read_label().tobytes()
    return example.split, example.site, *map(fingerprint, contents)
