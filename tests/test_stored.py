"""Folders of each format, which every later release must read. Never change one in `stored/`.

They come from generated photos. The model's threshold is set so that its masks are not uniform,
and its report, which nothing reads, is left out for its size.
"""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import csda
from csda.corrections.data import load_data
from csda.model.folder import read_config
from csda.photos.decode import Photo
from csda.photos.prepare import prepare
from csda.training.networks import build_model, load_weights

PHOTOS = [f"site-{site}/0001.jpg" for site in (1, 2, 3)]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "stored", tmp_path / "stored")


def stored_mask(stored, photo):
    return np.asarray(Image.open((stored / "out/masks" / photo).with_suffix(".png"))) > 0


def test_a_stored_model_gives_its_masks_and_its_weights_still_load(stored):
    config, segmenter = read_config(stored / "model"), csda.Segmenter(stored / "model")
    network = build_model(config.settings, download=False).eval()
    load_weights(network, stored / "model")
    for name in PHOTOS:
        photo = Photo(stored / "photos" / name)
        result = segmenter.segment(photo)
        assert (result.mask == stored_mask(stored, name)).mean() > 0.98
        with torch.no_grad():
            y = network(torch.from_numpy(prepare(photo.resized((32, 32)), "unit"))[None]).colorspace
        assert result.small_colorspace == pytest.approx(y[0].numpy(), abs=1e-3)


@pytest.mark.parametrize(("version", "decoder"), [(1, "join"), (2, "add")])
def test_a_stored_model_on_an_encoder_gives_its_colorspace_both_ways(stored, version, decoder):
    model, photo = stored / f"encoder-model-{version}", Photo(stored / "photos" / PHOTOS[0])
    settings, expected = read_config(model).settings, np.load(model / "y.npy")
    assert settings.decoder == decoder
    network = build_model(settings, download=False).eval()
    load_weights(network, model)
    with torch.no_grad():
        y = network(torch.from_numpy(prepare(photo.resized((32, 32)), "unit"))[None]).colorspace
    assert y[0].numpy() == pytest.approx(expected, abs=1e-3)
    assert csda.Segmenter(model).segment(photo).small_colorspace == pytest.approx(
        expected, abs=1e-3
    )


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
