"""Draw the plots of results.md from the committed scores.

python docs/study_plots.py
"""

from pathlib import Path

from csda.evaluation.study import plan_runs, read_study
from csda.evaluation.study_scores import RunScores
from csda.evaluation.study_statistics import StudyRow, group_rows
from csda.reports.study_plots import plot_dims, plot_validation

DOCS = Path(__file__).parent
RECIPES = DOCS.parent / "recipes"


def rows_of(study: str) -> list[StudyRow]:
    scores = {
        path.stem: RunScores.model_validate_json(path.read_bytes())
        for path in (RECIPES / study / "scores").glob("*.json")
    }
    return group_rows(plan_runs(read_study(RECIPES / f"{study}.yaml")), scores)


plot_validation(rows_of("study-long")).savefig(DOCS / "study-curves.png", dpi=80)
titles = {"iou": "IoU", "f1": "F1", "miou": "mIoU"}
losses = [row for row in rows_of("study-small") if row.name.startswith("csda")]
plot_dims(losses, titles).savefig(DOCS / "study-dims.png", dpi=80)
plot_validation(rows_of("study-default")).savefig(DOCS / "study-default-curves.png", dpi=80)
full_size = plot_validation(rows_of("study-paper"))
full_size.savefig(DOCS / "study-paper-curve.png", dpi=80, bbox_inches="tight")
