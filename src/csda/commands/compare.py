"""`csda compare`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from csda.batch.names import REPORT, RESULTS, output_stems
from csda.choices import MaskEncoding, Unlabelled
from csda.commands.arguments import PathLike, Paths, as_paths
from csda.commands.evaluate import evaluate
from csda.commands.train import train
from csda.corrections.data import load_data
from csda.datasets.options import DataOptions
from csda.datasets.splits import assign_splits
from csda.errors import SettingsError, require_extra
from csda.evaluation.scores import SCORES
from csda.evaluation.study import Run, Study, plan_runs, read_study
from csda.evaluation.study_bench import StudyBench, StudyData
from csda.evaluation.study_scores import RunScores, load_scores
from csda.evaluation.study_statistics import group_rows
from csda.files import claim_folder, write_atomic, write_csv
from csda.model.methods import METHODS
from csda.model.settings import Settings
from csda.progress import Progress, silent
from csda.reports.about import counted_in, short_name
from csda.reports.study_page import study_report
from csda.reports.study_pictures import draw_study

log = logging.getLogger(__name__)

_OWN_NAMES = ("scores", "models", "evaluations", RESULTS, REPORT)
_COLUMNS = (
    *("run", "method", "loss", "dims", "seed", "status", "photos"),
    *(*SCORES, "milliseconds", "error"),
)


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
    also: Paths | None = None,
    foreground: str | None = None,
    unlabelled: Unlabelled = "error",
    site_level: int = 1,
    mask_encoding: MaskEncoding = "auto",
    progress: Progress = silent,
) -> CompareSummary:
    """Train and score each run of a study file that has no saved scores yet, then report.

    Args:
        study: By default, the paper's study at full size.
        also: Further DATA, on all of whose photos each model is scored too.
    """
    plan, out = Study() if study is None else read_study(Path(study)), Path(out)
    runs, options = plan_runs(plan), DataOptions(foreground, unlabelled, site_level, mask_encoding)
    examples = assign_splits([load_data(Path(data), options, progress)])
    reading: dict[str, Any] = asdict(options) | {"progress": progress}

    def train_run(settings: Settings, model: Path) -> None:
        train(data, model, overwrite=True, **reading, **dict(settings))

    main = StudyData.of(Path(data), examples, plan.split)
    others = _further_data(as_paths(also), options, progress) if also else {}
    bench = StudyBench(out, main, others, train_run, partial(evaluate, **reading))
    scores = load_scores(out / "scores", runs, main.fingerprint)
    due = [run for run in runs if bench.is_due(run, scores.get(run.name))]
    if any(run.settings for run in due):
        require_extra("train", "csda compare", "torch", "lightning", "timm", "onnxscript")
    with claim_folder(out, "compare", _OWN_NAMES if scores else ()):
        for number, run in enumerate(runs, 1):
            if run in due:
                log.info("Run %d of %d: %s", number, len(runs), run.name)
                scores[run.name] = bench.attempt(run)
            _write_table(out / RESULTS, runs, scores)
        stems = output_stems([example.name for example in examples])
        pictures = draw_study(bench, group_rows(runs, scores), stems)
        photos = f"{counted_in(len(main.scored), [main.path.resolve()])}, its {plan.split} split"
        write_atomic(out / REPORT, study_report(plan, runs, scores, pictures, photos))
    collapsed, failed = (
        {name: run.error for name, run in scores.items() if run.status == status}
        for status in ("collapsed", "failed")
    )
    iou = {run.name: scores[run.name].mean["iou"] for run in runs if scores[run.name].mean}
    return CompareSummary(iou, collapsed, failed)


def _further_data(
    also: Sequence[Path], options: DataOptions, progress: Progress
) -> dict[str, StudyData]:
    paths = {short_name(path.resolve()): path for path in also}
    if len(paths) < len(also):
        raise SettingsError("Each DATA of --also needs a name of its own, which labels its scores.")
    return {
        name: StudyData.of(path, load_data(path, options, progress).examples, "all")
        for name, path in paths.items()
    }


def _write_table(path: Path, runs: Sequence[Run], scores: Mapping[str, RunScores]) -> None:
    rows = []
    for run in runs:
        row: dict[str, object] = {"run": run.name, "dims": run.dims, "seed": run.seed}
        if run.settings:
            has_loss = METHODS[run.settings.method].discriminant_loss
            row |= {"method": run.settings.method, "loss": run.settings.loss if has_loss else None}
        if saved := scores.get(run.name):
            row |= dict(saved) | saved.mean
            row |= {f"iou_on_{name}": other.mean["iou"] for name, other in saved.also.items()}
        rows.append({"status": "waiting"} | row)
    others = sorted({f"iou_on_{name}" for saved in scores.values() for name in saved.also})
    write_csv(path, (*_COLUMNS, *others), rows)
