"""`csda train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from csda.choices import MaskEncoding, Unlabelled
from csda.commands.arguments import PathLike, Paths, as_paths
from csda.corrections.data import load_data
from csda.datasets.leaks import without_repeats
from csda.datasets.options import DataOptions
from csda.errors import OutputError, require_extra
from csda.model.folder import locate, read_config
from csda.model.settings import read_yaml, resolve_settings
from csda.progress import Progress, silent
from csda.reports.training import training_report
from csda.synthesis.renders import find_renders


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
    from csda.training.model_folder import Training  # It imports PyTorch.

    out, start_folder = Path(out), None if start is None else locate(start)
    parent = read_config(start_folder) if start_folder else None
    if start_folder and out.exists() and out.samefile(start_folder) and not overwrite:
        raise OutputError(f"--from and -o are both {out}. Give another -o, or add --overwrite.")
    chosen = (read_yaml(Path(config)) if config else {}) | chosen
    settings = resolve_settings(chosen, parent.settings if parent else None)
    render_files = find_renders(Path(renders)) if renders else []
    options = DataOptions(foreground, unlabelled, site_level, mask_encoding)
    datasets = without_repeats([load_data(path, options, progress) for path in as_paths(data)])
    training = Training(out, settings, start_folder, render_files, overwrite)
    trained_on, validated_on = training.carry_out(datasets, training_report, progress)
    result = read_config(out)
    return TrainSummary(
        out,
        len(trained_on),
        len(validated_on),
        result.best_epoch,
        result.validation_iou,
        result.adaptation.model_dump() if result.adaptation else None,
    )
