import shutil
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from PIL import Image

from csda import Segmenter
from csda.errors import ModelError, PhotoError
from csda.inference.confidence import confidence
from csda.synthesis.scenes.scene import generate_scene


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter()


def test_the_bundled_model_finds_generated_blades(segmenter):
    scenes = [generate_scene(seed, (600, 400)) for seed in range(9)]
    pairs = [(segmenter.segment(photo).mask, truth) for photo, truth in scenes]
    assert np.median([(a & b).sum() / (a | b).sum() for a, b in pairs]) > 0.95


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
def test_any_size_and_a_flat_colour_give_a_mask_of_that_size(tiny_model, shape, edges):
    result = Segmenter(tiny_model, edges=edges).segment(np.full((*shape, 3), 90, np.uint8))
    assert (result.mask.shape, result.mask.dtype) == (shape, bool)
    assert np.isfinite(result.probability).all()
    assert 0 <= result.confidence <= 1


def test_an_array_that_is_not_8_bit_rgb_is_refused(segmenter):
    with pytest.raises(PhotoError, match="uint8 RGB"):
        segmenter.segment(np.zeros((8, 8, 3)))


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


def test_a_damaged_network_is_named(tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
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
