"""The report of `segment`."""

from collections.abc import Mapping, Sequence

from csda.reports.pages import render


def segmentation_report(rows: Sequence[Mapping[str, object]]) -> str:
    return render("segmentation.html", rows=rows)
