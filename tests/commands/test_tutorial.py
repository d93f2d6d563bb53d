import csv
import json
import re
import shlex
from pathlib import Path

import numpy as np
from PIL import Image
from typer.testing import CliRunner

from csda.cli import app

DOCS = Path(__file__).parents[2] / "docs"


def run_page(name, train_options=()):
    """Run a page's commands and Python. Gives what the commands said, and the Python's names."""
    said, names = "", {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (DOCS / name).read_text("utf-8"), re.S):
        if language == "python":
            exec(code, names)
            continue
        for _, *arguments in map(shlex.split, code.splitlines()):
            arguments += train_options if arguments[0] == "train" else []
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
            said += result.stderr
    return said, names


def test_the_way_to_a_detector_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("csda.commands.demo.PHOTO_SIZE", (480, 320))
    _, names = run_page("detector.md")
    on_true_blade = kept_of_those = 0
    for photo, boxes in names["boxes"].items():
        truth = np.asarray(Image.open(Path("demo/data/masks", photo).with_suffix(".png")))
        for box in boxes:
            if truth[box[1] : box[3], box[0] : box[2]].all():
                on_true_blade += 1
                kept_of_those += box.tolist() in names["kept"][photo].tolist()
    assert kept_of_those > 0.9 * on_true_blade > 20
    assert sum(map(len, names["kept"].values())) < sum(map(len, names["boxes"].values()))


def test_the_tutorial_runs_as_written(tiny, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("csda.model.folder.BUNDLED", tiny_model)
    monkeypatch.setattr("csda.commands.demo.PHOTO_SIZE", (192, 128))
    Path("tiny.json").write_text(json.dumps(tiny))
    said, _ = run_page("tutorial.md", ["--config", "tiny.json"])

    assert "2 of 10 outlines were neither changed nor accepted" in said
    assert "Segmented 8 of 24 photos" in said
    assert "not trained on" in said
    rows = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert [row["status"] for row in rows].count("corrected") == 8
    assert len(list(Path("out/cutout").glob("*/*.jpg"))) == 24
