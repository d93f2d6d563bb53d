"""Train into a model folder, or continue a run there that was stopped."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from csda.datasets.example import Dataset
from csda.datasets.leaks import without_leaks
from csda.datasets.splits import assign_splits
from csda.errors import OutputError
from csda.files import claim_folder, csv_bytes, fingerprint, remove_folder, write_atomic, write_json
from csda.model import folder
from csda.model.folder import ModelConfig, SeenPhoto, read_config, read_model_file
from csda.model.methods import METHODS
from csda.model.settings import Settings, changed_settings
from csda.progress import Progress
from csda.training.run import Trained, run_training
from csda.training.store import StoredPhoto, store_photos

log = logging.getLogger(__name__)

Splits = tuple[list[StoredPhoto], list[StoredPhoto]]
"""The photos to train on, and those to validate on."""
Report = Callable[[ModelConfig, list[dict[str, float]], list[np.ndarray]], str]
"""The page of a model, from its config, its history and its colorspace by epoch."""

_CHECKPOINT = "checkpoint.pt"
_HISTORY_COLUMNS = (
    *("epoch", "minutes", "learning_rate", "train_loss"),
    *("val_loss", "val_iou", "separation", "spread"),
)


@dataclass(frozen=True)
class Training:
    """What to train, and where to.

    Attributes:
        start: The model folder whose weights it starts from.
        overwrite: Whether it may replace a model, or a stopped run, that differs from it.
    """

    out: Path
    settings: Settings
    start: Path | None
    renders: Sequence[Path]
    overwrite: bool

    def carry_out(self, datasets: Sequence[Dataset], report: Report, progress: Progress) -> Splits:
        is_model = (self.out / folder.CONFIG).exists()
        if is_model:
            read_config(self.out)  # Refuses another tool's config.json before anything is written.
        with claim_folder(self.out, "train", folder.MODEL_FILES if is_model else ()) as state:
            run = state / "run"
            try:
                splits = self._read_splits(datasets, state / "photos", progress)
                self._train(splits, run, report, progress)
            finally:
                remove_folder(state / "photos")
                # With nothing to continue from, the run must not stand in the way of another.
                if not all((run / name).exists() for name in (folder.CONFIG, _CHECKPOINT)):
                    remove_folder(run)
        return splits

    def _read_splits(self, datasets: Sequence[Dataset], place: Path, progress: Progress) -> Splits:
        everything = [example for dataset in datasets for example in dataset.examples]
        stored = store_photos(everything, place, self.settings, progress)
        signatures = {path: photo.seen.signature for path, photo in stored.items()}
        examples = assign_splits(datasets, adapting=self.start is not None, signatures=signatures)
        examples = without_leaks(examples, signatures)
        train, val = (
            [stored[example.photo] for example in examples if example.split == split]
            for split in ("train", "val")
        )
        return train, val

    def _describe(self, splits: Splits) -> ModelConfig:
        contents = [[(photo.seen.fingerprint, photo.label) for photo in split] for split in splits]
        if self.renders:
            contents.append([(path.name, fingerprint(path.read_bytes())) for path in self.renders])
        settings, start = self.settings, self.start
        parent = read_config(start) if start else None
        return ModelConfig(
            settings=settings,
            postprocessing=(*settings.postprocessing, *METHODS[settings.method].postprocessing),
            data=fingerprint(json.dumps(contents).encode()),
            started_from=fingerprint(read_model_file(start, folder.WEIGHTS)) if start else None,
            trained_on=_joined(parent.trained_on if parent else (), splits[0]),
            validated_on=_joined(parent.validated_on if parent else (), splits[1]),
        )

    def _train(self, splits: Splits, run: Path, report: Report, progress: Progress) -> None:
        """`run` holds an unfinished run's config and checkpoint."""
        config = self._describe(splits)
        finished, stopped = _differences(self.out, config), _differences(run, config)
        if finished == [] and stopped != []:
            log.info("%s is already trained on this data with these settings.", self.out)
            return
        if (differences := finished or stopped) and not self.overwrite:
            raise OutputError(
                f"{self.out} holds a training that differs in {', '.join(differences)}. "
                "Give another -o, or add --overwrite."
            )
        if stopped != []:
            remove_folder(run)
            write_json(run / folder.CONFIG, config.model_dump())
        trained = run_training(
            self.settings,
            *splits,
            start=self.start,
            renders=self.renders,
            checkpoint_path=run / _CHECKPOINT,
            progress=progress,
        )
        _write_model(self.out, run / "model", config, trained, report)
        (run / folder.CONFIG).unlink()


def _joined(earlier: Sequence[SeenPhoto], new: Sequence[StoredPhoto]) -> tuple[SeenPhoto, ...]:
    return tuple(dict.fromkeys([*earlier, *(photo.seen for photo in new)]))


def _differences(place: Path, config: ModelConfig) -> list[str] | None:
    """How the training in `place` differs from this one: an empty list if it is this very one."""
    if not (place / folder.CONFIG).exists():
        return None
    old = read_config(place)
    differences = changed_settings(old.settings, config.settings)
    if old.data != config.data:
        differences.append("the data (photos, labels or splits)")
    if old.started_from != config.started_from:
        differences.append("the model given to --from")
    return differences


def _write_model(
    out: Path, staging: Path, config: ModelConfig, trained: Trained, report: Report
) -> None:
    """Every file is complete before the first one replaces an older model's."""
    results = ("threshold", "best_epoch", "validation_iou", "adaptation")
    config = config.model_copy(update={name: getattr(trained, name) for name in results})
    write_atomic(staging / folder.WEIGHTS, trained.weights)
    write_atomic(staging / folder.ONNX, trained.onnx)
    write_atomic(staging / folder.HISTORY, csv_bytes(_HISTORY_COLUMNS, trained.history))
    write_atomic(staging / folder.REPORT, report(config, trained.history, trained.colorspaces))
    write_json(staging / folder.CONFIG, config.model_dump())
    for name in folder.MODEL_FILES:
        (staging / name).replace(out / name)
