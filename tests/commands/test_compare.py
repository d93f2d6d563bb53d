import csv
import json
import shutil

import numpy as np
import pytest
import yaml
from PIL import Image
from typer.testing import CliRunner

import csda
from csda.cli import app
from csda.commands import compare as command
from csda.errors import ModelError, OutputError
from csda.model.methods import METHODS
from csda.synthesis.scenes.folder import write_scenes
from tests.platforms import needs_training

needs_training()

RUNS = {
    "csda": "csda-delta-d1-seed0",
    "focal": "focal-seed0",
    "two-unet": "two-unet-d4-seed0",
    "dda": "dda-product-seed0",
    "lda": "lda-seed0",
    "bu-net": "bu-net-seed0",
}


def write_study(path, settings, grid, **more):
    path.write_text(yaml.safe_dump({"settings": settings, "grid": grid, **more}))
    return path


def results(out):
    with (out / "results.csv").open(newline="") as file:
        return {row["run"]: row for row in csv.DictReader(file)}


def page(out):
    return (out / "report.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def settings(tiny):
    return tiny | {"preset": "paper", "widths": (4,), "learning_rate": 0.03}


@pytest.fixture(scope="module")
def study(tmp_path_factory, scenes, settings):
    """Every method, and the true masks as another tool's."""
    grid = [{"method": method, "seeds": [0]} for method in METHODS]
    grid[0]["dims"], grid[3]["losses"] = [1, 5], ["product"]
    path = tmp_path_factory.mktemp("study") / "study.yaml"
    shutil.copytree(scenes / "masks", path.parent / "truth")
    return write_study(path, settings, grid, masks={"oracle": "truth"}, title="<b>Tiny</b>")


@pytest.fixture(scope="module")
def out(study, scenes):
    summary = csda.compare(scenes, study.parent / "out", study=study)
    assert not summary.failed
    return study.parent / "out"


@pytest.fixture
def committed(out, tmp_path):
    """What a fresh clone has of a study."""
    return shutil.copytree(out / "scores", tmp_path / "clone" / "scores").parent


@pytest.mark.parametrize("method", METHODS)
def test_each_methods_model_segments_to_the_score_in_the_table(method, out, scenes, tmp_path):
    run = RUNS[method]
    [site] = json.loads((out / "scores" / f"{run}.json").read_text())["sites"]
    csda.segment(scenes / "images" / site, tmp_path, model=out / "models" / run)
    ious = []
    for path in (scenes / "masks" / site).iterdir():
        truth, found = (
            np.asarray(Image.open(p)) > 0 for p in (path, tmp_path / "masks" / path.name)
        )
        either = (truth | found).sum()
        ious.append((truth & found).sum() / either if either else 1)
    row = results(out)[run]
    assert (row["method"], row["status"], row["photos"]) == (method, "ok", "6")
    assert float(row["iou"]) == pytest.approx(np.mean(ious), abs=1e-6)
    assert float(row["milliseconds"]) > 0


def test_the_report_has_every_table_and_figure(out):
    assert float(results(out)["oracle"]["iou"]) == 1
    for part in (
        *(
            "&lt;b&gt;Tiny",
            "focal \N{MINUS SIGN} oracle",
            "by seed and by site",
            "Scores against d",
        ),
        *("IoU by site", "Learning curves", "<th>oracle</th>", "Figure 2", "Figure 5"),
    ):
        assert part in page(out)


def test_the_report_gives_the_settings_as_the_study_file_does(out):
    assert "widths: [4]" in page(out)


def test_saved_scores_are_small_and_name_no_photo_or_path(out, tmp_path_factory):
    texts = [path.read_text() for path in (out / "scores").iterdir()]
    assert len(texts) == len(results(out)) == 8
    assert max(map(len, texts)) < 4000
    assert not any(".jpg" in text or "/" in text for text in texts)
    assert tmp_path_factory.getbasetemp().name not in page(out)


def test_saved_scores_alone_are_enough_to_skip_a_run(out, committed, study, scenes):
    alone = shutil.copy(study, committed.parent)  # Without the other tool's masks, too.
    csda.compare(scenes, committed, study=alone)
    assert not (committed / "models").exists()
    assert results(committed) == results(out)
    assert "Learning curves" in page(committed)
    assert "Masks side by side" in page(out)
    assert "Masks side by side" not in page(committed)


def test_scores_of_other_settings_or_data_are_refused(committed, study, scenes, settings, tmp_path):
    other = write_study(tmp_path / "other.yaml", settings | {"epochs": 3}, [{"method": "focal"}])
    with pytest.raises(OutputError, match=r"focal-seed0\.json .* differs in epochs"):
        csda.compare(scenes, committed, study=other)
    data = shutil.copytree(scenes, tmp_path / "data")
    shutil.copy(data / "masks/site-1/0001.png", data / "masks/site-1/0002.png")
    with pytest.raises(OutputError, match="differs in the data"):
        csda.compare(data, committed, study=study)


def test_a_collapse_is_kept_and_a_failure_is_tried_again(scenes, settings, tmp_path, monkeypatch):
    # Under this bar any colorspace counts as flat.
    monkeypatch.setattr("csda.training.loop._COLLAPSED", 100)
    grid = [{"method": "dda", "losses": ["log"], "seeds": [0]}]
    study = write_study(tmp_path / "study.yaml", settings, grid, masks={"late": "late"})
    out = tmp_path / "out"
    arguments = ["compare", str(scenes), "-o", str(out), "--study", str(study)]
    assert CliRunner().invoke(app, arguments).exit_code == 1
    assert [row["status"] for row in results(out).values()] == ["collapsed", "failed"]
    assert "dda-log-seed0 collapsed" in page(out)
    assert tmp_path.name not in page(out) + (out / "results.csv").read_text()

    shutil.copytree(scenes / "masks", tmp_path / "late")
    monkeypatch.delattr(command, "train")
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert [row["status"] for row in results(out).values()] == ["collapsed", "ok"]


def test_a_stopped_study_continues_to_the_same_score(out, scenes, settings, tmp_path):
    study = write_study(tmp_path / "study.yaml", settings, [{"method": "focal", "seeds": [0]}])
    steps = []

    def stop_in_the_second_epoch(stage, done, total):
        if stage == "Training":
            steps.append(done)
            if len(steps) == 6:
                raise KeyboardInterrupt

    with pytest.raises((KeyboardInterrupt, SystemExit)):
        csda.compare(scenes, tmp_path / "out", study=study, progress=stop_in_the_second_epoch)
    csda.compare(scenes, tmp_path / "out", study=study, progress=stop_in_the_second_epoch)
    assert steps == [1, 2, 3, 4, 5, 6, 5, 6, 7, 8]
    assert results(tmp_path / "out")["focal-seed0"]["iou"] == results(out)["focal-seed0"]["iou"]


def test_further_data_is_scored_without_training_again(out, scenes, settings, tmp_path):
    grid = [{"method": method, "seeds": [0]} for method in ("focal", "lda")]
    study = write_study(tmp_path / "study.yaml", settings, grid)
    copy, stages = shutil.copytree(out, tmp_path / "out"), set()
    write_scenes(tmp_path / "abroad", sites=1, photos_a_site=3, size=(96, 64))
    also = tmp_path / "abroad"
    csda.compare(scenes, copy, study=study, also=also, progress=lambda *step: stages.add(step[0]))
    assert "Training" not in stages
    alone = csda.evaluate(also, tmp_path / "alone", model=out / "models/focal-seed0")
    row = results(copy)["focal-seed0"]
    assert float(row["iou_on_abroad"]) == pytest.approx(alone["mean"]["iou"], abs=1e-6)
    assert row["iou"] == results(out)["focal-seed0"]["iou"]
    csda.compare(scenes, copy, study=study)
    assert "On abroad" in page(copy)


def test_a_model_without_a_colorspace_has_none_to_draw(out, scenes, tmp_path):
    with pytest.raises(ModelError, match="has no colorspace"):
        csda.colorspace(scenes, tmp_path, model=out / "models" / RUNS["focal"])
