import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from csda.cli import app
from csda.commands.check import check
from csda.datasets.census import Copy, SiteSummary
from csda.errors import OutputError


def add(data, name, seed, blade_columns=20, quality=90, orientation=1):
    """A grey 80x80 photo whose blade fills the left columns."""
    photo = cv2.resize(np.random.default_rng(seed).integers(60, 200, (9, 9), np.uint8), (80, 80))
    mask = np.zeros((80, 80), np.uint8)
    mask[:, :blade_columns] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    for path in (data / "images" / name, data / "masks" / name):
        path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photo).save(data / f"images/{name}.jpg", quality=quality, exif=exif)
    Image.fromarray(mask).save(data / f"masks/{name}.png")


@pytest.fixture
def data(tmp_path):
    add(tmp_path / "data", "train/north/a", 0)
    add(tmp_path / "data", "train/north/b", 1, blade_columns=0)
    add(tmp_path / "data", "test/south/a", 2, blade_columns=40)
    return tmp_path / "data"


def test_sound_data_is_summarised_by_site_and_split(data):
    summary = check(data)
    assert (summary.layout, summary.encoding) == (
        "images/ beside masks/",
        "grey masks, blade is 255",
    )
    assert set(summary.sites) == {
        SiteSummary("north", "train", photos=2, without_blade=1, blade_share=0.125),
        SiteSummary("south", "test", photos=1, without_blade=0, blade_share=0.5),
    }
    assert summary.problems == summary.copies == ()


def test_copies_are_problems_only_across_splits(data):
    add(data, "train/north/c", 1)
    add(data, "test/south/b", 0, quality=40)
    summary = check(data)
    assert set(summary.copies) == {
        Copy("train/north/b.jpg", "train/north/c.jpg", exact=True, across_splits=False),
        Copy("test/south/b.jpg", "train/north/a.jpg", exact=False, across_splits=True),
    }
    assert summary.problems == (
        "Leak: test/south/b.jpg (test) is a near copy of train/north/a.jpg (train).",
    )


def test_a_cut_photo_is_listed_with_the_other_problems_and_the_rest_is_checked(data, tmp_path):
    photo = data / "images/train/north/a.jpg"
    shutil.copy(photo, data / "images/train/north/bare.jpg")
    photo.write_bytes(photo.read_bytes()[:-300])
    summary = check(data, tmp_path / "out")
    assert summary.photos == 2
    assert "bare.jpg has no label" in summary.problems[0]
    assert "north/a.jpg cannot be read: the file is cut short" in summary.problems[1]
    written = (tmp_path / "out/check.json").read_text()
    assert json.loads(written)["problems"] == list(summary.problems)
    assert str(tmp_path) not in written


def test_a_rotated_photo_is_named_and_shown_first_with_its_overlay(data, tmp_path):
    add(data, "train/north/z", 3, blade_columns=60, orientation=6)
    summary = check(data, tmp_path / "out")
    assert summary.rotated == ("train/north/z.jpg",)
    sheet = np.asarray(Image.open(tmp_path / "out" / summary.contact_sheets[0]), int)
    is_orange = sheet[40, :200, 0] - sheet[40, :200, 2] > 64
    assert is_orange.sum() == pytest.approx(60, abs=2)


def test_out_may_lie_inside_the_data_but_not_hold_others_files(data):
    assert check(data, data / "images/checked") == check(data, data / "images/checked")
    with pytest.raises(OutputError, match="did not write"):
        check(data, data)


def test_the_command_exits_with_1_on_a_problem_and_2_without_data(data, tmp_path):
    def run(path):
        return CliRunner().invoke(app, ["check", str(path), "--json"])

    sound = run(data)
    assert (sound.exit_code, json.loads(sound.stdout)["photos"]) == (0, 3)
    add(data, "test/south/b", 0)
    leaky = run(data)
    assert leaky.exit_code == 1
    assert "test/south/b.jpg (test) is an exact copy of train/north/a.jpg" in leaky.stderr
    assert run(tmp_path / "nowhere").exit_code == 2


def test_the_command_takes_a_stated_encoding(data):
    result = CliRunner().invoke(app, ["check", str(data), "--json", "--mask-encoding", "dark"])
    shares = {row["site"]: row["blade_share"] for row in json.loads(result.stdout)["sites"]}
    assert shares == {"north": 0.875, "south": 0.5}


def test_the_exact_pairs_in_real_photos_are_found(real_data, tmp_path):
    names = ["envB_01", "envB_02", "envB_06t", "envB_09t", "envB_31"]
    wta = real_data / "wta"
    rows = [f"{wta}/images/envB/{name}.JPG,{wta}/masks/envB/{name}.png" for name in names]
    (tmp_path / "manifest.csv").write_text("\n".join(["image,mask", *rows]))
    pairs = {(c.first, c.second) for c in check(tmp_path, foreground="1").copies if c.exact}
    assert pairs == {
        ("envB/envB_01.JPG", "envB/envB_06t.JPG"),
        ("envB/envB_09t.JPG", "envB/envB_31.JPG"),
    }
