"""One output folder, filled from card after card."""

import errno
import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from typer.testing import CliRunner

from csda.batch import moves
from csda.batch.job import Job
from csda.cli import app
from csda.errors import OutputError

FIRST, SECOND = {"a.jpg": 1, "b.jpg": 2}, {"c.jpg": 3, "d.jpg": 4}


def stop_after(photos, stop):
    def progress(stage, done, total):
        if done == photos:
            stop()

    return progress


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.mark.parametrize("slot", ["slot", "other"])
@pytest.mark.parametrize("options", [{}, {"model": "thick", "save": "overlay"}])
def test_a_second_card_leaves_the_first_as_it_was(crew, slot, options):
    crew.card("slot", FIRST)
    crew.run("slot", save="cutout")
    files, rows = crew.files(), crew.rows()
    crew.eject("slot")
    crew.card(slot, SECOND)
    crew.run(slot, **options)
    after = crew.files()
    assert {name for name in files if files[name] != after[name]} == {"results.csv", "report.html"}
    assert {photo: crew.rows()[photo] for photo in FIRST} == rows
    assert crew.column("latitude") == {f"{n}.jpg": f"{i}.0" for i, n in enumerate("abcd", 1)}


def test_the_model_column_says_what_made_each_mask(crew):
    crew.card("one", FIRST)
    crew.run("one", corrections=crew.labels({2: crew.band(5)}))
    crew.card("two", {"c.jpg": 3})
    (crew.folder / "two/empty.jpg").touch()
    crew.run("two", model="thick")
    assert crew.column("model") == {
        "a.jpg": "thin@7468696e",
        "b.jpg": "correction",
        "c.jpg": "thick@74686963",
        "empty.jpg": "",
    }
    assert list(crew.rows()["a.jpg"])[11:14] == ["time", "needs_review", "model"]


def test_a_newer_csda_redoes_its_photos_and_keeps_the_others(crew, monkeypatch):
    crew.card("one", FIRST)
    crew.card("two", SECOND)
    crew.run("one", save="cutout")
    crew.run("two", save="cutout")
    crew.eject("one")
    assert crew.run("two", save="cutout").segmented == 0
    monkeypatch.setattr("csda.commands.segment.version", lambda _: "99.0")
    assert crew.run("two", save="cutout").segmented == 2
    assert (len(crew.rows()), len(list(crew.out.glob("cutout/*")))) == (4, 4)


def test_the_same_names_without_a_time_send_the_first_card_to_earlier(crew):
    crew.card("slot", FIRST, clock=False)
    crew.run("slot", save="cutout")
    cutout = crew.files()["cutout/b.jpg"]
    crew.edit("masks/a.png", crew.band(3))
    crew.card("slot", {"a.jpg": 7, "b.jpg": 8}, clock=False)
    assert crew.run("slot").edited == []
    assert crew.shows("masks/a.png", crew.bar(7))
    assert crew.column("latitude") == {"a.jpg": "7.0", "b.jpg": "8.0"}
    assert crew.shows("earlier/1/masks/a.png", crew.band(3))
    assert crew.shows("earlier/1/masks/b.png", crew.bar(2))
    assert crew.files()["earlier/1/cutout/b.jpg"] == cutout
    assert crew.rows("earlier/1")["b.jpg"]["latitude"] == "2.0"

    crew.card("slot", FIRST, clock=False)
    crew.run("slot")
    assert crew.shows("masks/a.png", crew.band(3))
    assert crew.column("status") == {"a.jpg": "corrected", "b.jpg": "ok"}


def test_another_photo_of_the_same_size_and_file_time_is_not_mistaken(crew):
    path = crew.photo("slot/a.jpg", 20, clock=False)
    crew.run("slot")
    before = path.stat()
    crew.photo("slot/a.jpg", 21, clock=False)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    crew.run("slot")
    assert crew.shows("masks/a.png", crew.bar(21))


def test_prune_makes_room_for_a_card_with_the_same_names(crew):
    crew.card("slot", FIRST)
    crew.run("slot")
    crew.card("slot", {"a.jpg": 7})
    with pytest.raises(OutputError, match="another card"):
        crew.run("slot")
    crew.run("slot", prune=True)
    assert crew.column("latitude") == {"a.jpg": "7.0"}
    assert [row["latitude"] for row in crew.rows("earlier/1").values()] == ["1.0", "2.0"]


def test_prune_takes_what_is_gone_or_excluded_and_nothing_else(crew):
    crew.card("gone", {"g.jpg": 9})
    crew.card("there", SECOND)
    crew.card("slot", FIRST)
    for slot in ("gone", "there", "slot"):
        crew.run(slot)
    crew.eject("gone")
    crew.run("slot", exclude="b.jpg", prune=True)
    assert (list(crew.rows()), list(crew.rows("earlier/1"))) == (
        ["a.jpg", "c.jpg", "d.jpg"],
        ["b.jpg", "g.jpg"],
    )


def test_ctrl_c_keeps_the_first_cards_gps_and_shows_what_was_finished(crew):
    crew.card("slot", FIRST)
    crew.run("slot")
    crew.card("slot", SECOND | {"e.jpg": 5})
    with pytest.raises(KeyboardInterrupt):
        crew.run("slot", progress=stop_after(2, press_ctrl_c))
    assert list(crew.column("latitude").values()) == ["1.0", "2.0", "3.0", "4.0"]
    assert crew.run("slot").segmented == 1


def test_a_full_disk_keeps_the_first_cards_gps(crew, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    crew.card("slot", FIRST)
    crew.run("slot")
    before = crew.files()
    crew.card("slot", SECOND)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", refuse)
        with pytest.raises(OSError, match="No space"):
            crew.run("slot")
    assert crew.files() == before
    crew.run("slot")
    assert list(crew.column("latitude").values()) == ["1.0", "2.0", "3.0", "4.0"]


def test_a_table_that_is_open_in_a_spreadsheet_is_named_and_written_later(crew, monkeypatch):
    crew.card("slot", {"a.jpg": 1})
    crew.run("slot")
    crew.photo("slot/b.jpg", 2)
    replace = Path.replace

    def as_on_windows(path, target):
        if target.name == "results.csv":
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        with pytest.raises(PermissionError, match=r"results\.csv cannot be replaced.*close it"):
            crew.run("slot")
    assert crew.run("slot").reused == 2
    assert list(crew.rows()) == ["a.jpg", "b.jpg"]


def test_a_record_that_cannot_grow_is_named_and_loses_nothing(crew, monkeypatch):
    def connect_to_a_full_disk(path, *arguments, connect=sqlite3.connect, **options):
        database = connect(path, *arguments, **options)
        if path != ":memory:":
            database.execute("PRAGMA max_page_count = 1")
        return database

    crew.card("slot", FIRST)
    crew.run("slot")
    crew.card("slot", {f"{number}.jpg": number for number in range(3, 24)})
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_to_a_full_disk)
        with pytest.raises(OutputError, match=r"record\.sqlite.*full"):
            crew.run("slot")
    crew.run("slot")
    assert sorted(map(float, crew.column("latitude").values())) == list(range(1, 24))


def test_a_card_that_drops_out_during_a_repeat_run_loses_nothing(crew, monkeypatch):
    def eject_first(job, task, work=Job.__call__):
        crew.eject("slot")
        return work(job, task)

    crew.card("slot", FIRST)
    crew.run("slot", save="cutout")
    before = crew.files()
    monkeypatch.setattr(Job, "__call__", eject_first)
    assert list(crew.run("slot", model="thick").failed) == list(FIRST)
    assert crew.files() == before


def test_a_card_that_is_swapped_during_a_run_lands_on_no_row(crew, monkeypatch):
    def swap_first(job, task, work=Job.__call__):
        crew.photo("slot/a.jpg", 9)
        return work(job, task)

    crew.card("slot", {"a.jpg": 1})
    crew.run("slot")
    before = crew.files()
    monkeypatch.setattr(Job, "__call__", swap_first)
    assert crew.run("slot", model="thick").failed == {"a.jpg": "it changed during the run"}
    assert crew.files() == before


def test_failures_outlast_other_runs_and_a_folder_run_again_keeps_its_place(crew):
    crew.card("slot", {"T01/a.jpg": 1, "T02/a.jpg": 2})
    for folder in ("T01", "T02"):
        (crew.folder / "slot" / folder / "bad.jpg").touch()
    crew.run("slot")
    crew.photo("slot/T01/bad.jpg", 3)
    crew.photo("slot/T01/new.jpg", 4)
    crew.photo("slot/T03/a.jpg", 5)
    summary = crew.run("slot/T01")
    assert (summary.segmented, summary.reused, summary.failed) == (2, 1, {})
    crew.run("slot/T03/a.jpg")
    crew.card("other", {"c.jpg": 6})
    crew.run("other")
    assert crew.column("mask") == {
        "T01/a.jpg": "masks/T01/a.png",
        "T01/bad.jpg": "masks/T01/bad.png",
        "T01/new.jpg": "masks/T01/new.png",
        "T02/a.jpg": "masks/T02/a.png",
        "T02/bad.jpg": "",
        "T03/a.jpg": "masks/T03/a.png",
        "c.jpg": "masks/c.png",
    }
    assert "<dt>Failed<dd>1<" in (crew.out / "report.html").read_text("utf-8")


def test_an_unreadable_folder_stays_in_the_report_until_it_is_read(crew, monkeypatch):
    def refuse(path, scandir=os.scandir):
        if str(path).endswith("T02"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    crew.card("slot", {"T01/a.jpg": 1, "T02/a.jpg": 2})
    crew.card("other", SECOND)
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        crew.run("slot")
    for slot, is_listed in (("other", True), ("slot/T01", True), ("slot", False)):
        crew.run(slot)
        assert ("Permission denied" in (crew.out / "report.html").read_text("utf-8")) == is_listed


@pytest.mark.parametrize("moved", ["slot", "out"])
def test_a_folder_run_again_keeps_its_place_after_a_move(crew, moved):
    crew.card("slot", {"T01/a.jpg": 1, "T02/a.jpg": 2})
    crew.run("slot")
    (crew.folder / "disk").mkdir()
    place = (crew.folder / moved).rename(crew.folder / "disk" / moved)
    card, crew.out = ("disk/slot", crew.out) if moved == "slot" else ("slot", place)
    crew.photo(f"{card}/T02/0.jpg", 3)
    assert crew.run(f"{card}/T02").segmented == 1
    assert crew.column("latitude") == {"T01/a.jpg": "1.0", "T02/a.jpg": "2.0", "T02/0.jpg": "3.0"}


def move(crew, name, to):
    (crew.folder / to).parent.mkdir(parents=True, exist_ok=True)
    (crew.folder / name).rename(crew.folder / to)


def test_an_out_that_is_copied_with_its_photos_follows_the_copies(make_crew, tmp_path):
    first = make_crew(tmp_path / "laptop")
    first.card("slot", {"a.jpg": 1})
    first.run("slot")
    copy = make_crew(shutil.copytree(first.folder, tmp_path / "disk/backup"))
    copy.card("other", {"b.jpg": 2})
    copy.run("other")
    first.eject("slot")
    copy.run("other", prune=True)
    assert list(copy.rows()) == ["a.jpg", "b.jpg"]


def test_a_run_on_the_parent_of_moved_cards_adds_no_second_rows(crew):
    crew.card("slot", {"a.jpg": 1, "T02/a.jpg": 2})
    crew.run("slot")
    move(crew, "slot", "disk/monday")
    crew.photo("disk/tuesday/a.jpg", 3)
    summary = crew.run("disk")
    assert (summary.reused, summary.segmented) == (2, 1)
    assert crew.column("latitude") == {"a.jpg": "1.0", "T02/a.jpg": "2.0", "tuesday/a.jpg": "3.0"}
    assert crew.run("disk/monday", prune=True).reused == 2


def test_a_copy_of_a_folder_that_is_still_there_gets_rows_of_its_own(crew):
    crew.card("slot", {"T01/a.jpg": 1})
    crew.run("slot")
    crew.card("copy", {"a.jpg": 1})
    crew.run("copy")
    assert list(crew.rows()) == ["T01/a.jpg", "a.jpg"]


def test_a_masks_name_never_changes(crew):
    crew.card("slot", {"T01/a.jpg": 1})
    crew.run("slot/T01")
    crew.photo("slot/T01/a.png", 2)
    crew.run("slot/T01")
    crew.photo("slot/T02/a.jpg", 3)
    crew.run("slot")
    masks = {"a.jpg": "masks/a.png", "a.png": "masks/a.png.png", "T02/a.jpg": "masks/T02/a.png"}
    assert crew.column("mask") == masks


def test_identical_files_each_keep_their_row_and_mask(crew):
    crew.card("slot", {"a.jpg": 1, "b.jpg": 1})
    crew.run("slot")
    crew.edit("masks/b.png", crew.band(4))
    crew.run("slot")
    assert crew.column("status") == {"a.jpg": "ok", "b.jpg": "corrected"}
    assert crew.shows("masks/a.png", crew.bar(1))


@pytest.mark.parametrize(
    "cut",
    [lambda c: b"", lambda c: c[:3], lambda c: c[:-9], lambda c: c[:30].ljust(len(c), b"\0")],
    ids=["empty", "three bytes", "short", "zeros"],
)
def test_files_that_a_power_cut_spoilt_are_redone_and_are_no_edits(crew, cut):
    crew.card("slot", FIRST)
    crew.run("slot", save="cutout,labelme,yolo")
    before = crew.files()
    for name, content in before.items():
        (crew.out / name).write_bytes(cut(content))
    summary = crew.run("slot", save="cutout,labelme,yolo")
    assert (summary.segmented, summary.edited, summary.corrected) == (2, [], 0)
    assert {name: crew.files()[name] for name in before} == before


def test_a_spoilt_mask_comes_back_from_the_record_though_its_card_is_gone(crew):
    crew.card("slot", FIRST)
    crew.run("slot")
    (crew.out / "masks/a.png").write_bytes(b"")
    crew.card("slot", SECOND)
    crew.run("slot")
    assert crew.shows("masks/a.png", crew.bar(1))


def test_a_file_that_we_did_not_write_is_set_aside_and_is_no_correction(crew):
    crew.card("slot", FIRST)
    crew.run("slot")
    crew.edit("masks/c.png", crew.band(1))
    crew.card("slot", SECOND)
    assert crew.run("slot").corrected == 0
    assert crew.shows("earlier/1/masks/c.png", crew.band(1))


def test_a_mask_that_a_stopped_run_had_not_yet_replaced_is_no_edit(crew, monkeypatch):
    def die(*_):
        raise SystemExit

    crew.card("slot", {"a.jpg": 1})
    crew.run("slot")
    with monkeypatch.context() as patch:
        patch.setattr(moves, "_rename", die)
        with pytest.raises(SystemExit):
            crew.run("slot", model="thick")
    assert crew.shows("masks/a.png", crew.bar(1))
    result = CliRunner().invoke(app, ["check", str(crew.out)])
    assert "holds no corrections" in result.stderr
    assert crew.run("slot", model="thick").reused == 1
    assert crew.shows("masks/a.png", crew.bar(1, "thick"))


def test_an_export_covers_the_cards_that_came_before_it(crew):
    crew.card("slot", FIRST)
    crew.run("slot")
    crew.card("slot", {"c.jpg": 3})
    crew.run("slot", save="coco")
    coco = json.loads(crew.files()["coco/annotations/instances_default.json"])
    names = {image["id"]: image["file_name"] for image in coco["images"]}
    boxes = {names[found["image_id"]]: found["bbox"][0] for found in coco["annotations"]}
    assert boxes == {"a.jpg": 1, "b.jpg": 2, "c.jpg": 3}


def test_a_record_that_names_a_file_outside_its_folder_is_refused(crew):
    crew.card("slot", FIRST)
    crew.run("slot")
    with sqlite3.connect(crew.out / ".csda/record.sqlite") as database:
        database.execute("UPDATE rows SET row = replace(row, 'previews/', '../slot/')")
    database.close()
    with pytest.raises(OutputError, match="outside its folder"):
        crew.run("slot", model="thick")
    assert (crew.folder / "slot/a.jpg").exists()


def test_photos_that_need_review_are_counted_and_their_cutouts_are_whole(crew):
    crew.card("slot", {"sure.jpg": 20, "unsure.jpg": 26, "none.jpg": 30})
    command = ["segment", "slot", "-o", "out", "--model", "thin", "--save", "cutout", "--json"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(crew.folder)
        result = CliRunner().invoke(app, command)
    summary = json.loads(result.stdout)
    assert (summary["needs_review"], summary["whole_cutouts"]) == (2, 2)
    assert "2 photos need review" in result.stderr
    assert "2 cutouts keep the whole frame" in result.stderr
    assert list(crew.column("needs_review").values()) == ["true", "false", "true"]
    report = (crew.out / "report.html").read_text("utf-8")
    assert "<dt>No blade<dd>0<" in report
    assert "<dt>To review<dd>2<" in report

    def corners():
        return [crew.read(f"cutout/{name}.jpg")[0, 0] > 99 for name in ("sure", "unsure", "none")]

    assert corners() == [False, True, True]
    assert crew.run("slot", save="cutout", cut_all=True).whole_cutouts == 0
    assert corners() == [False, False, False]
    crew.edit("masks/unsure.png", crew.band(20))
    assert crew.run("slot", save="cutout").needs_review == 1
    assert (corners(), crew.column("needs_review")["unsure.jpg"]) == ([False, False, True], "false")
