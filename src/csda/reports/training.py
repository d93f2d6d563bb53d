"""The report of `train`, in one file. It travels with the model, so it shows no user's photo."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from csda.inference.colorspace_pictures import colorspace_picture, picture_labels
from csda.model.folder import ModelConfig
from csda.reports.about import About, today
from csda.reports.pages import render
from csda.reports.pictures import picture_uri
from csda.reports.plots import figure_uri
from csda.synthesis.scenes.scene import sample_scene

History = Sequence[Mapping[str, float]]

_PLOTS = {
    "Loss": {"train_loss": "training", "val_loss": "validation"},
    "Validation IoU": {"val_iou": "mean over photos"},
    "Class separation in Y": {"separation": "signed separation B", "spread": "spread W"},
}
_COLOURS = ("#0072b2", "#e69f00")
_EPOCHS_SHOWN = 8


def training_report(
    config: ModelConfig, history: History, colorspaces: Sequence[np.ndarray]
) -> str:
    """`colorspaces` holds 8-bit Y (d, h, w) of `sample_scene` after each epoch."""
    plots = {
        title: figure_uri(_plot(history, lines, config.best_epoch))
        for title, lines in _PLOTS.items()
        if any(column in row for row in history for column in lines)
    }
    shown = {*np.linspace(1, len(colorspaces), _EPOCHS_SHOWN).round(), config.best_epoch}
    pictures = {
        epoch: picture_uri(colorspace_picture(y / 255))
        for epoch, y in enumerate(colorspaces, 1)
        if epoch in shown
    }
    return render(
        "training.html",
        about=_about(config),
        labels=picture_labels(len(colorspaces[0])) if pictures else [],
        config=config,
        history=history,
        plots=plots,
        pictures=pictures,
        scene=picture_uri(sample_scene(config.settings.size)) if pictures else None,
    )


def _about(config: ModelConfig) -> About:
    settings, seen = config.settings, (len(config.trained_on), len(config.validated_on))
    adapted = f", from model {config.started_from[:8]}" if config.started_from else ""
    inherited = ", with those of the model that it started from" if adapted else ""
    return About(
        photos="{} to train on and {} to validate on".format(*seen) + inherited,
        model=f"{settings.method} on {settings.encoder or 'a plain U-Net'}{adapted}",
        settings=f"--preset {settings.preset} --seed {settings.seed}; all are listed below",
        date=today(),
    )


def _plot(history: History, lines: Mapping[str, str], kept: int) -> Figure:
    figure = Figure(figsize=(4.2, 2.9), layout="constrained")
    axes = figure.add_subplot(xlabel="epoch")
    epochs = [row["epoch"] for row in history]
    for (column, label), colour in zip(lines.items(), _COLOURS, strict=False):
        values = [row.get(column, np.nan) for row in history]
        axes.plot(epochs, values, ".-", color=colour, label=label)
    axes.axvline(kept, color="0.5", linestyle=":")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.92")
    axes.legend(frameon=False)
    return figure
