"""Corrections live in the output folder."""

import errno
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import csda
from csda.batch.folder import OutputFolder
from csda.corrections.data import load_data
from csda.errors import DataError, OutputError
from csda.files import claim_folder
from csda.reports.rows import record_report

CARD = {"T01/a.jpg": 20, "T02/b.jpg": 21}
KINDS = "cutout,probability,coco,labelme"


@pytest.fixture
def crew(crew):
    crew.card("slot", CARD)
    crew.run("slot", save=KINDS)
    return crew


@pytest.fixture
def folder(crew):
    with OutputFolder(crew.out, record_report) as folder:
        yield folder


def assert_outputs_show_band(crew, y):
    """Of the first photo, but for its cutout."""
    assert crew.shows("masks/T01/a.png", crew.band(y))
    assert crew.shows("probability/T01/a.png", crew.band(y))
    coco = json.loads(crew.files()["coco/annotations/instances_default.json"])
    assert [found["bbox"] for found in coco["annotations"]] == [[0, y, 32, 2], [21, 0, 1, 24]]
    points = json.loads(crew.files()["labelme/T01/a.json"])["shapes"][0]["points"]
    assert np.min(points, axis=0).tolist() == [0.5, y + 0.5]
    row = crew.rows()["T01/a.jpg"]
    assert (row["status"], row["blade_fraction"], row["confidence"]) == (
        "corrected",
        "0.0833333",
        "",
    )


def kept_corners(crew):
    cutout = crew.read("cutout/T01/a.jpg")
    return bool(cutout[0, 0] > 99), bool(cutout[-1, 0] > 99)


def test_a_correction_outlasts_later_runs_and_models_until_it_is_dropped(crew):
    crew.run("slot", save=KINDS, corrections=crew.labels({20: crew.band(0)}))
    crew.eject("labels")
    assert crew.run("slot", save=KINDS).reused == 2
    crew.run("slot", model="thick")
    crew.run("slot", save=KINDS)
    assert_outputs_show_band(crew, 0)
    assert crew.run("slot", save=KINDS, drop_corrections=True).segmented == 1
    assert crew.shows("masks/T01/a.png", crew.bar(20))
    assert crew.shows("earlier/1/masks/T01/a.png", crew.band(0))
    assert not (crew.out / "corrected").exists()


def test_an_edited_mask_is_a_correction_and_the_other_outputs_follow_it(crew):
    crew.edit("masks/T01/a.png", crew.band(22))
    edited = crew.files()["masks/T01/a.png"]
    assert crew.run("slot", save=KINDS).edited == ["masks/T01/a.png"]
    assert_outputs_show_band(crew, 22)
    assert kept_corners(crew) == (False, True)
    crew.run("slot", model="thick")
    assert crew.files()["masks/T01/a.png"] == edited
    (crew.out / "masks/T01/a.png").unlink()
    crew.run("slot")
    assert crew.shows("masks/T01/a.png", crew.band(22))


def test_an_edit_whose_card_is_gone_sets_its_cutout_aside_until_the_card_is_back(crew):
    before = crew.files()
    crew.edit("masks/T01/a.png", crew.band(22))
    crew.card("slot", {"c.jpg": 30})
    crew.run("slot")
    assert_outputs_show_band(crew, 22)
    for name in ("cutout/T01/a.jpg", "probability/T01/a.png"):
        assert crew.files()[f"earlier/1/{name}"] == before[name]
    assert "cutout/T01/a.jpg" not in crew.files()
    crew.card("slot", CARD)
    assert crew.run("slot", save=KINDS).segmented == 1
    assert kept_corners(crew) == (False, True)


def test_a_mask_that_was_only_saved_again_is_no_correction(crew):
    crew.edit("masks/T01/a.png", crew.bar(20))
    for _ in range(2):
        assert crew.run("slot", model="thick").corrected == 0
    assert crew.shows("masks/T01/a.png", crew.bar(20, "thick"))


def test_a_mask_in_other_values_is_kept_but_is_still_the_models_guess(crew):
    crew.edit("masks/T01/a.png", crew.bar(20).astype(np.uint8))
    for model in ("thin", "thick", "thick"):
        summary = crew.run("slot", model=model)
        assert (summary.corrected, summary.edited) == (0, ["masks/T01/a.png"])
    assert np.array_equal(crew.read("masks/T01/a.png"), crew.bar(20))


@pytest.mark.parametrize("erased_rows", [10, 24])
@pytest.mark.parametrize("paint", [(255, 255, 255, 0), (0, 0, 0, 0), (30, 30, 36, 255)])
def test_an_eraser_or_a_dark_brush_takes_blade_away(crew, paint, erased_rows):
    image = Image.open(crew.out / "masks/T01/a.png").convert("RGBA")
    image.paste(paint, (18, 0, 24, erased_rows))
    image.save(crew.out / "masks/T01/a.png")
    assert crew.run("slot", save=KINDS).corrected == 1
    left = crew.bar(20)
    left[:erased_rows] = False
    assert crew.shows("probability/T01/a.png", left)


def test_a_light_brush_adds_blade_and_a_coloured_one_is_named(crew, caplog):
    for name, paint in (("T01/a", (240, 240, 235)), ("T02/b", (255, 0, 0))):
        image = Image.open(crew.out / f"masks/{name}.png").convert("RGB")
        image.paste(paint, (0, 4, 32, 6))
        image.save(crew.out / f"masks/{name}.png")
    crew.run("slot", save=KINDS)
    assert crew.column("status") == {"T01/a.jpg": "corrected", "T02/b.jpg": "ok"}
    assert crew.shows("probability/T01/a.png", crew.bar(20) | crew.band(4))
    assert "b.png has colour in it" in caplog.text


def test_an_edit_that_is_no_mask_of_the_photo_is_kept_and_not_followed(crew, caplog):
    Image.new("L", (5, 5), 255).save(crew.out / "masks/T01/a.png")
    summary = crew.run("slot", model="thick")
    assert (summary.corrected, summary.edited) == (0, ["masks/T01/a.png"])
    assert crew.read("masks/T01/a.png").shape == (5, 5)
    assert "is 5x5, but its photo is 32x24" in caplog.text


def test_the_same_labels_again_do_not_undo_a_later_correction(crew, folder):
    labels = crew.labels({20: crew.band(0)})
    crew.run("slot", save=KINDS, corrections=labels)
    folder.correct("T01/a.jpg", crew.band(9))
    crew.run("slot", save=KINDS, corrections=labels)
    assert_outputs_show_band(crew, 9)
    crew.run("slot", save=KINDS, corrections=crew.labels({20: crew.band(4)}))
    assert_outputs_show_band(crew, 4)
    assert crew.shows("earlier/1/masks/T01/a.png", crew.band(9))


def test_labels_reach_a_card_that_is_gone_and_a_correction_follows_its_photo(crew):
    crew.card("slot", {"c.jpg": 30})
    crew.run("slot", corrections=crew.labels({20: crew.band(22)}))
    assert_outputs_show_band(crew, 22)
    assert kept_corners(crew) == (False, True)
    crew.card("disk", {"renamed.jpg": 20})
    crew.run("disk")
    assert crew.shows("masks/renamed.png", crew.band(22))


def test_one_photo_is_corrected_and_reverted_without_the_model_or_its_card(crew, folder):
    before = crew.files()
    assert folder.correct("T01/a.jpg", crew.band(0)).status == "corrected"
    assert kept_corners(crew) == (True, False)
    crew.eject("slot")
    folder.correct("T01/a.jpg", crew.band(22))
    assert_outputs_show_band(crew, 22)
    assert kept_corners(crew) == (False, True)
    assert "<dt>Corrected<dd>1<" in (crew.out / "report.html").read_text("utf-8")
    assert np.array_equal(folder.mask("T01/a.jpg").to_mask(), crew.band(22))

    folder.correct("T01/a.jpg", None)
    after = crew.files()
    # The copy may be all that is left of the photo, and only the model has its probability.
    assert after.keys() ^ before.keys() == {"corrected/T01/a.jpg", "probability/T01/a.png"}
    assert all(after[name] == before[name] for name in after.keys() & before.keys())
    crew.card("slot", CARD)
    assert crew.run("slot", save=KINDS).segmented == 1
    assert crew.files() == before


def test_an_open_folder_sees_what_a_run_did_meanwhile(crew, folder):
    assert len(folder.rows) == 2
    crew.card("other", {"c.jpg": 3})
    crew.run("other")
    folder.correct("T01/a.jpg", crew.band(0))
    assert list(crew.rows()) == [*CARD, "c.jpg"]


def test_a_correction_sets_an_edit_of_the_same_mask_aside(crew, folder):
    crew.edit("masks/T01/a.png", crew.band(3))
    folder.correct("T01/a.jpg", crew.band(9))
    assert crew.shows("earlier/1/masks/T01/a.png", crew.band(3))
    assert_outputs_show_band(crew, 9)


def test_a_correction_that_cannot_be_saved_changes_nothing(crew, folder, monkeypatch):
    def refuse_the_table(path, content, write=Path.write_bytes):
        if content.startswith(b"photo,"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    before = crew.files()
    with claim_folder(crew.out, "segment"), pytest.raises(OutputError, match="Another csda run"):
        folder.correct("T01/a.jpg", crew.band(0))
    with pytest.raises(DataError, match="32x24"):
        folder.correct("T01/a.jpg", crew.band(0).T)
    with pytest.raises(OutputError, match="no mask of"):
        folder.correct("../a.jpg", crew.band(0))
    monkeypatch.setattr(Path, "write_bytes", refuse_the_table)
    with pytest.raises(OSError, match="No space"):
        folder.correct("T01/a.jpg", crew.band(0))
    assert (crew.files(), folder.rows["T01/a.jpg"].status) == (before, "ok")


def test_an_output_folder_is_data_of_its_corrections_alone(crew, folder, tmp_path):
    with pytest.raises(DataError, match="no corrections"):
        load_data(crew.out)
    photo = (crew.folder / "slot/T01/a.jpg").read_bytes()
    folder.correct("T01/a.jpg", crew.band(0))
    crew.edit("masks/T02/b.png", crew.band(7))
    labels = {(one.name, one.site): one.read_label() for one in load_data(crew.out).examples}
    assert list(labels) == [("T01/a.jpg", "T01"), ("T02/b.jpg", "T02")]
    assert np.array_equal(list(labels.values()), [crew.band(0), crew.band(7)])

    crew.eject("slot")
    (example,) = load_data(crew.out).examples
    assert example.photo.read_bytes() == photo
    assert csda.check(crew.out).photos == 1
    scores = csda.evaluate(crew.out, tmp_path / "scores", masks=crew.out / "masks")
    assert (scores["photos"], scores["mean"]["iou"]) == (1, 1)
