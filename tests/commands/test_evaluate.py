import csv
import json
import shutil

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from PIL.ImageFilter import BLUR

import csda
from csda.errors import DataError


def test_a_models_masks_score_as_the_model_does(scenes, tmp_path):
    csda.segment(scenes / "images", tmp_path / "out")
    from_masks = csda.evaluate(scenes, tmp_path / "a", masks=tmp_path / "out/masks")
    assert from_masks == csda.evaluate(scenes, tmp_path / "b")
    assert from_masks == json.loads((tmp_path / "b/metrics.json").read_text())
    assert [site["photos"] for site in from_masks["sites"].values()] == [6, 6, 6]


def test_soft_masks_are_cut_at_half_even_where_they_are_all_faint(scenes, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    Image.new("L", (192, 128)).save(data / "masks/site-1/0001.png")
    faint = np.random.default_rng(0).integers(0, 4, (128, 192), np.uint8)
    for path in shutil.copytree(data / "masks", tmp_path / "soft").glob("*/*.png"):
        is_blade = np.asarray(Image.open(path)) > 0
        Image.fromarray(np.where(is_blade, 140 + 30 * faint, faint)).filter(BLUR).save(path)
    csda.evaluate(data, tmp_path / "out", masks=tmp_path / "soft")
    first = next(csv.DictReader((tmp_path / "out/photos.csv").read_text().splitlines()))
    assert (first["photo"], float(first["iou"])) == ("site-1/0001.jpg", 1)


def test_the_true_masks_score_one(scenes, tmp_path):
    metrics = csda.evaluate(scenes, tmp_path, masks=scenes / "masks")
    assert set(metrics["mean"].values()) == set(metrics["pooled"].values()) == {1}


def test_a_missing_mask_stops_it_and_one_of_the_wrong_size_is_named(scenes, tmp_path):
    masks = shutil.copytree(scenes / "masks", tmp_path / "masks")
    Image.fromarray(np.zeros((9, 7), np.uint8)).save(masks / "site-1/0001.png")
    metrics = csda.evaluate(scenes, tmp_path / "out", masks=masks)
    assert metrics["photos"] == 17
    assert "7x9" in metrics["failed"]["site-1/0001.jpg"]
    (masks / "site-2/0003.png").unlink()
    with pytest.raises(DataError, match=r"site-2/0003\.jpg"):
        csda.evaluate(scenes, tmp_path / "out", masks=masks)


def test_photos_that_the_model_trained_on_are_counted_and_left_out(scenes, tiny_model, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    for photo in data.glob("images/*/0001.jpg"):
        Image.open(photo).save(photo, quality=80)
    metrics = csda.evaluate(data, tmp_path / "out", model=tiny_model)
    assert (metrics["trained_on"], metrics["unseen"]["photos"]) == (6, 12)
    assert metrics["validated_on"] == 6
    held_out = csda.evaluate(data, tmp_path / "out", model=tiny_model, split="test")
    assert (held_out["photos"], held_out["trained_on"], held_out["validated_on"]) == (6, 0, 0)


def test_the_test_split_is_scored_where_the_data_names_one(scenes, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    lines = [
        f"images/site-{site}/0001.jpg,masks/site-{site}/0001.png,{split}"
        for site, split in enumerate(["train", "val", "test"], 1)
    ]
    (data / "manifest.csv").write_text("\n".join(["image,mask,split", *lines]))
    assert list(csda.evaluate(data, tmp_path / "out", masks=data / "masks")["sites"]) == ["site-3"]


def test_two_models_are_compared_on_the_photos_that_neither_trained_on(
    scenes, tiny_model, tmp_path
):
    alone = csda.evaluate(scenes, tmp_path / "alone", model=tiny_model)
    comparison = csda.evaluate(scenes, tmp_path / "both", against=tiny_model)["comparison"]
    ours, theirs = (
        list(csv.DictReader((tmp_path / name / "photos.csv").read_text().splitlines()))
        for name in ("both", "alone")
    )
    assert [row["against_iou"] for row in ours] == [row["iou"] for row in theirs]
    fair = [row for row, other in zip(ours, theirs, strict=True) if other["trained_on"] == "False"]
    gains = {row["photo"]: float(row["iou"]) - float(row["against_iou"]) for row in fair}
    assert (comparison["left_out"], comparison["against"]) == (6, alone["unseen"])
    assert comparison["model"]["mean"]["iou"] == pytest.approx(
        np.mean([float(row["iou"]) for row in fair]), abs=1e-4
    )
    assert comparison["better"] == sum(gain >= 0.01 for gain in gains.values()) > 6
    page = BeautifulSoup((tmp_path / "both/report.html").read_text("utf-8"), "html.parser")
    shown = [name.text for name in page.select("#changes figcaption b")]
    assert shown == sorted(gains, key=lambda name: -abs(gains[name]))[:8]


def test_photos_that_were_all_trained_on_compare_nothing(scenes, tiny_model, tmp_path):
    with pytest.raises(DataError, match="neither has seen"):
        csda.evaluate(scenes, tmp_path, against=tiny_model, split="train")
