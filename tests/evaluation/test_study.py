from pathlib import Path

import pytest

from csda.errors import SettingsError
from csda.evaluation.study import Run, Study, plan_runs, read_study
from csda.evaluation.study_scores import RunScores, load_scores
from csda.evaluation.study_statistics import (
    StudyRow,
    difference,
    group_rows,
    main_rows,
    spread_of,
    stability,
)
from csda.model.methods import METHODS
from csda.model.settings import Settings

RECIPES = Path(__file__).parents[2] / "recipes"


def test_the_papers_study_has_every_method_loss_and_d():
    runs = plan_runs(Study())
    assert len(runs) == 3 * (3 + 5) + 3 * 5
    assert {run.settings.method for run in runs} == set(METHODS)
    assert {run.dims for run in runs if run.series == "csda-log"} == {1, 2, 3, 4, 5, 6}
    assert [row.name for row in main_rows(group_rows(runs, {}))] == [
        *("csda-delta-d4", "csda-log-d4", "csda-product-d4"),
        *("focal", "two-unet-d4", "dda-delta", "lda", "bu-net"),
    ]


def test_the_full_recipe_is_the_study_that_runs_by_default():
    assert read_study(RECIPES / "study-full.yaml") == Study()


def test_the_small_recipe_scales_every_method_alike():
    runs = plan_runs(read_study(RECIPES / "study-small.yaml"))
    assert [run.name for run in runs] == [*(run.name for run in plan_runs(Study())), "peer"]
    free = {"method", "loss", "dims", "seed"}
    assert len({run.settings.model_dump_json(exclude=free) for run in runs[:-1]}) == 1


def test_the_long_recipe_differs_from_the_small_one_in_its_length_alone():
    small, long = (
        {run.row: run.settings for run in plan_runs(read_study(RECIPES / name)) if run.seed == 0}
        for name in ("study-small.yaml", "study-long.yaml")
    )
    assert long.keys() >= {run.row for run in plan_runs(Study()) if run.dims in (None, 4)}
    for row, settings in long.items():
        assert dict(settings) == dict(small[row]) | {"epochs": 2 * small[row].epochs}


@pytest.mark.parametrize(
    "study", ["study-small", "study-long", "study-default", "study-short", "study-paper"]
)
def test_a_recipe_still_takes_the_scores_that_the_docs_report(study):
    runs = plan_runs(read_study(RECIPES / f"{study}.yaml"))
    folder = RECIPES / study / "scores"
    peer = RunScores.model_validate_json((RECIPES / "study-small/scores/peer.json").read_bytes())
    saved = load_scores(folder, runs, peer.data)
    assert saved.keys() == {path.stem for path in folder.iterdir()}


def test_the_short_runs_on_thirty_photos_differ_from_the_others_in_their_data_alone():
    runs = plan_runs(read_study(RECIPES / "study-short.yaml"))
    full, thirty = (RECIPES / name / "scores" for name in ("study-short", "study-short-thirty"))
    with_all, with_thirty = (
        RunScores.model_validate_json((folder / f"{runs[0].name}.json").read_bytes())
        for folder in (full, thirty)
    )
    assert len(load_scores(thirty, runs, with_thirty.data)) == len(list(thirty.iterdir()))
    assert with_thirty.data != with_all.data
    assert with_thirty.also["cameras"].data == with_all.also["cameras"].data


def test_the_default_recipe_varies_the_discriminant_loss_alone():
    ours, paper, none = (
        dict(run.settings) for run in plan_runs(read_study(RECIPES / "study-default.yaml"))[::3]
    )
    assert {name for name in ours if ours[name] != none[name]} == {"method"}
    published = dict(plan_runs(Study())[0].settings)
    loss = ("loss", "discriminant_weight", "discriminant_dims", "spread_weight", "statistics")
    assert paper == ours | {name: published[name] for name in loss}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("margin: 1", "margin: no such setting"),
        ("grid: [{method: unet}]", "grid.0.method"),
        ("grid: [{method: csda, name: ../up}]", "grid.0.name"),
        ("grid: [{method: csda, dims: [7]}]", "dims"),
        ("grid: [{method: dda, dims: [2]}]", "one channel"),
        ("grid: [{method: focal, losses: [log, delta]}]", "focal-seed0.* more than once"),
        ("settings: {epoch: 3}", "epoch: no such setting"),
        ("masks: {lda: somewhere}", "cannot be averaged"),
        (
            "grid: [{method: focal}, {method: focal, seeds: [5], settings: {epochs: 1}}]",
            "cannot be averaged",
        ),
    ],
)
def test_a_wrong_study_file_is_explained(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(SettingsError, match=message):
        plan_runs(read_study(tmp_path / "study.yaml"))


def row(*seeds):
    """Each seed's IoU at two sites of equal size, or None for a run that collapsed."""
    runs = [Run("any", settings=Settings(seed=seed)) for seed in range(len(seeds))]
    scored = {
        seed: RunScores(
            status="ok",
            data="",
            settings=None,
            mean={"iou": sum(sites) / 2},
            sites={"north": {"iou": sites[0]}, "south": {"iou": sites[1]}},
        )
        for seed, sites in enumerate(seeds)
        if sites
    }
    return StudyRow(runs, scored)


FLAT = row((0.8, 0.8), (0.8, 0.8))


def test_a_difference_is_given_by_seed_and_by_site():
    found = difference(row((0.9, 0.8), (0.7, 1.0)), row((0.8, 0.8), (0.6, 0.6)), "iou", 0.01)
    assert found.mean == pytest.approx(0.15)
    assert found.by_seed == pytest.approx({0: 0.05, 1: 0.25})
    assert found.by_site == pytest.approx({"north": 0.1, "south": 0.2})


@pytest.mark.parametrize(
    ("seeds", "verdict"),
    [
        ([(0.9, 0.81), (0.82, 0.81)], "beats"),
        ([(0.7, 0.79), (0.78, 0.79)], "loses"),
        ([(0.805, 0.805), (0.801, 0.801)], "ties"),
        pytest.param([(1.0, 0.79), (1.0, 0.79)], "undecided", id="one site disagrees"),
        pytest.param([(1.0, 1.0), (0.79, 0.79)], "undecided", id="one seed disagrees"),
        pytest.param([(0.9, 0.9), (0.7, 0.7)], "undecided", id="noise is no tie"),
        pytest.param([(0.9, 0.9)], "undecided", id="one seed"),
        pytest.param([(0.9, 0.9), (0.9, 0.9), None], "undecided", id="a run collapsed"),
    ],
)
def test_a_verdict_needs_the_margin_and_agreement(seeds, verdict):
    assert difference(row(*seeds), FLAT, "iou", 0.01).verdict == verdict


def test_another_tools_masks_stand_against_every_seed():
    peer = StudyRow([Run("peer", masks=Path())], {None: FLAT.scored[0]})
    found = difference(row((0.9, 0.9), (0.85, 0.85)), peer, "iou", 0.01)
    assert (found.by_seed, found.verdict) == (pytest.approx({0: 0.1, 1: 0.05}), "beats")


@pytest.mark.parametrize(
    ("rows", "by_site", "span", "verdict"),
    [
        ([FLAT, row((0.9, 0.72))], False, 0.01, "stable"),
        ([FLAT, row((0.9, 0.9))], False, 0.1, "not stable"),
        ([FLAT, FLAT, row(None)], False, 0, "undecided"),
        ([row((0.9, 0.72))], True, 0.18, "not stable"),
    ],
)
def test_stability_is_the_span_against_the_margin(rows, by_site, span, verdict):
    assert stability(rows, "iou", 0.02, by_site=by_site) == (pytest.approx(span), verdict)


def test_one_seed_has_no_spread():
    assert spread_of([1, 2, 3]) == (2, 1)
    assert spread_of([1, None]) == (1, None)
