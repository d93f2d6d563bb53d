"""Plots for pages. Importing matplotlib is slow, so `segment` never imports this module."""

import io

from matplotlib import rc_context
from matplotlib.figure import Figure

from csda.reports.pictures import data_uri


def figure_uri(figure: Figure) -> str:
    """An SVG that is the same whenever and wherever it is made."""
    content = io.BytesIO()
    with rc_context({"svg.hashsalt": "csda"}):
        figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return data_uri("image/svg+xml", content.getvalue())
