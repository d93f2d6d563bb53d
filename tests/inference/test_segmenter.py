import io
import itertools
import pickle
import shutil
import subprocess
import sys

import cv2
import numpy as np
import onnxruntime
import pytest
from PIL import Image

from csda import CsdaError, Segmenter
from csda.errors import ModelError, PhotoError
from csda.inference.confidence import confidence
from csda.model.folder import BUNDLED
from csda.synthesis.scenes.scene import generate_scene
from csda.threads import usable_cores


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter()


def test_the_bundled_model_finds_generated_blades(segmenter):
    scenes = [generate_scene(seed, (600, 400)) for seed in range(9)]
    pairs = [(segmenter.segment(photo).mask, truth) for photo, truth in scenes]
    assert np.median([(a & b).sum() / (a | b).sum() for a, b in pairs]) > 0.95


@pytest.mark.parametrize("quarters", range(4))
def test_a_blade_that_leaves_the_frame_is_masked_up_to_the_border(segmenter, quarters):
    photo = np.linspace((70, 120, 200), (150, 190, 235), 403)[:, None].repeat(301, 1)
    truth = np.zeros((403, 301), np.uint8)
    cv2.fillPoly(truth, [np.array([(125, 0), (175, 0), (200, 402), (100, 402)])], 1)
    photo[truth > 0] = 228
    mask = segmenter.segment(np.rot90(photo, quarters).astype(np.uint8, "C")).mask
    borders = np.rot90(mask, -quarters)[[0, -1]]
    assert (borders != truth[[0, -1]]).sum(1).max() <= 10


def test_a_path_an_image_and_an_array_give_one_result(segmenter, tmp_path):
    photo, _ = generate_scene(1, (403, 301))
    Image.fromarray(photo).save(tmp_path / "a.png")
    result = segmenter.segment(photo)
    for source in (tmp_path / "a.png", str(tmp_path / "a.png"), Image.fromarray(photo)):
        assert np.array_equal(segmenter.segment(source).mask, result.mask)
    assert (result.mask != (result.probability > 0.5)).sum() <= 2
    assert result.colorspace.shape == (301, 403, 4)


@pytest.mark.parametrize("edges", ["fast", "fine"])
@pytest.mark.parametrize("shape", [(1, 1), (403, 301), (100, 1000), (3, 40000)])
def test_any_size_and_a_flat_colour_give_a_mask_of_that_size(quick_model, shape, edges):
    result = Segmenter(quick_model, edges=edges).segment(np.full((*shape, 3), 90, np.uint8))
    assert (result.mask.shape, result.mask.dtype) == (shape, bool)
    assert np.isfinite(result.probability).all()
    assert 0 <= result.confidence <= 1


def test_bytes_and_open_files_give_the_result_of_their_path(segmenter, tmp_path):
    path = tmp_path / "a.jpg"
    Image.fromarray(generate_scene(1, (400, 300))[0]).resize((1600, 1200)).save(path)
    expected, content = segmenter.segment(path), path.read_bytes()
    with path.open("rb") as file:
        for source in (content, bytearray(content), memoryview(content), io.BytesIO(content), file):
            # The logits would differ after a decode at another scale.
            assert np.array_equal(segmenter.segment(source).logits, expected.logits)


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (np.zeros((8, 8, 3)), "uint8 RGB"),
        (None, "of type NoneType"),
        (7, "of type int"),
        (["a.jpg"], "of type list"),
        (b"", "empty"),
        (b"\xff\xd8\xff" + bytes(9999), "not a JPEG"),
        (io.StringIO("a"), '"rb"'),
        ("/9j/" * 9999, "cannot be read"),
    ],
    ids=range(8),
)
def test_a_wrong_photo_gets_a_short_error(segmenter, photo, cause):
    with pytest.raises(PhotoError, match=cause) as error:
        segmenter.segment(photo)
    assert len(str(error.value)) < 150


@pytest.mark.parametrize("options", [{"model": 3}, {"threads": "all"}, {"edges": b"x" * 999}])
def test_a_wrong_setting_gets_a_short_error(options):
    with pytest.raises(CsdaError, match=r"^.{20,120}$"):
        Segmenter(**options)


def test_many_results_come_in_order_even_from_an_array_that_is_reused(segmenter):
    photos = [generate_scene(seed, (120, 80))[0] for seed in range(5)]

    def camera(frame=photos[0].copy()):  # noqa: B008
        for photo in photos:
            frame[:] = photo
            yield frame

    for photo, result in zip(photos, segmenter.segment_many(camera()), strict=True):
        assert np.allclose(result.logits, segmenter.segment(photo).logits, atol=1e-3)


def test_only_a_few_of_many_photos_are_read_ahead(segmenter):
    taken = itertools.count()
    next(segmenter.segment_many(np.zeros((9, 9, 3), np.uint8) for _ in taken))
    assert next(taken) <= 4 * usable_cores()


def test_one_bad_photo_of_many_is_raised_or_yielded_in_its_place(segmenter):
    photos = [Image.new("RGB", (9, 9)), "missing.jpg", None, Image.new("RGB", (5, 5))]
    results = segmenter.segment_many(photos)
    assert next(results).mask.shape == (9, 9)
    with pytest.raises(PhotoError, match=r"missing\.jpg"):
        next(results)
    outcomes = segmenter.segment_many(photos, keep_going=True)
    assert [isinstance(outcome, PhotoError) for outcome in outcomes] == [False, True, True, False]


@pytest.mark.parametrize("one", ["a.jpg", b"ab", io.BytesIO(), np.zeros((9, 9, 3), np.uint8), None])
def test_one_photo_is_not_taken_for_many(segmenter, one):
    with pytest.raises(CsdaError, match="use segment"):
        segmenter.segment_many(one)


def test_a_segmenter_pickles_with_its_model_and_settings(tmp_path):
    model = shutil.copytree(BUNDLED, tmp_path / "model")
    photo, segmenter = generate_scene(1, (120, 80))[0], Segmenter(model, edges="fine")
    shutil.rmtree(model)
    copy = pickle.loads(pickle.dumps(segmenter))
    assert np.array_equal(copy.segment(photo).logits, segmenter.segment(photo).logits)


def test_confidence_falls_with_the_share_of_undecided_pixels():
    logits = np.full((100, 100), -9, np.float32)
    assert confidence(logits) == 1
    logits[:20] = 9
    assert confidence(logits) == 1
    logits[:10] = 0.5
    assert confidence(logits) == pytest.approx(0.5, abs=0.03)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA")
def test_cuda_never_falls_back_to_the_cpu():
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        Segmenter(device="cuda")


def test_a_damaged_network_is_named(quick_model, tmp_path):
    model = shutil.copytree(quick_model, tmp_path / "model")
    (model / "model.onnx").write_text("version https://git-lfs")
    with pytest.raises(ModelError, match=r"model\.onnx"):
        Segmenter(model)


def test_telemetry_is_off_before_onnx_runtime_loads():
    script = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
from csda import Segmenter
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"
