"""`csda evaluate`."""

from collections.abc import Sequence
from pathlib import Path

from csda.batch.names import REPORT, output_stems
from csda.choices import Device, Edges, MaskEncoding, SplitChoice, Unlabelled
from csda.commands.arguments import PathLike
from csda.corrections.data import load_data
from csda.datasets.example import Example
from csda.datasets.options import DataOptions
from csda.errors import SettingsError
from csda.evaluation.against import comparison_of, pair_up, unseen
from csda.evaluation.metrics import Metrics, ScoredPhoto, metrics_of
from csda.evaluation.scores import SCORES
from csda.evaluation.scoring import (
    MaskScorer,
    ModelScorer,
    Scorer,
    match_masks,
    score_photos,
    select_split,
)
from csda.files import claim_folder, write_atomic, write_csv, write_json
from csda.inference.segmenter import Segmenter
from csda.model.folder import model_name
from csda.progress import Progress, silent
from csda.reports.about import About, counted_in, short_name, today
from csda.reports.evaluation import draw_changes, draw_worst, evaluation_report

_COLUMNS = ("photo", "site", "split", *SCORES, "confidence", "trained_on")


def evaluate(
    data: PathLike,
    out: PathLike,
    *,
    model: PathLike | None = None,
    masks: PathLike | None = None,
    against: PathLike | None = None,
    split: SplitChoice | None = None,
    edges: Edges = "fast",
    device: Device = "auto",
    foreground: str | None = None,
    unlabelled: Unlabelled = "error",
    site_level: int = 1,
    mask_encoding: MaskEncoding = "auto",
    progress: Progress = silent,
) -> Metrics:
    """Score a model, or a folder of any tool's masks, and return what `metrics.json` holds.

    Args:
        against: A model folder, or "bundled", to compare with on the photos that both are new to.
        split: By default the test split where the data names one, and otherwise all.
    """
    if model is not None and masks is not None:
        raise SettingsError("Give --model or --masks, not both.")
    options = DataOptions(foreground, unlabelled, site_level, mask_encoding)
    dataset = load_data(Path(data), options, progress)
    examples, out = select_split(dataset, split), Path(out)

    def scorer_of(folder: PathLike | None) -> Scorer:
        return ModelScorer(Segmenter(folder, device=device, edges=edges, threads=1))

    if masks is None:
        scorer, name = scorer_of(model), model_name(model)
    else:
        stems = output_stems([example.name for example in dataset.examples])
        scorer = MaskScorer(match_masks(Path(masks), examples, stems))
        name = f"the masks in {short_name(masks)}"
    rival = None if against is None else scorer_of(against)
    given = [f"--split {_split_of(examples)}"]
    given += [f"--edges {edges}"] if masks is None or rival else []
    given += [f"--foreground {foreground}"] if foreground else []
    given += [f"--against {model_name(against)}"] if rival else []
    about = About(counted_in(len(examples), [Path(data).resolve()]), name, " ".join(given), today())

    with claim_folder(out, "evaluate"):
        photos, failed = score_photos(scorer, examples, progress)
        metrics, rows, changes = metrics_of(photos, failed), list(map(_row, photos)), []
        if rival:
            pairs = pair_up(photos, score_photos(rival, examples, progress)[0])
            metrics["comparison"] = comparison_of(pairs)
            changes = draw_changes(unseen(pairs), scorer, rival)
            rows = [_row(pair.model) | {"against_iou": pair.against.iou} for pair in pairs]
        write_csv(out / "photos.csv", (*_COLUMNS, "against_iou") if rival else _COLUMNS, rows)
        report = evaluation_report(about, metrics, draw_worst(photos, scorer), changes)
        write_atomic(out / REPORT, report)
        write_json(out / "metrics.json", metrics)
    return metrics


def _split_of(examples: Sequence[Example]) -> str:
    splits = {example.split or "all" for example in examples}
    return splits.pop() if len(splits) == 1 else "all"


def _row(photo: ScoredPhoto) -> dict[str, object]:
    example = photo.example
    return {
        "photo": example.name,
        "site": example.site,
        "split": example.split,
        **photo.counts.scores(),
        "confidence": photo.confidence,
        "trained_on": photo.trained_on,
    }
