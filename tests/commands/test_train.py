import csv
import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

pytest.importorskip("torch", reason="the train extra is not installed")

import simplejpeg
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

import csda
from csda.errors import DataError, OutputError, SettingsError, TrainingError
from csda.model.folder import MODEL_FILES, read_config
from csda.photos.decode import Photo
from csda.photos.prepare import prepare
from csda.training.networks import build_model, load_weights
from csda.training.samples import Batch


def history(model):
    return list(csv.DictReader((model / "history.csv").read_text().splitlines()))


def stop_at(step):
    def progress(stage, done, total):
        if stage == "Training" and done == step:
            raise KeyboardInterrupt

    return progress


def test_the_folder_is_whole_and_holds_no_path_or_checkpoint(tiny_model, scenes):
    files = [path for path in tiny_model.rglob("*") if path.is_file() and path.stat().st_size]
    assert sorted(path.name for path in files) == sorted(MODEL_FILES)
    for private in (scenes, Path(torch.__file__).parent, Path(csda.__file__).parent, "0001"):
        assert not any(f"{private}/".encode() in path.read_bytes() for path in files)


def test_the_weights_are_those_of_the_kept_epoch(tiny_model):
    config, scores = read_config(tiny_model), [float(row["val_iou"]) for row in history(tiny_model)]
    assert config.validation_iou == pytest.approx(scores[config.best_epoch - 1], abs=0.02)


def test_an_epoch_at_the_early_size_does_not_win_by_luck(scenes, tiny, tmp_path, monkeypatch):
    falling = iter(torch.linspace(1, 0, 1000))
    monkeypatch.setattr(Batch, "iou", lambda batch, found: next(falling)[None])
    settings = tiny | {"size": 64, "early_size": 32, "epochs": 8, "steps_per_epoch": 1}
    assert csda.train(scenes, tmp_path, **settings).best_epoch == 6


def test_a_dda_models_epochs_are_scored_at_their_tuned_threshold(scenes, tiny, tmp_path):
    summary = csda.train(scenes, tmp_path, method="dda", **tiny)
    best = float(history(tmp_path)[summary.best_epoch - 1]["val_iou"])
    assert read_config(tmp_path).threshold != 0.5
    assert summary.validation_iou == pytest.approx(best, abs=1e-3)


def test_pytorch_and_the_export_agree_from_photo_to_mask(tiny_model, scenes):
    photo, settings = Photo(scenes / "images/site-1/0001.jpg"), read_config(tiny_model).settings
    model = build_model(settings, download=False).eval()
    load_weights(model, tiny_model)
    prepared = torch.from_numpy(prepare(photo.resized((32, 32)), settings.normalisation))
    logits = torch.nn.functional.interpolate(
        model(prepared[None]).logits, (128, 192), mode="bilinear"
    )
    result = csda.Segmenter(tiny_model).segment(photo)
    assert np.allclose(result.probability, logits.sigmoid().detach()[0, 0], atol=1e-4)


@pytest.mark.parametrize("schedule", ["cosine", "plateau"])
def test_a_stopped_run_ends_with_the_weights_of_an_unbroken_one(scenes, tiny, tmp_path, schedule):
    settings = tiny | {"epochs": 4, "schedule": schedule, "size": 64, "early_size": 32}
    csda.train(scenes, tmp_path / "straight", **settings)
    with pytest.raises(KeyboardInterrupt):
        csda.train(scenes, tmp_path / "stopped", progress=stop_at(10), **settings)
    with pytest.raises(OutputError, match="seed"):
        csda.train(scenes, tmp_path / "stopped", **settings, seed=1)
    csda.train(scenes, tmp_path / "stopped", progress=stop_at(1), **settings)
    models = tmp_path / "straight", tmp_path / "stopped"
    torch.testing.assert_close(
        *(load_file(m / "model.safetensors") for m in models), rtol=0, atol=0
    )
    straight, stopped = ([row["val_loss"] for row in history(model)] for model in models)
    assert straight == stopped
    assert len(stopped) == 4


def test_max_minutes_ends_the_run_with_a_validated_model(scenes, tiny, tmp_path):
    csda.train(scenes, tmp_path, **tiny | {"steps_per_epoch": 10**4, "max_minutes": 0.005})
    [row] = history(tmp_path)
    assert 0.005 <= float(row["minutes"]) < 0.5
    assert row["val_iou"]


def test_an_existing_model_is_replaced_only_when_asked_and_only_when_done(
    scenes, tiny, tiny_model, tmp_path
):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    before = [(model / name).read_bytes() for name in MODEL_FILES]
    csda.train(scenes, model, progress=stop_at(1), **tiny)
    with pytest.raises(OutputError, match=r"dims \(4 there, 2 now\)"):
        csda.train(scenes, model, **tiny, dims=2)
    other = shutil.copytree(scenes, tmp_path / "other")
    for mask in other.glob("masks/*/0001.png"):
        Image.open(mask).rotate(180).save(mask)
    with pytest.raises(OutputError, match="the data"):
        csda.train(other, model, **tiny)
    with pytest.raises(OutputError, match="--from and -o"):
        csda.train(scenes, model, start=model)
    with pytest.raises(KeyboardInterrupt):
        csda.train(scenes, model, overwrite=True, progress=stop_at(6), **tiny, dims=2)
    assert [(model / name).read_bytes() for name in MODEL_FILES] == before
    csda.train(scenes, model, overwrite=True, **tiny, dims=2)
    assert csda.Segmenter(model).segment(np.zeros((5, 7, 3), np.uint8)).colorspace.shape == (
        5,
        7,
        2,
    )


def test_adapting_starts_from_the_weights_and_remembers_the_photos(scenes, tiny_model, tmp_path):
    with pytest.raises(SettingsError, match="cannot change"):
        csda.train(scenes, tmp_path, start=tiny_model, dims=2)
    summary = csda.train(
        scenes, tmp_path, start=tiny_model, epochs=1, steps_per_epoch=4, learning_rate=1e-9, seed=5
    )
    assert summary.train_photos + summary.val_photos == 18
    assert set(read_config(tiny_model).trained_on) < set(read_config(tmp_path).trained_on)
    old, new = (load_file(model / "model.safetensors") for model in (tiny_model, tmp_path))
    torch.testing.assert_close(*(weights["colorspace_net.head.weight"] for weights in (old, new)))


def test_a_collapsed_colorspace_stops_the_run(scenes, tiny, tiny_model, tmp_path):
    start = shutil.copytree(tiny_model, tmp_path / "flat")
    weights = load_file(tiny_model / "model.safetensors")
    weights["colorspace_net.head.bias"] -= 30
    save_file(weights, start / "model.safetensors")
    with pytest.raises(TrainingError, match="collapsed"):
        csda.train(scenes, tmp_path / "model", start=start, loss="log", steps_per_epoch=4)
    assert not (tmp_path / "model/config.json").exists()


def test_damaged_photos_are_all_named_before_training(scenes, tiny, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    for photo in data.glob("images/*/000[12].jpg"):
        photo.write_bytes(photo.read_bytes()[:-300])
    with pytest.raises(DataError, match=r"(?s)0001\.jpg.*0002\.jpg"):
        csda.train(data, tmp_path / "model", **tiny)


def test_flags_go_before_the_config_file(scenes, tiny, tiny_model, tmp_path):
    (tmp_path / "settings.yaml").write_text(json.dumps(tiny | {"seed": 7}))
    model = shutil.copytree(tiny_model, tmp_path / "model")
    csda.train(scenes, model, config=tmp_path / "settings.yaml", seed=0)
    with pytest.raises(OutputError, match=r"seed \(0 there, 7 now\)"):
        csda.train(scenes, model, config=tmp_path / "settings.yaml")


def test_no_epoch_decodes_a_photo_and_a_copy_of_a_test_photo_is_left_out(
    scenes, tiny, tmp_path, monkeypatch, caplog
):
    data = shutil.copytree(scenes, tmp_path / "data")
    for kind, suffix in (("images", "jpg"), ("masks", "png")):
        for site, split in enumerate(["train", "val", "test"], 1):
            (data / kind / f"site-{site}").rename(data / kind / split)
        shutil.copy(data / f"{kind}/test/0001.{suffix}", data / f"{kind}/train/copy.{suffix}")
    decode = Mock(wraps=simplejpeg.decode_jpeg)
    monkeypatch.setattr(simplejpeg, "decode_jpeg", decode)
    assert csda.train(data, tmp_path / "model", **tiny).train_photos == 6
    assert decode.call_count == 2 * 19  # For its working copy, and for its signature.
    assert "Leak: train/copy.jpg" in caplog.text


def test_data_given_twice_is_the_same_training_as_once(scenes, tiny, tiny_model, tmp_path):
    (tmp_path / "link").symlink_to(scenes)
    model = shutil.copytree(tiny_model, tmp_path / "model")
    summary = csda.train([scenes, tmp_path / "link", scenes], model, **tiny)
    assert (summary.train_photos, summary.val_photos) == (6, 6)


def test_one_photo_with_two_labels_is_refused(scenes, tiny, tmp_path):
    row = f"{scenes}/images/site-1/0001.jpg,{scenes}/masks/site-2/0001.png"
    (tmp_path / "other.csv").write_text(f"image,mask\n{row}")
    with pytest.raises(DataError, match=r"0001\.jpg is in two DATA"):
        csda.train([scenes, tmp_path / "other.csv"], tmp_path / "model", **tiny)


def test_a_refused_run_leaves_nothing_behind(scenes, tiny, tmp_path):
    with pytest.raises(SettingsError, match="no_such_encoder"):
        csda.train(scenes, tmp_path / "models/new", **tiny | {"encoder": "no_such_encoder"})
    assert list(tmp_path.iterdir()) == []


def test_a_full_gpu_is_an_error_that_names_the_way_out(scenes, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("csda.training.loop.total_loss", Mock(side_effect=torch.OutOfMemoryError))
    with pytest.raises(TrainingError, match="lower batch_size"):
        csda.train(scenes, tmp_path / "model", **tiny)
