from csda.evaluation.study import Run
from csda.evaluation.study_scores import RunScores
from csda.evaluation.study_statistics import StudyRow
from csda.model.settings import Settings
from csda.reports.study_plots import plot_dims, plot_validation


def row(series, iou, dims=None, curve=(), kept=None):
    """One seed. Without an IoU, it collapsed."""
    history = {"epoch": list(range(1, len(curve) + 1)), "val_iou": list(curve)} if curve else {}
    figures = {"mean": {"iou": iou or 0}, "history": history, "best_epoch": kept}
    scores = RunScores(status="ok", data="", settings=None, **figures)
    return StudyRow([Run(series, dims, Settings())], {} if iou is None else {0: scores})


def test_the_plot_against_d_names_no_collapsed_series_and_no_baseline_far_below():
    rows = [row("delta", 0.9, 1), row("delta", 0.8, 2), row("log", None, 1), row("log", None, 2)]
    rows += [row("focal", 0.5), row("lda", 0.4), row("dda", None)]
    figure = plot_dims(rows, {"iou": "IoU"})
    assert [text.get_text() for text in figure.legends[0].texts] == ["delta", "focal"]


def test_each_trained_method_has_its_own_curves_with_the_kept_epoch_marked():
    rows = [row("focal", 0.9, curve=(0.2, 0.7, 0.6), kept=3), row("lda", 0.4), row("log", None)]
    (axes,) = plot_validation(rows).axes
    (line,) = axes.lines
    assert axes.get_title() == "focal"
    assert line.get_xydata()[line.get_markevery()].tolist() == [[3, 0.6]]
