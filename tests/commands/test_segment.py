import csv
import json
import os
import shutil
import struct
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

import csda
from csda.batch.names import output_stems
from csda.errors import ModelError, OutputError, PhotoError
from csda.files import claim_folder
from csda.model.folder import BUNDLED
from tests.platforms import file_name


def write_photo(path, seed=0, size=(60, 40), time=None, gps=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    if time:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    if gps:
        exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (56, 26, 24), 3: "E", 4: (8, 9, 0)})
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)
    Image.fromarray(pixels).save(path, exif=exif)
    return path


def rows(out):
    with (out / "results.csv").open(encoding="utf-8", newline="") as file:
        return {row["photo"]: row for row in csv.DictReader(file)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def card(tmp_path):
    for seed, name in enumerate(["T01/a.jpg", "T01/b.jpg", "T02/a.jpg"]):
        write_photo(tmp_path / "card" / name, seed, time=f"2026:05:01 10:00:0{seed}", gps=True)
    return tmp_path / "card"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(card, out, quick_model):
    return lambda photos=card, **options: csda.segment(
        photos, out, **{"model": quick_model} | options
    )


def test_masks_and_rows_agree_with_the_segmenter(scenes, out):
    summary = csda.segment(scenes / "images" / "site-1", out)
    assert (summary.photos, summary.segmented, summary.failed) == (6, 6, {})
    segmenter = csda.Segmenter()
    for photo, row in rows(out).items():
        result = segmenter.segment(scenes / "images" / "site-1" / photo)
        mask = Image.open(out / row["mask"])
        assert (mask.mode, row["width"], row["height"]) == ("L", "192", "128")
        assert np.array_equal(mask, result.mask * 255)
        assert float(row["blade_fraction"]) == pytest.approx(result.mask.mean(), abs=1e-6)


def test_photos_that_would_share_a_name_get_a_mask_each(run, card, out):
    names = {"T01/a.png": (11, 5), "T01/B.jpg": (12, 5), "Høvsøre/叶片 é.JPG": (13, 5)}
    for name, size in names.items():
        write_photo(card / name, size=size)
    run()
    table = rows(out)
    assert table["T01/a.jpg"]["mask"] == "masks/T01/a.jpg.png"
    assert table["T02/a.jpg"]["mask"] == "masks/T02/a.png"
    assert len({row["mask"].lower() for row in table.values()}) == 6
    assert {name: Image.open(out / table[name]["mask"]).size for name in names} == names


@pytest.mark.parametrize(("tag", "kind"), [(ExifTags.GPS.GPSAltitude, 5), (0x8825, 4)])
def test_damaged_gps_costs_neither_the_mask_nor_the_cutout_nor_the_time(run, card, out, tag, kind):
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (5.0, 0.0, 0.0), 3: "E", 4: (8.0, 0.0, 0.0), 6: 3.0}
    exif[0x8769] = {0x9003: "2026:05:01 10:00:00"}
    whole, too_long = (struct.pack(">HHI", tag, kind, count) for count in (1, 1 << 31))
    assert whole in exif.tobytes()
    Image.new("RGB", (32, 24)).save(card / "odd.jpg", exif=exif.tobytes().replace(whole, too_long))
    with warnings.catch_warnings(action="ignore"):  # Pillow remarks on it.
        assert run(save="cutout").failed == {}
    assert rows(out)["odd.jpg"]["time"] == "2026-05-01T10:00:00"


def test_names_that_differ_only_in_case_get_a_mask_each_that_any_system_can_hold():
    stems = output_stems(["T01/a.jpg", "T01/A.jpg", "t01/a.JPG"])
    assert len({stem.lower() for stem in stems.values()}) == 3


def test_two_cards_are_named_from_their_common_parent(run, tmp_path, out):
    cards = [write_photo(tmp_path / name / "DCIM/1.jpg").parents[1] for name in ("one", "two")]
    run(cards)
    assert list(rows(out)) == ["one/DCIM/1.jpg", "two/DCIM/1.jpg"]


def test_a_name_that_looks_like_a_formula_or_a_tag_stays_text(run, card, out):
    write_photo(card / "=1+1.jpg")
    write_photo(card / (tag := file_name("<b>.jpg")))
    run()
    assert {"./=1+1.jpg", tag} <= rows(out).keys()
    assert tag not in (out / "report.html").read_text("utf-8")


def test_a_bad_photo_fails_by_name_and_loses_its_old_mask(run, card, out):
    run()
    photo = card / "T01/a.jpg"
    photo.write_bytes(photo.read_bytes()[:-900] + b"\xff\xd9")
    (card / "empty.jpg").touch()
    summary = run()
    assert set(summary.failed) == {"T01/a.jpg", "empty.jpg"}
    assert [row["status"] for row in rows(out).values()] == ["failed", "ok", "ok", "failed"]
    assert "cut short" in rows(out)["T01/a.jpg"]["error"]
    assert not (out / "masks/T01/a.png").exists()


def test_a_finished_run_is_not_done_again(run, out):
    run()
    table, written = rows(out), (out / "masks/T01/a.png").stat().st_mtime_ns
    summary = run()
    assert (summary.segmented, summary.reused) == (0, 3)
    assert (rows(out), (out / "masks/T01/a.png").stat().st_mtime_ns) == (table, written)


def test_added_and_changed_photos_and_missing_masks_are_redone(run, card, out):
    run()
    write_photo(card / "T01/a.jpg", size=(33, 21))
    write_photo(card / "T03/new.jpg")
    (out / "masks/T02/a.png").unlink()
    summary = run()
    assert (summary.segmented, summary.reused) == (3, 1)
    assert Image.open(out / "masks/T01/a.png").size == (33, 21)


@pytest.mark.parametrize("change", [{"model": None}, {"edges": "fine"}])
def test_another_model_or_setting_redoes_everything(run, change):
    run()
    assert run(**change).segmented == 3


def test_a_removed_photo_keeps_its_results_until_they_are_pruned(run, card, out):
    run()
    mask = (out / "masks/T02/a.png").read_bytes()
    shutil.rmtree(card / "T02")
    run()
    assert rows(out)["T02/a.jpg"]["status"] == "ok"
    run(prune=True)
    assert list(rows(out)) == ["T01/a.jpg", "T01/b.jpg"]
    assert rows(out / "earlier/1")["T02/a.jpg"]["latitude"] == "-56.44"
    assert not (out / "masks/T02/a.png").exists()
    assert (out / "earlier/1/masks/T02/a.png").read_bytes() == mask


def test_a_card_with_other_names_joins_the_results(run, card, out, tmp_path):
    run()
    shutil.rmtree(card)
    run(write_photo(tmp_path / "second/T09/a.jpg").parents[1])
    assert len(rows(out)) == 4
    assert rows(out)["T01/a.jpg"]["latitude"] == "-56.44"


def test_a_moved_card_is_recognised(run, card, tmp_path):
    run()
    assert run(shutil.copytree(card, tmp_path / "copy", copy_function=shutil.copy)).reused == 3


@pytest.mark.parametrize("place", ["second/T01/a.jpg", "second/T01/a.png", "card/T01/a.jpg"])
def test_another_cards_results_are_never_replaced(run, out, tmp_path, place):
    run()
    before = contents(out)
    photo = write_photo(tmp_path / place, seed=9, time="2026:06:01 09:00:00")
    with pytest.raises(OutputError, match="another card"):
        run(photo.parents[1])
    assert contents(out) == before


def test_an_edited_mask_is_kept_and_named_under_a_new_model(run, out):
    run()
    mask = out / "masks/T01/a.png"
    Image.new("L", (60, 40), 7).save(mask)
    edited = mask.read_bytes()
    assert run().edited == run(model=None).edited == ["masks/T01/a.png"]
    assert mask.read_bytes() == edited


def test_notes_in_the_table_are_not_lost(run, out):
    run()
    (out / "results.csv").write_text("my notes")
    run()
    assert (out / "earlier/1/results.csv").read_text("utf-8") == "my notes"
    assert rows(out)["T01/a.jpg"]["longitude"] == "8.15"


def test_a_folder_of_somebody_elses_files_is_refused_untouched(scenes, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    before = contents(data)
    with pytest.raises(OutputError, match="did not write"):
        csda.segment(data / "images", data)
    assert contents(data) == before


def test_outputs_inside_the_input_are_never_taken_as_photos(card, quick_model):
    for name in ("first", "first", "second"):
        assert csda.segment(card, card / name, model=quick_model).photos == 3


def test_without_photos_or_a_model_nothing_is_written(run, tmp_path, out):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/a.DNG").touch()
    with pytest.raises(PhotoError, match=r"a\.DNG"):
        run(tmp_path / "raw")
    with pytest.raises(ModelError, match="not a whole model"):
        run(model=tmp_path / "raw")
    assert not out.exists()


def test_an_unreadable_folder_is_named_and_keeps_its_masks(run, out, monkeypatch):
    run()
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("card/T02"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert run().failed == {"T02": "Permission denied"}
    assert list(out.rglob("T02/a.png"))


def test_a_second_run_into_the_same_folder_is_refused(run, out):
    with claim_folder(out, "segment"), pytest.raises(OutputError, match="Another csda run"):
        run()


@pytest.mark.parametrize("operation", ["replace", "write_bytes"])
@pytest.mark.parametrize("moment", range(5))
def test_a_full_disk_is_survived_by_the_same_command(run, out, monkeypatch, operation, moment):
    run()
    masks, table = contents(out / "masks"), rows(out)
    run(edges="fine", model=None)
    original, calls = getattr(Path, operation), iter(range(moment))

    def fail_at_the_moment(*arguments):
        if next(calls, None) is None:
            raise OSError(28, "No space left on device")
        return original(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Path, operation, fail_at_the_moment)
        with pytest.raises(OSError, match="No space"):
            run()
    assert run().edited == []
    assert (contents(out / "masks"), rows(out)) == (masks, table)


def test_gps_is_only_in_the_table_and_the_record_and_no_file_holds_a_path(run, out, tmp_path):
    run()
    assert rows(out)["T01/a.jpg"]["time"] == "2026-05-01T10:00:00"
    files = contents(out)
    with_gps = {path.name for path, content in files.items() if b"-56.44" in content}
    assert with_gps == {"results.csv", "record.sqlite"}
    assert not any(tmp_path.name.encode() in content for content in files.values())


def test_a_model_of_a_later_format_asks_for_an_upgrade(run, tmp_path):
    model = shutil.copytree(BUNDLED, tmp_path / "model", ignore=shutil.ignore_patterns("model.*"))
    (model / "config.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="Upgrade csda"):
        run(model=model)


def test_our_own_pictures_are_not_segmented_into_their_own_folder(card, out, quick_model):
    csda.segment(card, out, model=quick_model, save="cutout")
    before = contents(out)
    with pytest.raises(OutputError, match="lie inside"):
        csda.segment(out / "cutout", out, model=quick_model)
    assert contents(out) == before


def test_an_output_folder_given_as_photos_is_named_as_one(run, out, tmp_path):
    run()
    with pytest.raises(PhotoError, match=r"csda wrote are not searched: .*out"):
        csda.segment(out, tmp_path / "again")


def test_a_shell_pattern_may_match_the_output_folder_on_the_second_run(card, quick_model):
    for reused in (0, 3):
        assert csda.segment(list(card.glob("*")), card / "out", model=quick_model).reused == reused
