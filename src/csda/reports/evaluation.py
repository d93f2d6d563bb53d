"""The report of `evaluate`."""

from csda.evaluation.metrics import Metrics
from csda.reports.pages import render


def evaluation_report(metrics: Metrics) -> str:
    return render("evaluation.html", metrics=metrics)
