"""The page of `csda colorspace`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from csda.evaluation.separability import BINS, Separability
from csda.reports.about import About
from csda.reports.colorspace_rows import row_labels
from csda.reports.pages import render
from csda.reports.plots import figure_uri


class ShownPhoto(NamedTuple):
    """`row` and `channels` are the addresses of pictures."""

    name: str
    row: str
    channels: str


def colorspace_report(
    about: About,
    photos: int,
    shown: Sequence[ShownPhoto],
    spaces: Mapping[str, Separability],
    histograms: np.ndarray,
    failed: Mapping[str, str],
    *,
    labelled: bool,
    dims: int,
) -> str:
    """`histograms` are those of Y. They are drawn only if `spaces` has figures."""
    return render(
        "colorspace.html",
        about=about,
        photos=photos,
        shown=shown,
        spaces=spaces,
        histograms=figure_uri(_plot_histograms(histograms)) if spaces else None,
        failed=failed,
        labelled=labelled,
        row_labels=row_labels(dims, labelled=labelled),
        channel_labels=[f"Y{channel + 1}" for channel in range(dims)],
    )


def _plot_histograms(histograms: np.ndarray) -> Figure:
    dims = histograms.shape[1]
    figure = Figure((max(5, 3 * dims), 2.8), layout="constrained")
    panels = figure.subplots(1, dims, sharey=True, squeeze=False)[0]
    for channel, axes in enumerate(panels):
        for name, counts in zip(("background", "blade"), histograms[:, channel], strict=True):
            edges = np.linspace(0, 1, BINS + 1)
            axes.stairs(counts / counts.sum(), edges, fill=True, alpha=0.6, label=name)
        axes.set(title=f"Channel {channel + 1}", xlim=(0, 1), yscale="log")
    panels[0].set_ylabel("Share of the class")
    panels[0].legend()
    return figure
