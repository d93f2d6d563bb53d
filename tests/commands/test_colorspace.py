import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import csda
from csda.errors import DataError, OutputError


def read(path):
    return np.asarray(Image.open(path))


def test_labelled_data_gives_rows_channels_and_the_fisher_criterion(scenes, tiny_model, tmp_path):
    summary = csda.colorspace(scenes, tmp_path, model=tiny_model)
    assert summary.photos == len(list(tmp_path.glob("rows/*/*.png"))) == 18
    assert list(summary.spaces) == ["Y", "RGB", "HSV", "Lab"]

    segmenter, ys, masks = csda.Segmenter(tiny_model), [], []
    for photo in sorted(scenes.glob("images/*/*.jpg")):
        result = segmenter.segment(photo)
        mask = read(scenes / "masks" / photo.parent.name / f"{photo.stem}.png")
        ys.append(result.small_colorspace.transpose(1, 2, 0))
        masks.append(mask[2::4, 3::6] > 0)
    blade, background = np.array(ys)[np.array(masks)], np.array(ys)[~np.array(masks)]
    gap = blade.mean(0, float) - background.mean(0, float)
    fisher = gap @ np.linalg.inv(np.cov(blade.T, bias=True) + np.cov(background.T, bias=True)) @ gap
    saved = json.loads((tmp_path / "colorspace.json").read_text())["spaces"]["Y"]
    assert saved["fisher"] == pytest.approx(fisher, rel=0.02)
    assert saved["signs"] == np.sign(gap).tolist()
    assert f"{saved['fisher']:.2f}" in (tmp_path / "report.html").read_text(encoding="utf-8")

    row, channels = (read(tmp_path / kind / "site-3/0006.png") for kind in ("rows", "channels"))
    assert (row.shape, channels.shape) == ((128, 5 * 196 - 4, 3), (128, 4 * 196 - 4, 3))
    assert np.array_equal(row[:, 196 : 196 + 192, 0], mask)
    assert np.array_equal(row[:, -192:, 0] > 0, result.mask)
    assert np.allclose(row[:, 392 : 392 + 192, :2], 255 * result.colorspace[..., :2], atol=2)


def test_plain_photos_need_no_pytorch_and_a_bad_one_fails_alone(scenes, tiny_model, tmp_path):
    photos, out = tmp_path / "photos", tmp_path / "out"
    photos.mkdir()
    shutil.copy(scenes / "images/site-1/0001.jpg", photos / "a&b.jpg")
    (photos / "empty.jpg").touch()
    code = "import sys; sys.modules['torch'] = None; from csda.cli import main; main()"
    arguments = ["colorspace", photos, "-o", out, "--model", tiny_model, "--json"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    summary = json.loads(done.stdout)
    assert (done.returncode, list(summary["failed"]), summary["spaces"]) == (1, ["empty.jpg"], {})
    assert read(out / "rows/a&b.png").shape == (128, 4 * 196 - 4, 3)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "a&amp;b.jpg" in page
    assert str(tmp_path) not in page


def test_a_second_run_leaves_no_stale_picture_and_keeps_its_input(scenes, tiny_model, tmp_path):
    for name in ("0001.jpg", "0002.jpg"):
        csda.colorspace(scenes / "images/site-1" / name, tmp_path, model=tiny_model)
    with pytest.raises(OutputError, match="lie inside"):
        csda.colorspace(tmp_path / "rows", tmp_path, model=tiny_model)
    assert [path.name for path in (tmp_path / "rows").iterdir()] == ["0002.png"]


def test_faulty_labels_are_an_error_and_not_more_photos(scenes, tiny_model, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    (data / "masks/site-1/0001.png").unlink()
    with pytest.raises(DataError, match="has no label"):
        csda.colorspace(data, tmp_path / "out", model=tiny_model)
    with pytest.raises(DataError, match="names no val split"):
        csda.colorspace(scenes, tmp_path / "out", model=tiny_model, split="val")
