import csv
import json
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from csda.cli import app

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial_runs_as_written(tiny, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("csda.model.folder.BUNDLED", tiny_model)
    monkeypatch.setattr("csda.commands.demo.PHOTO_SIZE", (192, 128))
    Path("tiny.json").write_text(json.dumps(tiny))
    said = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S):
        if language == "python":
            exec(code, {})
            continue
        for _, *arguments in map(shlex.split, code.splitlines()):
            arguments += ["--config", "tiny.json"] if arguments[0] == "train" else []
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
            said += result.stderr

    assert "2 of 10 outlines were neither changed nor accepted" in said
    assert "Segmented 8 of 24 photos" in said
    assert "not trained on" in said
    rows = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert [row["status"] for row in rows].count("corrected") == 8
    assert len(list(Path("out/cutout").glob("*/*.jpg"))) == 24
