"""The plots of a study."""

from collections.abc import Sequence
from itertools import cycle
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from csda.evaluation.study_statistics import StudyRow, group_series, main_rows

_CURVES = {
    "train_loss": "Training loss",
    "learning_rate": "Learning rate",
    "separation": "Separation B",
    "spread": "Spread W",
}


def plot_dims(rows: Sequence[StudyRow], titles: dict[str, str]) -> Figure:
    """Each score against d, with a dot for each seed. Rows of one d are level lines.

    A level line with under half the best IoU is left out, since it would flatten the rest.
    """
    best = max(fmean(row.values("iou")) for row in rows if row.scored)
    figure, panels = _panels(len(titles), columns=3)
    for axes, (score, title) in zip(panels, titles.items(), strict=False):
        for index, (name, group) in enumerate(group_series(rows).items()):
            means = [fmean(row.values(score) or [np.nan]) for row in group]
            if len(group) == 1 and group[0].scored and fmean(group[0].values("iou")) >= best / 2:
                axes.axhline(means[0], color=f"C{index}", linestyle="--", label=group[0].name)
            elif len(group) > 1 and any(row.scored for row in group):
                dims = np.array([row.runs[0].dims for row in group])
                axes.plot(dims, means, color=f"C{index}", marker="o", label=name)
                for d, row in zip(dims, group, strict=True):
                    axes.plot([d] * len(row.scored), row.values(score), ".", color=f"C{index}")
        axes.set(title=title, xlabel="d")
    return _with_legend(figure, panels[0])


def plot_validation(rows: Sequence[StudyRow]) -> Figure:
    """A panel for each series' main row, a line for each seed, and a dot on its kept epoch."""
    shown = [(index, row) for index, row in enumerate(main_rows(rows)) if row.has_curves]
    figure, panels = _panels(len(shown), columns=3)
    for axes, (index, row) in zip(panels, shown, strict=True):
        for run, style in zip(row.scored.values(), cycle(("-", "--", ":"))):
            epochs, values = np.array([run.history["epoch"], run.history["val_iou"]], float)
            kept = (epochs == run.best_epoch).tolist()
            axes.plot(epochs, values, style, color=f"C{index}", marker="o", markevery=kept)
        axes.set(title=row.name, xlabel="Epoch", ylabel="Validation IoU", ylim=(0, 1))
        axes.grid(axis="y", color="gainsboro")
    return figure


def plot_curves(rows: Sequence[StudyRow]) -> Figure:
    """A line for each seed of each series' main row."""
    figure, panels = _panels(len(_CURVES), columns=2)
    for axes, (column, title) in zip(panels, _CURVES.items(), strict=True):
        for index, row in enumerate(main_rows(rows)):
            for run in row.scored.values():
                if values := run.history.get(column):
                    points = np.array([run.history["epoch"], values], float)
                    axes.plot(*points, color=f"C{index}", linewidth=1, label=row.name)
        axes.set(title=title, xlabel="Epoch")
    return _with_legend(figure, panels[0])


def plot_sites(rows: Sequence[StudyRow]) -> Figure:
    """Mean IoU at each site, with a dot for each seed."""
    figure = Figure((12, 3.6), layout="constrained")
    axes, shown = figure.subplots(), main_rows(rows)
    sites = sorted({site for row in shown for site in row.sites})
    for index, row in enumerate(shown):
        places = np.arange(len(sites)) + 0.7 * ((index + 0.5) / len(shown) - 0.5)
        if row.scored:
            values = [row.values("iou", site) for site in sites]
            axes.plot(places, values, "o", color=f"C{index}", alpha=0.8, label=row.name)
    axes.set_xticks(range(len(sites)), sites, parse_math=False)
    axes.set(ylabel="Mean IoU", xlim=(-0.5, len(sites) - 0.5))
    axes.vlines(np.arange(1, len(sites)) - 0.5, *axes.get_ylim(), color="lightgrey")
    return _with_legend(figure, axes)


def _panels(count: int, columns: int) -> tuple[Figure, list[Axes]]:
    lines = -(-count // columns)
    figure = Figure((12, 3.1 * lines), layout="constrained")
    panels = [figure.add_subplot(lines, columns, index + 1) for index in range(count)]
    for axes in panels:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure, panels


def _with_legend(figure: Figure, axes: Axes) -> Figure:
    """Each label once, though a row has a line for each seed."""
    handles, labels = axes.get_legend_handles_labels()
    lines = dict(zip(labels, handles, strict=True))
    figure.legend(lines.values(), lines.keys(), loc="outside right upper", frameon=False)
    return figure
