import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from PIL import Image
from typer.testing import CliRunner

from csda.cli import app, expand_wildcards
from csda.cli.terminal import running
from tests.platforms import needs_training
from tests.videos import write_video


def csda(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def without(modules, *arguments):
    """Run the command where these modules cannot be imported."""
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({modules})); import csda.cli as c; c.main()"
    )
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )


def test_the_status_is_0_when_done_and_1_when_a_photo_failed(scenes, quick_model, tmp_path):
    photos = shutil.copytree(scenes / "images/site-1", tmp_path / "photos")
    command = "segment", photos, "-o", tmp_path / "out", "--model", quick_model
    result = csda(*command)
    assert (result.exit_code, result.stdout) == (0, "")
    (photos / "[red]empty.jpg").touch()
    (photos / "raw.dng").touch()
    result = csda(*command, "--json")
    assert result.exit_code == 1
    assert list(json.loads(result.stdout)["failed"]) == ["[red]empty.jpg"]
    assert "[red]empty.jpg" in result.stderr
    assert "raw.dng" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["segment", "nowhere"], "nowhere does not exist"),
        (["evaluate", "nowhere"], "nowhere"),
        (["train", "nowhere", "--dims", "9"], "dims"),
        (["train", "nowhere", "--config", "none.yaml"], "none.yaml"),
        (["train", "nowhere", "--from", "none"], "not a whole model"),
    ],
)
def test_a_mistake_gives_status_2_and_its_cause(arguments, cause, tmp_path):
    if arguments[0] == "train":
        needs_training()
    result = csda(*arguments, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


def test_segmenting_and_scoring_need_no_training_package(scenes, tmp_path):
    extra = ["torch", "lightning", "timm", "onnx", "safetensors", "scipy", "sklearn"]
    assert without(extra, "segment", scenes / "images", "-o", tmp_path / "a").returncode == 0
    assert without(extra, "evaluate", scenes, "-o", tmp_path / "b").returncode == 0
    result = without(extra, "train", scenes, "-o", tmp_path / "c")
    assert (result.returncode, "pip install '.[train]'" in result.stderr) == (2, True)


def test_for_windows_wildcards_are_expanded_in_photos_and_not_in_exclude(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a_T.JPG", "b.JPG", "card [2]", "card 2"):
        (tmp_path / name).touch()
    options = ["--exclude", "*_T.JPG", "--exclude=*.JPG", "-o", "out"]
    expanded = expand_wildcards(["segment", "*.JPG", "card [2]", "*.png", *options])
    assert expanded == ["segment", "a_T.JPG", "b.JPG", "card [2]", "*.png", *options]


def test_help_imports_nothing_slow():
    result = without(["numpy", "pydantic", "cv2", "onnxruntime", "PIL"], "--help")
    assert (result.returncode, "segment" in result.stdout) == (0, True)


def test_odd_exif_prints_no_python_warning(scenes, tmp_path):
    with Image.open(scenes / "images/site-1/0001.jpg") as photo:
        photo.save(tmp_path / "a.jpg", exif=b"Exif\0\0MM\0*\0\0\0\x08\0\x05")
    result = without([], "segment", tmp_path / "a.jpg", "-o", tmp_path / "out")
    assert (result.returncode, "Warning" in result.stderr) == (0, False)


def test_a_damaged_video_prints_no_lines_of_opencv_or_ffmpeg(quick_model, tmp_path):
    write_video(video := tmp_path / "card/cut.avi")
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    (tmp_path / "card/empty.mp4").touch()
    options = "-o", tmp_path / "out", "--model", quick_model, "--video-every", "1"
    result = without([], "segment", tmp_path / "card", *options)
    assert (result.returncode, result.stderr.count("Failed: ")) == (1, 2)
    assert "[" not in result.stdout + result.stderr


def test_a_log_file_gets_a_line_of_progress_every_half_minute(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr("csda.cli.terminal.time", SimpleNamespace(monotonic=lambda: clock[0]))
    with running() as progress:
        for clock[0] in range(1, 71):
            progress("Training", clock[0], 70)
    assert capsys.readouterr().err == "Training: 30 of 70\nTraining: 60 of 70\n"


def test_adapting_says_when_the_new_model_is_no_better(scenes, tmp_path):
    needs_training()
    (tmp_path / "ruin.yaml").write_text(
        "{steps_per_epoch: 3, batch_size: 2, learning_rate: 3, size: 64}"
    )
    options = "--from", "bundled", "--epochs", 1, "--config", tmp_path / "ruin.yaml", "--json"
    result = csda("train", scenes, "-o", tmp_path / "model", *options)
    scores = json.loads(result.stdout)["adaptation"]
    assert min(scores["held_out"][0], scores["generated"][0]) > 0.6  # At 64 pixels.
    assert max(scores["held_out"][1], scores["generated"][1]) < 0.5
    assert "no better on the held-out photos" in result.stderr


def test_a_progress_bar_counts_to_the_true_total_from_its_first_frame(monkeypatch, capsys):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with running() as progress:
        progress("Segmenting", 1, 18)
    shown = capsys.readouterr().err
    assert ("/18" in shown, "/100" in shown) == (True, False)
