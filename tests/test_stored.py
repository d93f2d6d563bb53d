"""Folders of each format, which every later release must read. Never change one in `stored/`.

They come from generated photos. The model's threshold is set so that its masks are not uniform,
and its report, which nothing reads, is left out for its size. `out-1` and `out-2` are the results
of `card` in those formats, with a correction, a failure and GPS, and without their reports.
"""

import csv
import re
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import csda
from csda.batch.folder import OutputFolder
from csda.corrections.data import load_data
from csda.model.folder import read_config
from csda.photos.decode import Photo
from csda.photos.prepare import prepare
from csda.reports.rows import record_report
from tests.platforms import needs_training

PHOTOS = [f"site-{site}/0001.jpg" for site in (1, 2, 3)]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "stored", tmp_path / "stored")


def stored_mask(stored, photo):
    return np.asarray(Image.open((stored / "out/masks" / photo).with_suffix(".png"))) > 0


def colorspace_from_weights(model, photo):
    torch = needs_training()
    from csda.training.networks import build_model, load_weights

    network = build_model(read_config(model).settings, download=False).eval()
    load_weights(network, model)
    with torch.no_grad():
        y = network(torch.from_numpy(prepare(photo.resized((32, 32)), "unit"))[None]).colorspace
    return y[0].numpy()


def test_a_stored_model_gives_its_masks(stored):
    segmenter = csda.Segmenter(stored / "model")
    for name in PHOTOS:
        mask = segmenter.segment(stored / "photos" / name).mask
        assert (mask == stored_mask(stored, name)).mean() > 0.98


def test_a_stored_models_weights_still_load(stored):
    result = csda.Segmenter(stored / "model").segment(stored / "photos" / PHOTOS[0])
    expected = colorspace_from_weights(stored / "model", result.photo)
    assert result.small_colorspace == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("version", "decoder"), [(1, "join"), (2, "add"), (3, "add")])
def test_a_stored_model_on_an_encoder_gives_its_colorspace_both_ways(stored, version, decoder):
    model, photo = stored / f"encoder-model-{version}", Photo(stored / "photos" / PHOTOS[0])
    settings, expected = read_config(model).settings, np.load(model / "y.npy")
    assert settings.decoder == decoder
    assert csda.Segmenter(model).segment(photo).small_colorspace == pytest.approx(
        expected, abs=1e-3
    )
    assert colorspace_from_weights(model, photo) == pytest.approx(expected, abs=1e-3)


def test_a_stored_model_knows_the_photos_that_it_trained_on(stored, tmp_path):
    (stored / "photos").rename(stored / "images")
    (stored / "out/masks").rename(stored / "masks")
    for photo in stored.glob("images/*/*.jpg"):
        Image.open(photo).save(photo, quality=95)
    assert csda.evaluate(stored, tmp_path / "scores", model=stored / "model")["trained_on"] == 1


def test_stored_results_are_redone_by_a_newer_csda_under_the_same_names(stored):
    masks = [stored_mask(stored, photo) for photo in PHOTOS]
    summary = csda.segment(stored / "photos", stored / "out", model=stored / "model", save="coco")
    assert (summary.reused, summary.segmented, summary.edited) == (0, 3, [])
    assert not (stored / "out/earlier").exists()
    table = (stored / "out/results.csv").read_text()
    assert [row["photo"] for row in csv.DictReader(table.splitlines())] == PHOTOS
    assert (np.array(masks) == [stored_mask(stored, photo) for photo in PHOTOS]).mean() > 0.98


def test_a_stored_review_tells_corrected_accepted_and_untouched_apart(stored):
    dataset = load_data(stored / "review")
    corrected, accepted = dataset.examples
    assert [corrected.name, accepted.name, *dataset.untouched] == PHOTOS
    assert corrected.read_label().sum() == corrected.read_label()[20:30, 10:40].sum() == 300
    assert (accepted.read_label() == stored_mask(stored, accepted.name)).mean() > 0.9
    assert csda.review(stored / "out", stored / "review").added == 0


def table_of(out):
    """The columns that every format has."""
    return [row[:12] for row in csv.reader((out / "results.csv").read_text().splitlines())]


def join_another_card(stored, out, **options):
    """It comes in the first card's slot, and has other names."""
    shutil.rmtree(stored / "card")
    (stored / "photos/site-1").rename(stored / "card")
    return csda.segment(stored / "card", out, model=stored / "model", **options)


def without_cvat_ids(path):
    """Stored exports number their images from 0, and new ones do not."""
    return re.sub(rb'<image id="-?\d+"', b"<image", path.read_bytes())


@pytest.mark.parametrize("name", ["out-1", "out-2"])
def test_stored_results_stay_whole_without_their_card(stored, name):
    out = stored / name
    table, exports = (
        table_of(out),
        ["coco/annotations/instances_default.json", "cvat/annotations.xml"],
    )
    files = [*out.glob("masks/**/*.png"), *out.glob("cutout/**/*.jpg"), *map(out.joinpath, exports)]
    before = [without_cvat_ids(path) for path in files]
    summary = join_another_card(stored, out)
    assert (summary.segmented, summary.corrected, summary.edited) == (1, 1, [])
    assert [row for row in table_of(out) if row[0] != "0001.jpg"] == table
    assert table[1][8:] == ["-53.5", "8.0", "103.0", "2026-05-01T10:00:03"]
    assert [without_cvat_ids(path) for path in files] == before
    assert "empty.jpg" in (out / "report.html").read_text()
    assert not (out / "earlier").exists()


@pytest.mark.parametrize("name", ["out-1", "out-2"])
def test_a_stored_correction_outlasts_a_run_and_is_data(stored, name):
    csda.segment(stored / "card/T01", stored / name, model=stored / "model")
    shutil.rmtree(stored / "card")
    (example,) = load_data(stored / name).examples
    assert example.name == "T01/2.jpg"
    assert example.read_label().sum() == example.read_label()[20:30, 10:40].sum() == 300


def test_format_1_is_read_without_a_write_and_corrected_in_place(stored):
    out = stored / "out-1"
    before, models = sorted(out.rglob("*")), np.asarray(Image.open(out / "masks/T01/1.png")) > 0
    with OutputFolder(out, record_report) as folder:
        assert [row.needs_review for row in folder.rows.values()].count(True) == 2
        assert sorted(out.rglob("*")) == before
        folder.correct("T01/1.jpg", ~models)
        folder.correct("T01/1.jpg", None)
    assert np.array_equal(Image.open(out / "masks/T01/1.png"), models * 255)
    assert sorted(path.name for path in out.glob(".csda/*.*")) == ["record.sqlite", "segment.owner"]


@pytest.mark.parametrize("white", [255, 1])
def test_a_mask_of_format_1_that_was_only_saved_again_is_no_correction(stored, white):
    out = stored / "out-1"
    models = np.asarray(Image.open(out / "masks/T01/1.png")) > 0
    Image.fromarray(models * np.uint8(white)).save(out / "masks/T01/1.png")
    join_another_card(stored, out)
    with OutputFolder(out, record_report) as folder:
        row = folder.rows["T01/1.jpg"]
        assert (row.status, folder.correction_of(row)) == ("ok", None)
        assert np.array_equal(folder.mask(row.photo).to_mask(), models)


def test_a_correction_of_format_1_gets_its_copy_from_any_run_while_its_photo_is_there(stored):
    csda.segment(stored / "photos/site-1", stored / "out-1", model=stored / "model")
    copy = stored / "out-1/corrected/T01/2.jpg"
    assert copy.read_bytes() == (stored / "card/T01/2.jpg").read_bytes()


def test_format_1_without_its_table_takes_gps_from_its_own_photos_alone(stored):
    (stored / "out-1/results.csv").unlink()
    shutil.copy(stored / "card/T01/2.jpg", stored / "card/=3.jpg")
    with OutputFolder(stored / "out-1", record_report) as folder:
        latitudes = [folder.rows[photo].capture.latitude for photo in ("T01/1.jpg", "=3.jpg")]
    assert latitudes == [-51.5, None]


def test_format_1_keeps_the_gps_of_an_edited_table_and_follows_an_edited_mask(stored):
    out = stored / "out-1"
    noted = (out / "results.csv").read_text().replace("\n", ",seen\n")
    (out / "results.csv").write_text(noted)
    Image.new("L", (96, 64), 255).save(out / "masks/T01/1.png")
    join_another_card(stored, out)
    (row,) = (row for row in table_of(out) if row[0] == "T01/1.jpg")
    assert (row[2], row[5], row[8]) == ("corrected", "1.0", "-51.5")
    assert [path.read_text() for path in out.glob("earlier/*/results.csv")] == [noted]


def test_a_stored_cvat_review_takes_its_zip_back(stored, tmp_path):
    folder = stored / "review-cvat-1"
    root = ElementTree.parse(folder / "annotations.xml").getroot()
    root.find("image[@name='T01__1.jpg']")[:] = []
    with zipfile.ZipFile(tmp_path / "task.zip", "w") as archive:
        archive.writestr("annotations.xml", ElementTree.tostring(root))
    assert csda.review(None, folder, import_zip=tmp_path / "task.zip").imported == 1
    truth = load_data(folder)
    assert [(one.name, one.read_label().any()) for one in truth.examples] == [("T01/1.jpg", False)]
    assert truth.untouched == ("=3.jpg",)


def test_a_stored_review_without_its_list_gives_only_what_was_accepted(stored):
    (stored / "review/csda-review.json").unlink()
    assert [example.name for example in load_data(stored / "review").examples] == [
        "site-2__0001.jpg"
    ]
    (stored / "review-cvat-1/csda-review.json").unlink()
    with pytest.raises(csda.CsdaError, match="only the model's own outlines"):
        load_data(stored / "review-cvat-1")
