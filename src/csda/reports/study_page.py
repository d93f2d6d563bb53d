"""The page of `csda compare`."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from csda.evaluation.study import Run, Study
from csda.evaluation.study_scores import RunScores
from csda.evaluation.study_statistics import (
    Difference,
    StudyRow,
    difference,
    group_rows,
    group_series,
    main_rows,
    spread_of,
    stability,
)
from csda.reports.about import About, today
from csda.reports.pages import render
from csda.reports.plots import figure_uri
from csda.reports.study_pictures import StudyPictures
from csda.reports.study_plots import plot_curves, plot_dims, plot_sites, plot_validation

_TITLES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "miou": "mIoU",
    "iou": "IoU",
}


def study_report(
    study: Study,
    runs: Sequence[Run],
    scores: Mapping[str, RunScores],
    pictures: StudyPictures,
    photos: str,
) -> str:
    """`photos` says which were scored."""
    # Values from a study file are still text, which Python quotes inside a list or a mapping.
    given = ", ".join(f"{name}: {value}" for name, value in study.settings.items()).replace("'", "")
    models = f"{len(runs)} runs of {', '.join(dict.fromkeys(run.series for run in runs))}"
    rows, margins = group_rows(runs, scores), study.margins
    scored = [row for row in main_rows(rows) if row.scored]
    elsewhere = {
        name: [other for row in scored if (other := row.on(name)).scored]
        for name in sorted({name for run in scores.values() for name in run.also})
    }
    over_dims = {
        name: [stability(group, score, margins.stable, by_site=False) for score in _TITLES]
        for name, group in group_series(rows).items()
        if len(group) > 1 and any(row.scored for row in group)
    }
    has_curves = any(row.has_curves for row in scored)
    return render(
        "study.html",
        about=About(photos, models, given or "the defaults", today()),
        study=study,
        scores=scores,
        titles=_TITLES,
        rows=[row for group in group_series(rows).values() for row in group],
        main=main_rows(rows),
        scored=scored,
        seeds=sorted({seed for row in scored for seed in row.scored if seed is not None}),
        pairs=_differences(scored, margins.beats),
        elsewhere={
            name: (others, _differences(others, margins.beats))
            for name, others in elsewhere.items()
        },
        over_dims=over_dims,
        over_sites=[stability([row], "iou", margins.stable, by_site=True) for row in scored],
        spread_of=spread_of,
        dims_plot=figure_uri(plot_dims(rows, _TITLES)) if over_dims else None,
        sites_plot=figure_uri(plot_sites(rows)) if scored else None,
        validation_plot=figure_uri(plot_validation(rows)) if has_curves else None,
        curves_plot=figure_uri(plot_curves(rows)) if has_curves else None,
        pictures=pictures,
    )


def _differences(
    rows: Sequence[StudyRow], margin: float
) -> dict[tuple[str, str], dict[str, Difference]]:
    """For each two rows, by score."""
    return {
        (first.name, second.name): {
            score: difference(first, second, score, margin) for score in _TITLES
        }
        for first, second in combinations(rows, 2)
    }
