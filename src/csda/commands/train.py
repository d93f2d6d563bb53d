"""`csda train`."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from csda.choices import MaskEncoding, Unlabelled
from csda.commands.arguments import PathLike, Paths, as_paths
from csda.corrections.data import load_data
from csda.datasets.example import Dataset
from csda.datasets.leaks import without_leaks, without_repeats
from csda.datasets.options import DataOptions
from csda.datasets.splits import assign_splits
from csda.errors import OutputError, require_extra
from csda.files import claim_folder, csv_bytes, fingerprint, remove_folder, write_atomic, write_json
from csda.model import folder
from csda.model.folder import ModelConfig, SeenPhoto, locate, read_config, read_model_file
from csda.model.methods import METHODS
from csda.model.settings import Settings, read_yaml, resolve_settings
from csda.progress import Progress, silent
from csda.reports.training import training_report
from csda.synthesis.renders import find_renders

if TYPE_CHECKING:
    from csda.training.run import Trained
    from csda.training.store import StoredPhoto

    Splits = tuple[list[StoredPhoto], list[StoredPhoto]]

log = logging.getLogger(__name__)

_CHECKPOINT = "checkpoint.pt"
HISTORY_COLUMNS = (
    *("epoch", "minutes", "learning_rate", "train_loss"),
    *("val_loss", "val_iou", "separation", "spread"),
)


@dataclass(frozen=True)
class TrainSummary:
    """`adaptation` has the mean IoU before and after `start`, on `held_out` and on `generated`."""

    model: Path
    train_photos: int
    val_photos: int
    best_epoch: int
    validation_iou: float
    adaptation: dict[str, tuple[float, float]] | None


def train(
    data: Paths,
    out: PathLike,
    *,
    start: PathLike | None = None,
    config: PathLike | None = None,
    renders: PathLike | None = None,
    foreground: str | None = None,
    unlabelled: Unlabelled = "error",
    site_level: int = 1,
    mask_encoding: MaskEncoding = "auto",
    overwrite: bool = False,
    progress: Progress = silent,
    **chosen: Any,
) -> TrainSummary:
    """Train a model and write its folder. The same call continues a run that was stopped.

    Args:
        start: The command's `--from`: a model folder, or "bundled".
        config: A YAML file of settings.
        renders: A folder of turbines rendered in 3D, to take the place of some generated scenes.
        chosen: Any of `csda.model.settings.Settings`. They go before the config file's.
    """
    require_extra("train", "csda train", "torch", "lightning", "timm", "onnxscript")
    out, start_folder = Path(out), None if start is None else locate(start)
    parent = read_config(start_folder) if start_folder else None
    if start_folder and out.exists() and out.samefile(start_folder) and not overwrite:
        raise OutputError(f"--from and -o are both {out}. Give another -o, or add --overwrite.")
    chosen = (read_yaml(Path(config)) if config else {}) | chosen
    settings = resolve_settings(chosen, parent.settings if parent else None)
    render_files = find_renders(Path(renders)) if renders else []
    options = DataOptions(foreground, unlabelled, site_level, mask_encoding)
    datasets = without_repeats([load_data(path, options, progress) for path in as_paths(data)])
    is_model = (out / folder.CONFIG).exists()
    if is_model:
        read_config(out)  # Refuses another tool's config.json before anything is written.
    with claim_folder(out, "train", folder.MODEL_FILES if is_model else ()) as state:
        try:
            splits = _read_splits(datasets, state / "photos", settings, parent is None, progress)
            config_now = _describe_run(splits, render_files, settings, start_folder, parent)
            _train(
                splits,
                render_files,
                config_now,
                out,
                state / "run",
                start_folder,
                overwrite,
                progress,
            )
        finally:
            remove_folder(state / "photos")
            # With nothing to continue from, the run must not stand in the way of another.
            if not all((state / "run" / name).exists() for name in (folder.CONFIG, _CHECKPOINT)):
                remove_folder(state / "run")
    result = read_config(out)
    return TrainSummary(
        out,
        len(splits[0]),
        len(splits[1]),
        result.best_epoch,
        result.validation_iou,
        result.adaptation.model_dump() if result.adaptation else None,
    )


def _read_splits(
    datasets: Sequence[Dataset],
    place: Path,
    settings: Settings,
    with_test: bool,
    progress: Progress,
) -> "Splits":
    from csda.training.store import store_photos

    everything = [example for dataset in datasets for example in dataset.examples]
    stored = store_photos(everything, place, settings, progress)
    signatures = {path: photo.seen.signature for path, photo in stored.items()}
    examples = assign_splits(datasets, hold_out_test=with_test, signatures=signatures)
    examples = without_leaks(examples, signatures)
    train, val = (
        [stored[example.photo] for example in examples if example.split == split]
        for split in ("train", "val")
    )
    return train, val


def _describe_run(
    splits: "Splits",
    renders: Sequence[Path],
    settings: Settings,
    start: Path | None,
    parent: ModelConfig | None,
) -> ModelConfig:
    train, val = splits
    contents = [
        [(photo.seen.fingerprint, photo.label) for photo in split] for split in (train, val)
    ]
    if renders:
        contents.append([(path.name, fingerprint(path.read_bytes())) for path in renders])
    return ModelConfig(
        settings=settings,
        postprocessing=(*settings.postprocessing, *METHODS[settings.method].postprocessing),
        data=fingerprint(json.dumps(contents).encode()),
        started_from=fingerprint(read_model_file(start, folder.WEIGHTS)) if start else None,
        trained_on=_joined(parent.trained_on if parent else (), [photo.seen for photo in train]),
        validated_on=_joined(parent.validated_on if parent else (), [photo.seen for photo in val]),
    )


def _train(
    splits: "Splits",
    renders: Sequence[Path],
    config: ModelConfig,
    out: Path,
    run: Path,
    start: Path | None,
    overwrite: bool,
    progress: Progress,
) -> None:
    """`run` holds an unfinished run's config and checkpoint."""
    from csda.training.run import run_training

    if _is_same_run(out, config, overwrite) and not _is_same_run(run, config, overwrite=True):
        log.info("%s is already trained on this data with these settings.", out)
    else:
        if not _is_same_run(run, config, overwrite, shown_as=out):
            remove_folder(run)
            write_json(run / folder.CONFIG, config.model_dump())
        trained = run_training(
            config.settings,
            *splits,
            start=start,
            renders=renders,
            checkpoint_path=run / _CHECKPOINT,
            progress=progress,
        )
        _write_model(out, run / "model", config, trained)
        (run / folder.CONFIG).unlink()


def _joined(earlier: Sequence[SeenPhoto], new: Sequence[SeenPhoto]) -> tuple[SeenPhoto, ...]:
    return tuple(dict.fromkeys([*earlier, *new]))


def _is_same_run(
    place: Path, config: ModelConfig, overwrite: bool, shown_as: Path | None = None
) -> bool:
    """Whether `place` holds this very run. Another one is an error, unless it may go."""
    if not (place / folder.CONFIG).exists():
        return False
    old = read_config(place)
    differences = [
        f"{name} ({value} there, {getattr(config.settings, name)} now)"
        for name, value in old.settings
        if value != getattr(config.settings, name)
    ]
    if old.data != config.data:
        differences.append("the data (photos, labels or splits)")
    if old.started_from != config.started_from:
        differences.append("the model given to --from")
    if differences and not overwrite:
        raise OutputError(
            f"{shown_as or place} holds a training that differs in {', '.join(differences)}. "
            "Give another -o, or add --overwrite."
        )
    return not differences


def _write_model(out: Path, staging: Path, config: ModelConfig, trained: "Trained") -> None:
    """Every file is complete before the first one replaces an older model's."""
    results = ("threshold", "best_epoch", "validation_iou", "adaptation")
    config = config.model_copy(update={name: getattr(trained, name) for name in results})
    write_atomic(staging / folder.WEIGHTS, trained.weights)
    write_atomic(staging / folder.ONNX, trained.onnx)
    write_atomic(staging / folder.HISTORY, csv_bytes(HISTORY_COLUMNS, trained.history))
    write_atomic(
        staging / folder.REPORT, training_report(config, trained.history, trained.colorspaces)
    )
    write_json(staging / folder.CONFIG, config.model_dump())
    for name in folder.MODEL_FILES:
        (staging / name).replace(out / name)
