import csv
import json
import re
import shlex
import signal
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
from bs4 import BeautifulSoup
from PIL import Image
from typer.testing import CliRunner

from csda.cli import app
from csda.inference.runs import Runs
from csda.labels.masks import read_prediction
from csda.model.folder import read_config
from tests.platforms import needs_training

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


def mend_eight_photos(invitation):
    """Stands in for the person at the browser, who gives each its true mask and presses Ctrl-C."""
    urlopen = build_opener(ProxyHandler({})).open
    try:
        with urlopen(invitation) as page:
            address, listing = page.url, BeautifulSoup(page, "html.parser").select_one("#rows")
        for name, key, *_ in json.loads(listing.text)["rows"][::3]:
            truth = read_prediction(Path("demo/data/masks", name).with_suffix(".png"))
            edit = {"version": "", "mask": Runs.from_mask(truth).flips.tolist()}
            urlopen(f"{address}photos/{key}", json.dumps(edit).encode()).read()
    finally:
        signal.raise_signal(signal.SIGINT)


def test_the_tutorial_runs_with_the_bundled_model(tmp_path, monkeypatch):
    needs_training()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("csda.commands.demo.PHOTO_SIZE", (192, 128))
    monkeypatch.setattr("webbrowser.open", mend_eight_photos)
    said, _ = run_page("tutorial.md", ["--max-minutes", "0.05"])

    settings = read_config(Path("adapted")).settings  # What would run without that limit.
    assert settings.epochs * settings.steps_per_epoch * settings.batch_size <= 2400
    comparison = json.loads(Path("scores/metrics.json").read_text())["comparison"]
    assert comparison["model"]["photos"] == 24 - comparison["left_out"] >= 16
    assert comparison["model"]["mean"]["iou"] > comparison["against"]["mean"]["iou"] - 0.1 > 0.6

    assert "8 of the 24 photos have a correction" in said
    rows = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert [row["status"] for row in rows].count("corrected") == 8
    assert len(list(Path("out/cutout").glob("*/*.jpg"))) == 24
