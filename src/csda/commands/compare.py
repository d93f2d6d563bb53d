"""`csda compare`."""

import csv
import json
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from csda.batch.names import REPORT, RESULTS, output_stems
from csda.choices import MaskEncoding, Unlabelled
from csda.commands.arguments import PathLike
from csda.commands.evaluate import evaluate
from csda.commands.train import train
from csda.corrections.data import load_data
from csda.datasets.example import Example
from csda.datasets.options import DataOptions
from csda.datasets.splits import assign_splits
from csda.errors import CollapseError, DataError, TrainingError, name_some, require_extra
from csda.evaluation.scores import SCORES
from csda.evaluation.separability import ClassSums, label_at
from csda.evaluation.study import Run, Study, plan_runs, read_study
from csda.evaluation.study_scores import RunScores, load_scores
from csda.evaluation.study_statistics import Row, group_rows, main_rows
from csda.files import claim_folder, fingerprint, write_atomic, write_csv
from csda.inference.result import Result
from csda.inference.segmenter import Segmenter
from csda.labels.masks import read_prediction
from csda.model.folder import CONFIG, HISTORY
from csda.model.methods import METHODS
from csda.photos.decode import Photo
from csda.progress import Progress, silent
from csda.reports.about import counted_in
from csda.reports.study_page import study_report
from csda.reports.study_pictures import StudyPictures
from csda.threads import map_in_threads

log = logging.getLogger(__name__)

_OWN_NAMES = ("scores", "models", "evaluations", RESULTS, REPORT)
_COLUMNS = (
    *("run", "method", "loss", "dims", "seed", "status", "photos"),
    *(*SCORES, "milliseconds", "error"),
)
_MOST_MEASURED, _MOST_SHOWN = 32, 6


@dataclass(frozen=True)
class CompareSummary:
    """`iou` is by run. `collapsed` and `failed` give each such run's cause."""

    iou: dict[str, float]
    collapsed: dict[str, str]
    failed: dict[str, str]


def compare(
    data: PathLike,
    out: PathLike,
    *,
    study: PathLike | None = None,
    foreground: str | None = None,
    unlabelled: Unlabelled = "error",
    site_level: int = 1,
    mask_encoding: MaskEncoding = "auto",
    progress: Progress = silent,
) -> CompareSummary:
    """Train and score each run of a study file that has no saved scores yet, then report.

    Args:
        study: By default, the paper's study at full size.
    """
    plan, out = Study() if study is None else read_study(Path(study)), Path(out)
    runs = plan_runs(plan)
    options = DataOptions(foreground, unlabelled, site_level, mask_encoding)
    examples = assign_splits([load_data(Path(data), options, progress)], hold_out_test=True)
    bench = _Bench(data, options, progress, out, plan, examples)
    scores = load_scores(out / "scores", runs, bench.fingerprint)
    if any(run.settings and run.name not in scores for run in runs):
        require_extra("train", "csda compare", "torch", "lightning", "timm", "onnxscript")
    with claim_folder(out, "compare", _OWN_NAMES if scores else ()):
        for number, run in enumerate(runs, 1):
            # Masks are quick to score, and may have changed since.
            if run.name not in scores or (run.masks and run.masks.exists()):
                log.info("Run %d of %d: %s", number, len(runs), run.name)
                scores[run.name] = bench.attempt(run)
            write_csv(out / RESULTS, _COLUMNS, _table(runs, scores))
        pictures = bench.draw(group_rows(runs, scores))
        scored = sum(example.split == plan.split for example in examples)
        photos = f"{counted_in(scored, [Path(data).resolve()])}, its {plan.split} split"
        write_atomic(out / REPORT, study_report(plan, runs, scores, pictures, photos))
    collapsed, failed = (
        {name: run.error for name, run in scores.items() if run.status == status}
        for status in ("collapsed", "failed")
    )
    iou = {run.name: scores[run.name].mean["iou"] for run in runs if scores[run.name].mean}
    return CompareSummary(iou, collapsed, failed)


class _Bench:
    """The data and folders that all runs of a study share."""

    def __init__(
        self,
        data: PathLike,
        options: DataOptions,
        progress: Progress,
        out: Path,
        study: Study,
        examples: Sequence[Example],
    ) -> None:
        self.data, self.out, self.split = data, out, study.split
        self.reading: dict[str, Any] = asdict(options) | {"progress": progress}
        self.stems = output_stems([example.name for example in examples])
        self.scored = [example for example in examples if example.split == study.split]
        if not self.scored:
            raise DataError(
                f"{data} has no {study.split} split. Name one, or give three sites or more and "
                "no splits. To score on validation, put `split: val` in a study file."
            )
        contents = [study.split, *map_in_threads(_identify, examples)]
        self.fingerprint = fingerprint(json.dumps(contents).encode())

    def attempt(self, run: Run) -> RunScores:
        """A collapse is a finding, and is saved. A failure is not, so it is tried again."""
        identity: dict[str, Any] = {"data": self.fingerprint, "settings": run.settings}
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
        model = self.out / "models" / run.name if run.settings else None
        if model and run.settings:
            train(self.data, model, overwrite=True, **self.reading, **dict(run.settings))
        place = self.out / "evaluations" / run.name
        metrics = evaluate(
            self.data, place, model=model, masks=run.masks, split=self.split, **self.reading
        )
        if failed := [f"{name}: {cause}" for name, cause in metrics["failed"].items()]:
            raise DataError(f"Every run must be scored on the same photos. {name_some(failed)}")
        return {
            "photos": metrics["photos"],
            "trained_on": metrics["trained_on"],
            "mean": metrics["mean"],
            "pooled": metrics["pooled"],
            "sites": {name: site["mean"] for name, site in metrics["sites"].items()},
            **(self._measure(model) if model else {}),
        }

    def _measure(self, model: Path) -> dict[str, Any]:
        segmenter, sums, seconds = Segmenter(model, device="cpu", threads=1), ClassSums(), []
        for example in self._some(_MOST_MEASURED):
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
        milliseconds = 1000 * median(seconds)
        return {"milliseconds": milliseconds, "colorspace": sums.separability(), "history": history}

    def draw(self, rows: Sequence[Row]) -> StudyPictures:
        pictures = StudyPictures()
        for index, example in enumerate(
            self._some(_MOST_SHOWN) if any(row.scored for row in rows) else ()
        ):
            needed = main_rows(rows) if index else rows
            pictures.add(example, rows, dict(self._predict(example, needed)))
        return pictures

    def _predict(
        self, example: Example, rows: Sequence[Row]
    ) -> Iterator[tuple[str, Result | np.ndarray]]:
        photo = Photo(example.photo)
        for row in (row for row in rows if row.scored):
            run = next(run for run in row.runs if run.seed in row.scored)
            model = self.out / "models" / run.name
            if (model / CONFIG).exists():
                yield row.name, Segmenter(model, threads=1).segment(photo)
            elif run.masks and (mask := run.masks / f"{self.stems[example.name]}.png").exists():
                yield row.name, read_prediction(mask)

    def _some(self, most: int) -> Sequence[Example]:
        return self.scored[:: -(-len(self.scored) // most)]


def _identify(example: Example) -> tuple[str | None, ...]:
    contents = example.photo.read_bytes(), example.read_label().tobytes()
    return example.split, example.site, *map(fingerprint, contents)


def _table(runs: Sequence[Run], scores: Mapping[str, RunScores]) -> Iterator[dict[str, object]]:
    for run in runs:
        row: dict[str, object] = {"run": run.name, "dims": run.dims, "seed": run.seed}
        if run.settings:
            has_loss = METHODS[run.settings.method].discriminant_loss
            row |= {"method": run.settings.method, "loss": run.settings.loss if has_loss else None}
        saved = scores.get(run.name)
        yield row | (dict(saved) | saved.mean if saved else {"status": "waiting"})
