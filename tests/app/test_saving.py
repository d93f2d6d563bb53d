"""No change is lost or misplaced, whatever else happens to the folder."""

import shutil
import signal
import socket
import sys

import pytest
from typer.testing import CliRunner

import csda
from csda.batch.folder import OutputFolder
from csda.cli import app as command
from csda.labels.masks import read_prediction
from csda.reports.rows import record_report

PHOTO, OTHER = "T1/sure.jpg", "T2/missed.jpg"
TEN_PIXELS = [5, 15]


def test_changes_that_wait_for_a_run_outlast_a_kill_and_yield_to_newer_ones(app):
    with OutputFolder(app.out, record_report) as folder:
        with folder.writing():
            for photo in (PHOTO, OTHER):
                assert app.edit(photo, mask=TEN_PIXELS)["trouble"] == "busy"
                told = b"1 earlier change waits" if photo == PHOTO else b"2 earlier changes wait"
                assert told in app.ask("")[1]
            app.kill()
        folder.correct(OTHER, app.truth(OTHER))
    assert app.row(PHOTO)["status"] == "ok"
    app.start()
    app.ask("")
    assert (app.row(PHOTO)["status"], app.mask(PHOTO).sum()) == ("corrected", 10)
    assert (app.mask(OTHER) == app.truth(OTHER)).all()
    (kept,) = app.out.glob("earlier/unsaved/T2/missed-*.png")
    assert read_prediction(kept).sum() == 10


@pytest.mark.parametrize("answer", ["none", "keep", "discard"])
def test_a_change_that_conflicts_is_kept_until_the_person_has_chosen(app, answer):
    app.edit(PHOTO, mask=[5, 8])
    conflict = app.edit(PHOTO, mask=TEN_PIXELS)
    assert conflict["trouble"] == "conflict"
    if answer == "keep":
        saved = app.edit(PHOTO, mask=TEN_PIXELS, version=conflict["version"])
        app.edit(PHOTO, mask=[5, 25], version=saved["version"])
    if answer == "discard":
        app.ask(app.path(PHOTO) + "/unsaved?version=", method="DELETE")
    app.ask("")
    kept = [read_prediction(path).sum() for path in app.out.glob("earlier/unsaved/T1/*.png")]
    assert kept == ([10] if answer == "none" else [])
    assert app.mask(PHOTO).sum() == (20 if answer == "keep" else 3)


def test_an_edit_never_lands_on_a_photo_that_took_the_name(app):
    old = app.path(PHOTO)
    assert app.ask(old + "/overview")[0] == 200
    shutil.copy(app.folder / "card" / OTHER, app.folder / "card" / PHOTO)
    csda.segment(app.folder / "card" / PHOTO, app.out)
    assert b"Reload the page" in app.ask(old, {"version": "", "mask": TEN_PIXELS})[1]
    assert app.row(PHOTO)["status"] == "ok"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends no Ctrl-C to one process")
def test_ctrl_c_ends_it_cleanly_and_a_discarded_change_stays_so(app):
    with OutputFolder(app.out, record_report) as folder, folder.writing():
        app.edit(PHOTO, mask=TEN_PIXELS)
        app.edit(OTHER, mask=TEN_PIXELS)
        app.ask(app.path(PHOTO) + "/unsaved?version=", method="DELETE")
    app.process.send_signal(signal.SIGINT)
    assert app.process.wait(30) == 0
    assert [app.row(photo)["status"] for photo in (PHOTO, OTHER)] == ["ok", "corrected"]
    assert not (app.out / ".csda/unsaved").exists()


def test_mistakes_on_the_command_line_get_a_message(segmented, tmp_path):
    out = str(segmented / "out")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {
            "holds no results": [str(tmp_path / "nowhere")],
            "Give OUT": [],
            "need -o DIR": [out, "--worst", "3"],
            "takes no -o": [out, "-o", str(tmp_path / "fixes"), "--port", "8000"],
            "Port 70000 cannot be used": [out, "--port", "70000"],
            "Leave out --port": [out, "--port", str(taken.getsockname()[1])],
        }
        for message, arguments in mistakes.items():
            result = CliRunner().invoke(command, ["review", *arguments])
            assert (result.exit_code, message in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())
