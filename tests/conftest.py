import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import csda
from csda.synthesis.scenes.folder import write_scenes
from tests.platforms import needs_training

os.environ["HF_HUB_OFFLINE"] = "1"  # Tests download no weights.

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def real_data():
    """The folder of real photos, which are not in the repository."""
    if not os.environ.get("CSDA_DATA"):
        pytest.skip("CSDA_DATA names no folder of real photos")
    return Path(os.environ["CSDA_DATA"])


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """Generated DATA: `images/` beside `masks/`, three sites of six photos. Do not write to it."""
    folder = tmp_path_factory.mktemp("scenes")
    write_scenes(folder, sites=3, photos_a_site=6, size=(192, 128))
    return folder


@pytest.fixture(scope="session")
def tiny():
    """Settings that train in a second or two."""
    return {
        "postprocessing": (),
        "size": 32,
        "encoder": None,
        "widths": (4, 8),
        "segmentation_widths": (4,),
        "epochs": 2,
        "steps_per_epoch": 4,
        "batch_size": 4,
        "hard_validation": False,
    }


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, scenes, tiny):
    """A model folder trained on `scenes`. It is whole, but not good. Do not write to it."""
    needs_training()
    folder = tmp_path_factory.mktemp("tiny") / "model"
    csda.train(scenes, folder, **tiny)
    return folder


@pytest.fixture(scope="session")
def quick_model():
    """As `tiny_model`, for tests that need no training. Do not write to it."""
    return Path(__file__).parent / "stored/model"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CSDA_CHROMIUM", "chromium"))
    if chromium is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("there is no chromium on PATH, and CSDA_CHROMIUM names none")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
