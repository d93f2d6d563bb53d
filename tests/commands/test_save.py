"""`segment --save` and `--corrections`. Corrections also give the outputs a known mask."""

import csv
import json
import pickle
import shutil
import subprocess
import sys
from typing import get_args
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import yaml
from PIL import ExifTags, Image, ImageOps
from pycocotools.coco import COCO

import csda
from csda.batch.job import Job
from csda.choices import SaveKind
from csda.datasets.load import load_dataset
from csda.errors import DataError, SettingsError
from csda.inference.region import default_margin
from tests.platforms import file_name

ALL = get_args(SaveKind)
XMP = b'<x tiff:Orientation="6" drone-dji:GimbalYawDegree="+12.5"/>'
PHOTOS = ("T01/a.jpg", file_name("T01/叶片 <b>.jpg"), "T02/a.jpg")


def ring(shift=0):
    mask = cv2.ellipse(
        np.zeros((200, 120), np.uint8), (40 + shift, 60), (90, 30), 70, 0, 360, 1, -1
    )
    mask[50:70, 30:45], mask[170:180, 100:] = 0, 1
    return mask > 0


MASKS = dict(zip(PHOTOS, [ring(), ring(9), np.zeros((200, 120), bool)], strict=True))


def save_mask(data, photo, mask):
    path = (data / "masks" / photo).with_suffix(".png")
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(mask).save(path)


def read(path):
    return np.asarray(Image.open(path))


def listing(out):
    return sorted(path.relative_to(out).as_posix() for path in out.rglob("*"))


def depth(mask):
    """Each pixel's distance from the nearest one of the mask."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


@pytest.fixture
def data(tmp_path):
    """Photos that EXIF turns, with their masks."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (56, 26, 24)})
    for number, (name, mask) in enumerate(MASKS.items()):
        pixels = np.full((120, 200, 3), 200 + number, np.uint8)
        pixels[:, :100] = 120
        (tmp_path / "data/images" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / "data/images" / name, exif=exif, xmp=XMP)
        save_mask(tmp_path / "data", name, mask)
    return tmp_path / "data"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(data, out, quick_model):
    def run(photos=data / "images", out=out, **options):
        return csda.segment(photos, out, **{"model": quick_model, "corrections": data} | options)

    return run


@pytest.mark.parametrize("margin", [0, 1, 12, None])
def test_a_cutout_is_the_upright_photo_out_to_the_margin(run, data, out, margin):
    run(save="cutout", margin=margin)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(data / "images/T01/a.jpg")), int)
    cutout, away = read(out / "cutout/T01/a.jpg"), depth(ring())
    margin = default_margin((120, 200)) if margin is None else margin
    assert np.abs(cutout - upright)[away <= margin].max() < 25
    assert cutout[away > margin + 1].max() < 25


def test_only_the_cutout_keeps_exif_and_xmp_and_they_say_upright(run, out):
    run(save=ALL)
    cutout = Image.open(out / "cutout/T01/a.jpg")
    assert cutout.getexif()[ExifTags.Base.Orientation] == 1
    assert cutout.getexif().get_ifd(ExifTags.IFD.GPSInfo)[2] == (56, 26, 24)
    assert cutout.info["xmp"] == XMP.replace(b'"6"', b'"1"')
    pictures = [path for path in out.glob("*/T01/a.*") if path.suffix != ".json"]
    with_exif = {path.parts[-3] for path in pictures if Image.open(path).getexif()}
    assert with_exif == {"cutout", "corrected"}


@pytest.mark.parametrize(
    ("name", "size"), [("a.tif", (9, 7)), ("a.webp", (9, 7)), ("a.png", (1, 1))]
)
def test_each_kind_is_saved_for_other_formats(run, tmp_path, out, name, size):
    Image.new("RGB", size, "white").save(tmp_path / name)
    assert run(tmp_path / name, save=ALL, corrections=None).failed == {}
    assert Image.open(out / "cutout/a.jpg").size == Image.open(out / "overlay/a.jpg").size == size


def test_an_overlay_tints_the_blade_alone(run, out):
    run(save="overlay")
    overlay = read(out / "overlay/T01/a.jpg").astype(int)
    warmth = overlay[..., 0] - overlay[..., 2]
    assert warmth[depth(~ring()) > 5].min() > 20
    assert np.abs(warmth)[depth(ring()) > 24].max() < 15


def test_probability_and_colorspace_are_the_segmenters(run, scenes, out):
    photo = scenes / "images/site-1/0001.jpg"
    run(photo, save="probability, colorspace", model=None, corrections=None)
    result = csda.Segmenter().segment(photo)
    assert np.abs(read(out / "probability/0001.png") - 255 * result.probability).max() < 0.51
    red = read(out / "colorspace/0001.png")[:, :192, 0]
    assert np.abs(red - 255 * result.colorspace[..., 0]).max() < 0.51


def test_pycocotools_reads_the_masks_back_exactly(run, out):
    run(save="coco")
    coco = COCO(out / "coco/annotations/instances_default.json")
    assert [image["file_name"] for image in coco.imgs.values()] == list(PHOTOS)
    for annotation, mask in zip(coco.anns.values(), [ring(), ring(9)], strict=True):
        assert np.array_equal(coco.annToMask(annotation), mask)


@pytest.mark.parametrize(
    ("kind", "place"),
    [("coco", "images/default"), ("cvat", "images"), ("yolo", "images/train"), ("labelme", "")],
)
def test_an_export_with_its_photos_is_data(run, data, out, kind, place):
    run(save=kind)
    shutil.copytree(data / "images", out / kind / place, dirs_exist_ok=True)
    for example, mask in zip(load_dataset(out / kind).examples, MASKS.values(), strict=True):
        from_edge = np.where(mask, depth(~mask), depth(mask)) - 0.5
        assert from_edge[example.read_label() != mask].max(initial=0) <= 1


def test_the_yolo_config_has_the_keys_that_ultralytics_needs_and_no_root(run, out):
    run(save="yolo")
    config = yaml.safe_load((out / "yolo/data.yaml").read_text())
    assert config == {"train": "train.txt", "val": "train.txt", "names": {0: "blade"}}


def test_yolo_lists_no_photo_that_ultralytics_would_give_a_wrong_label(run, tmp_path, out, caplog):
    (tmp_path / "card/images").mkdir(parents=True)
    for name in ("a.jpg", "a.png", "b.jpg", "images/c.jpg"):
        Image.new("RGB", (9, 7)).save(tmp_path / "card" / name)
    run(tmp_path / "card", save="yolo", corrections=None)
    assert (out / "yolo/train.txt").read_text() == "./images/train/b.jpg\n"
    assert "leaves out a.jpg, a.png, images/c.jpg" in caplog.text


def test_the_cvat_export_leaves_out_photos_that_cvat_takes_for_one(run, out, tmp_path, caplog):
    (tmp_path / "card/T01").mkdir(parents=True)
    for name in ("a.jpg", "a.png", "T01/a.jpg"):
        Image.new("RGB", (9, 7)).save(tmp_path / "card" / name)
    run(tmp_path / "card", save="cvat", corrections=None)
    images = ElementTree.parse(out / "cvat/annotations.xml").iterfind("image")
    assert [image.get("name") for image in images] == ["T01/a.jpg"]
    assert "annotations.xml leaves out a.jpg, a.png" in caplog.text


def test_no_id_in_the_cvat_export_is_a_frame_number(run, out):
    run(save="cvat")
    images = ElementTree.parse(out / "cvat/annotations.xml").iterfind("image")
    assert [image.get("id") for image in images] == ["-1", "-2", "-3"]


def test_a_labelme_file_leads_to_its_photo_also_after_the_card_moves(run, data, out, tmp_path):
    for photos in (data / "images", shutil.copytree(data / "images", tmp_path / "moved")):
        run(photos, save="labelme")
        file = out / "labelme/T01/a.json"
        assert (file.parent / json.loads(file.read_bytes())["imagePath"]).samefile(
            photos / PHOTOS[0]
        )


def test_kinds_come_and_go_as_in_a_fresh_folder(run, out, tmp_path):
    run()
    plain = listing(out)
    run(save=ALL)
    run(out=tmp_path / "fresh", save=ALL)
    assert listing(out) == listing(tmp_path / "fresh")
    assert run(save=ALL[::-1]).reused == 3
    run()
    assert [name for name in listing(out) if name not in plain] == []


def test_a_new_margin_or_a_missing_file_is_redone(run, out):
    run(save="cutout", margin=1)
    assert run(save="cutout", margin=2).segmented == 3
    (out / "cutout/T02/a.jpg").unlink()
    assert run(save="cutout", margin=2).segmented == 1


def test_edited_exports_outlast_their_kind(run, out):
    run(save="labelme,cvat")
    (out / "labelme/T01/a.json").write_text("mine")
    (out / "cvat/annotations.xml").write_text("also mine")
    assert run().edited == ["labelme/T01/a.json"]
    assert (out / "labelme/T01/a.json").read_text() == "mine"
    assert (out / "earlier/1/cvat/annotations.xml").read_text("utf-8") == "also mine"


def test_a_failed_photo_leaves_every_export(run, data, out):
    run(save=ALL, corrections=None)
    (data / "images/T02/a.jpg").write_bytes(b"")
    run(save=ALL, corrections=None)
    assert [name for name in listing(out) if "T02" in name and "earlier" not in name] == []
    assert "T02" not in (out / "cvat/annotations.xml").read_text("utf-8")


def test_only_photos_whose_correction_changed_are_redone(run, data, out):
    run(corrections=None)
    models = read(out / "masks/T01/a.png")
    assert run(save="probability").corrected == 3
    save_mask(data, PHOTOS[0], ring(20))
    assert run(save="probability").segmented == 1
    for kind in ("masks", "probability"):
        assert np.array_equal(read(out / kind / "T01/a.png"), ring(20) * 255)
    (data / "masks/T01/a.png").unlink()
    assert run(save="probability").segmented == 0
    assert run(save="probability", drop_corrections=True).segmented == 1
    assert np.array_equal(read(out / "masks/T01/a.png"), models)
    assert np.array_equal(read(out / "earlier/2/masks/T01/a.png"), ring(20) * 255)
    rows = list(csv.DictReader((out / "results.csv").read_text("utf-8").splitlines()))
    assert [row["status"] for row in rows] == ["ok", "corrected", "corrected"]
    assert float(rows[1]["blade_fraction"]) == pytest.approx(ring(9).mean(), abs=1e-6)


def test_a_correction_never_lands_on_another_cards_photo(run, tmp_path, caplog):
    (tmp_path / "other/T01").mkdir(parents=True)
    Image.new("RGB", (120, 200)).save(tmp_path / "other/T01/a.jpg")
    assert run(tmp_path / "other").corrected == 0
    assert "3 corrections are not used" in caplog.text


def test_two_corrections_of_one_photo_are_refused(run, data):
    shutil.copy(data / "images/T01/a.jpg", data / "images/T02/a.jpg")
    with pytest.raises(DataError, match="same photo"):
        run()


@pytest.mark.parametrize(
    "options", [{"save": "overlays"}, {"margin": 5}, {"save": "cutout", "margin": -1}]
)
def test_a_wrong_option_is_refused_before_any_write(run, out, options):
    with pytest.raises(SettingsError, match="--save"):
        run(**options)
    assert not out.exists()


def test_a_job_can_be_sent_to_another_process(quick_model, out):
    job = Job(out, quick_model, "cpu", "fast")
    assert pickle.loads(pickle.dumps(job)).model_fingerprint() == job.model_fingerprint()


def test_a_plain_run_imports_no_plot_label_or_data_code(data, out, quick_model):
    script = (
        "import csda, sys; csda.segment(*sys.argv[1:3], model=sys.argv[3]); print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, data / "images", out, quick_model]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {"matplotlib", "pycocotools", "csda.labels", "csda.datasets"}.isdisjoint(loaded)
