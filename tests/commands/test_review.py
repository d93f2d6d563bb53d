import json
import re
import shutil
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import csda
from csda.batch.folder import OutputFolder
from csda.batch.update import Outcome, update_photo
from csda.cli import app
from csda.corrections.data import load_data
from csda.datasets.options import DataOptions
from csda.errors import DataError, OutputError, PhotoError, SettingsError
from csda.inference.runs import Runs
from csda.reports.rows import record_report
from tests.platforms import file_name

ODD = file_name("T02/<b>?.jpg")
FLAT_ODD = re.sub("[<>?]", "_", ODD).replace("/", "__")
# By photo: the scene, then the confidence and the share of blade that the results give it.
CARD = {
    "T01/ground.jpg": ("site-1/0001", 0.1, 0.0),
    "T01/a.jpg": ("site-1/0002", 0.2, 0.3),
    "T01/again.png": ("site-1/0002", 0.3, 0.3),
    "T02/a.jpg": ("site-2/0001", 0.4, 0.3),
    "T02__A.png": ("site-2/0002", 0.5, 0.3),
    ODD: ("site-3/0001", 0.99, 0.3),
}
BOX = np.zeros((128, 192), bool)
BOX[20:60, 100:150] = True


@pytest.fixture
def results(scenes, quick_model, tmp_path):
    """Results with known confidences, in which each blade is a square in the corner."""
    for name, (scene, _, _) in CARD.items():
        (tmp_path / "card" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.open(scenes / f"images/{scene}.jpg").save(tmp_path / "card" / name)
    csda.segment(tmp_path / "card", tmp_path / "out", model=quick_model)
    with OutputFolder(tmp_path / "out", record_report) as folder, folder.writing():
        for name, (_, confidence, share) in CARD.items():
            row = replace(folder.rows[name], confidence=confidence, is_doubtful=confidence < 0.8)
            mask = np.zeros_like(BOX)
            mask[:30, :30] = bool(share)
            task = replace(folder.task_for(row), mask=Runs.from_mask(mask))
            folder.commit([update_photo(folder.path, task)], publish=True)
    return tmp_path / "out"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "review"


def photos_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.suffix in (".jpg", ".png"))


def labels_in(folder):
    return {example.name: example.read_label() == 1 for example in load_data(folder).examples}


def save_in_labelme(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": "5.8.1"} | changes))


def box_shape():
    return {"label": "blade", "shape_type": "rectangle", "points": [[100, 20], [149, 59]]}


def export_from_cvat(folder, path, changes):
    """A zip without photos. `changes` holds what each changed image has inside it."""
    root = ElementTree.fromstring((folder / "uploaded").read_bytes())
    for image in root.iterfind("image"):
        if image.get("name") in changes:
            image[:] = ElementTree.fromstring(f"<a>{changes[image.get('name')]}</a>")
    for polygon in root.iter("polygon"):
        points = [point.split(",") for point in polygon.get("points").split(";")]
        polygon.set("points", ";".join(f"{float(x):.2f},{float(y):.2f}" for x, y in points))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("annotations.xml", ElementTree.tostring(root))
    return path


@pytest.fixture
def cvat_folder(results, folder):
    csda.review(results, folder, format="cvat")
    shutil.copy(folder / "annotations.xml", folder / "uploaded")
    return folder


BOX_POLYGON = '<polygon label="blade" points="100,20;150,20;150,60;100,60"/>'


def test_the_worst_blades_come_first_without_near_copies_under_flat_names(results, folder):
    summary = csda.review(results, folder, worst=3)
    assert (photos_in(folder), summary.copies) == (["T01__a.jpg", "T02__A~2.png", "T02__a.jpg"], 1)
    assert (folder / "T02__a.jpg").read_bytes() == (results / "../card/T02/a.jpg").read_bytes()
    assert (folder / "labels.txt").read_text() == "blade\n"
    assert csda.review(results, folder, worst=4).added == 1
    assert "T01__ground.jpg" in photos_in(folder)


def test_a_list_gives_just_its_photos(results, folder, tmp_path):
    (tmp_path / "list.txt").write_bytes(f"T01/a.jpg\r\nT01/again.png\r\n\r\n{ODD}\r\n".encode())
    csda.review(results, folder, listed=tmp_path / "list.txt")
    assert photos_in(folder) == ["T01__a.jpg", "T01__again.png", FLAT_ODD]
    (tmp_path / "list.txt").write_text("T09/a.jpg")
    with pytest.raises(DataError, match=r"T09/a\.jpg"):
        csda.review(results, folder, listed=tmp_path / "list.txt")


def test_a_list_gives_two_copies_of_one_file_when_it_names_both(quick_model, scenes, tmp_path):
    for name in ("card/a.jpg", "card/b.jpg"):
        (tmp_path / "card").mkdir(exist_ok=True)
        shutil.copy(scenes / "images/site-1/0001.jpg", tmp_path / name)
    csda.segment(tmp_path / "card", tmp_path / "out", model=quick_model)
    (tmp_path / "list.txt").write_text("a.jpg\nb.jpg\n")
    csda.review(tmp_path / "out", tmp_path / "fixes", listed=tmp_path / "list.txt")
    assert photos_in(tmp_path / "fixes") == ["a.jpg", "b.jpg"]
    save_in_labelme(tmp_path / "fixes/b.json", shapes=[box_shape()])
    assert [example.name for example in load_data(tmp_path / "fixes").examples] == ["b.jpg"]


def test_only_changed_or_accepted_outlines_are_truth(results, folder, tmp_path):
    csda.review(results, folder)
    with pytest.raises(DataError, match="only the model's own outlines"):
        load_data(folder)
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape()])
    save_in_labelme(folder / "T02__a.json", flags={"accepted": True})
    save_in_labelme(folder / "T02__A~2.json", shapes=[])
    save_in_labelme(folder / "T01__ground.json")
    mailed = shutil.make_archive(tmp_path / "mailed", "zip", folder)
    for data in (folder, tmp_path / mailed):
        areas = {name: label.sum() for name, label in labels_in(data).items()}
        assert areas == {"T01/a.jpg": 40 * 50, "T02/a.jpg": 30 * 30, "T02__A.png": 0}
    checked = csda.check(folder)
    assert checked.untouched == ("T01/ground.jpg", ODD)
    assert {"T01", "T02"} < {row.site for row in checked.sites}
    assert csda.evaluate(folder, tmp_path / "scores", masks=results / "masks")["photos"] == 3


def test_corrections_take_the_models_place_and_leave_the_queue(
    results, folder, quick_model, tmp_path
):
    csda.review(results, folder, worst=2)
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape()])
    again = tmp_path / "again"
    summary = csda.segment(tmp_path / "card", again, model=quick_model, corrections=folder)
    assert summary.corrected == 1
    assert np.array_equal(Image.open(again / "masks/T01/a.png"), BOX * 255)
    csda.review(again, tmp_path / "next")
    assert "T01__a.jpg" not in photos_in(tmp_path / "next")


def test_deleting_the_only_outline_is_a_correction(results, folder):
    csda.review(results, folder, worst=1)
    save_in_labelme(folder / "T01__a.json", shapes=[])
    assert not labels_in(folder)["T01/a.jpg"].any()


def test_a_second_review_replaces_nothing_even_without_its_hidden_state(results, folder):
    csda.review(results, folder, worst=1)
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape()])
    shutil.rmtree(folder / ".csda")
    assert csda.review(results, folder).added == 4
    assert np.array_equal(labels_in(folder)["T01/a.jpg"], BOX)
    with pytest.raises(OutputError, match="is for labelme"):
        csda.review(results, folder, format="cvat")


def test_cvats_zips_add_up_and_undo_no_correction(results, cvat_folder, tmp_path):
    folder, path = cvat_folder, tmp_path / "task.zip"
    assert csda.review(None, folder, import_zip=export_from_cvat(folder, path, {})).imported == 0
    first = {"T01__a.jpg": BOX_POLYGON, "T01__ground.jpg": '<tag label="accepted"/>'}
    assert csda.review(None, folder, import_zip=export_from_cvat(folder, path, first)).imported == 2
    csda.review(None, folder, import_zip=export_from_cvat(folder, path, {"T02__a.jpg": ""}))
    csda.review(results, folder)
    labels = labels_in(folder)
    assert list(labels) == ["T01/a.jpg", "T01/ground.jpg", "T02/a.jpg"]
    assert np.array_equal(labels["T01/a.jpg"], BOX)
    assert "accepted" in (folder / "annotations.xml.2.bak").read_text("utf-8")


def test_cvats_mask_zip_is_taken_in_too(cvat_folder, tmp_path):
    untouched = np.zeros_like(BOX)
    untouched[:30, :30] = True
    (tmp_path / "task/SegmentationClass").mkdir(parents=True)
    (tmp_path / "task/labelmap.txt").write_text("background:0,0,0::\nblade:250,50,83::\n")
    for name, mask in {"T01__a": BOX, "T02__a": untouched}.items():
        colours = mask[..., None] * np.uint8([250, 50, 83])
        Image.fromarray(colours).save(tmp_path / f"task/SegmentationClass/{name}.png")
    archive = shutil.make_archive(tmp_path / "task", "zip", tmp_path / "task")
    assert csda.review(None, cvat_folder, import_zip=archive).imported == 1
    assert np.array_equal(labels_in(cvat_folder)["T01/a.jpg"], BOX)


def test_another_tasks_zip_changes_nothing(cvat_folder, tmp_path):
    before = (cvat_folder / "annotations.xml").read_text("utf-8")
    (cvat_folder / "uploaded").write_text(before.replace("T02__a", "T09__z"))
    archive = export_from_cvat(cvat_folder, tmp_path / "task.zip", {"T01__a.jpg": BOX_POLYGON})
    with pytest.raises(DataError, match="T09__z"):
        csda.review(None, cvat_folder, import_zip=archive)
    assert (cvat_folder / "annotations.xml").read_text("utf-8") == before


def test_a_changed_photo_is_named_and_a_missing_card_stops_it(results, folder, tmp_path):
    Image.new("RGB", (192, 128)).save(tmp_path / "card/T02/a.jpg")
    result = CliRunner().invoke(app, ["review", str(results), "-o", str(folder), "--json"])
    assert (result.exit_code, list(json.loads(result.stdout)["failed"])) == (1, ["T02/a.jpg"])
    shutil.rmtree(tmp_path / "card")
    with pytest.raises(PhotoError, match="card"):
        csda.review(results, tmp_path / "other")


@pytest.mark.parametrize(
    ("results", "options", "error"),
    [
        (None, {}, SettingsError),
        ("out", {"import_zip": "a.zip"}, SettingsError),
        ("out", {"worst": 3, "listed": "a.txt"}, SettingsError),
        ("nowhere", {}, OutputError),
        (None, {"import_zip": "a.zip"}, OutputError),
    ],
)
def test_a_mistake_writes_nothing(folder, results, options, error):
    with pytest.raises(error):
        csda.review(results, folder, **options)
    assert not folder.exists()


def test_a_list_may_be_typed_on_another_system(results, folder, tmp_path):
    (tmp_path / "list.txt").write_text('.\\T01\\a.jpg \n\t"t02/A.JPG"\n')
    csda.review(results, folder, listed=tmp_path / "list.txt")
    assert photos_in(folder) == ["T01__a.jpg", "T02__a.jpg"]


def test_the_photos_that_need_review_come_first_whatever_their_confidence(results, folder):
    with OutputFolder(results, record_report) as out, out.writing():
        rows = (replace(row, is_doubtful=row.photo == ODD) for row in out.rows.values())
        out.commit(list(map(Outcome, rows)))
    csda.review(results, folder, worst=1)
    assert photos_in(folder) == [FLAT_ODD]


@pytest.mark.parametrize("change", ["list lost", "moved", "renamed", "photo saved again"])
def test_a_guess_stays_one_wherever_its_files_go(results, folder, change):
    csda.review(results, folder, worst=3)
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape()], flags={})
    save_in_labelme(folder / "T02__a.json", flags={})
    (folder / "csda-review.json").unlink()
    for path in list(folder.glob("T0*")):
        if change == "moved":
            (folder / "done").mkdir(exist_ok=True)
            path.rename(folder / "done" / path.name)
        elif change == "renamed":
            path.rename(path.with_name(f"new-{path.name}"))
        elif change == "photo saved again" and path.suffix == ".jpg":
            Image.open(path).save(path, quality=90)
    truth = load_data(folder)
    assert [example.name for example in truth.examples] == ["T01/a.jpg"]
    assert truth.untouched == ("T02/a.jpg", "T02__A.png")


def test_a_review_goes_on_without_its_list(results, cvat_folder, tmp_path):
    (cvat_folder / "csda-review.json").unlink()
    archive = export_from_cvat(cvat_folder, tmp_path / "task.zip", {"T01__a.jpg": BOX_POLYGON})
    assert csda.review(None, cvat_folder, import_zip=archive).imported == 1
    assert list(labels_in(cvat_folder)) == ["T01/a.jpg"]
    assert csda.review(results, cvat_folder).added == 0


def test_a_label_beside_another_photo_is_a_problem(results, folder):
    csda.review(results, folder, worst=2)
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape()])
    shutil.copy(folder / "T01__a.json", folder / "T02__a.json")
    with pytest.raises(DataError, match=r"another photo than T02__a\.jpg: T01/a\.jpg"):
        load_data(folder)


def test_a_lost_label_that_is_saved_again_empty_is_no_truth(results, folder):
    csda.review(results, folder, worst=2)
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape()])
    (folder / "T02__a.json").write_text('{"shapes": [], "flags": {}, "imagePath": "T02__a.jpg"}')
    assert load_data(folder).untouched == ("T02/a.jpg",)


def test_an_outline_renamed_tower_is_no_blade(results, folder):
    csda.review(results, folder, worst=1)
    path = folder / "T01__a.json"
    path.write_text(path.read_text().replace('"blade"', '"Tower"'))
    assert not labels_in(folder)["T01/a.jpg"].any()


def test_an_unknown_label_is_a_problem_by_name_unless_it_is_said_to_be_blade(results, folder):
    csda.review(results, folder, worst=2)
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape() | {"label": "blades"}])
    (problem,) = csda.check(folder).problems
    assert problem.startswith('T01__a.json (T01__a.jpg) has the label "blades"')
    (example,) = load_data(folder, DataOptions(foreground="blade,blades")).examples
    assert np.array_equal(example.read_label(), BOX)


def test_damage_that_a_reviewer_draws_on_the_blade_is_blade(results, folder):
    csda.review(results, folder, worst=1)
    crack = {"label": "crack", "points": [[110, 30], [120, 30], [120, 50]]}
    save_in_labelme(folder / "T01__a.json", shapes=[box_shape(), crack])
    assert np.array_equal(labels_in(folder)["T01/a.jpg"], BOX)


@pytest.mark.parametrize("is_marked_as_ours", [True, False])
def test_a_review_folder_beside_other_labels_is_named_or_read(
    results, scenes, tmp_path, is_marked_as_ours
):
    data = shutil.copytree(scenes, tmp_path / "data")
    csda.review(results, data / "fixes", worst=2)
    save_in_labelme(data / "fixes/T01__a.json", shapes=[box_shape()])
    if is_marked_as_ours:
        (sentence,) = csda.check(data).left_out
        assert "the corrections in fixes" in sentence
    else:
        shutil.rmtree(data / "fixes/.csda")
        labels = labels_in(data)
        assert len(labels) == 18 + 1
        assert np.array_equal(labels["T01/a.jpg"], BOX)


def test_cvats_file_declares_the_labels_that_it_uses(cvat_folder):
    names = ElementTree.parse(cvat_folder / "annotations.xml").iterfind("meta//label/name")
    assert [name.text for name in names] == ["blade", "csda-review"]


def test_no_id_that_cvat_gets_is_a_frame_number(results, folder):
    for worst in (1, 3):
        csda.review(results, folder, worst=worst, format="cvat")
    images = ElementTree.parse(folder / "annotations.xml").iterfind("image")
    assert [image.get("id") for image in images] == ["-1", "-2", "-3"]


def with_photos(archive, folder):
    with zipfile.ZipFile(archive, "a") as packed:
        for name in photos_in(folder):
            packed.write(folder / name, f"images/{name}")
    return archive


def test_a_task_without_the_upload_gives_only_what_a_person_drew(cvat_folder, tmp_path):
    empty = dict.fromkeys(photos_in(cvat_folder), "")
    archive = export_from_cvat(cvat_folder, tmp_path / "task.zip", empty)
    assert csda.review(None, cvat_folder, import_zip=archive).imported == 0
    export_from_cvat(cvat_folder, archive, empty | {"T01__a.jpg": BOX_POLYGON})
    with pytest.raises(DataError, match="neither the photos nor our outlines"):
        csda.review(None, cvat_folder, import_zip=archive)
    csda.review(None, cvat_folder, import_zip=with_photos(archive, cvat_folder))
    assert list(labels_in(cvat_folder)) == ["T01/a.jpg"]


def test_photos_that_were_added_after_the_upload_do_not_come_back_empty(results, folder, tmp_path):
    for worst in (1, 2):
        csda.review(results, folder, worst=worst, format="cvat")
    shutil.copy(folder / "annotations.xml", folder / "uploaded")
    archive = export_from_cvat(folder, tmp_path / "task.zip", {"T02__a.jpg": ""})
    assert csda.review(None, folder, import_zip=archive).imported == 0


def test_cvats_zip_given_as_data_holds_no_guess(cvat_folder, tmp_path):
    changes = {"T01__a.jpg": BOX_POLYGON + '<tag label="accepted"/>'}
    archive = export_from_cvat(cvat_folder, tmp_path / "task.zip", changes)
    assert [one.photo.name for one in load_data(with_photos(archive, cvat_folder)).examples] == [
        "T01__a.jpg"
    ]


@pytest.mark.parametrize("has_marks", [True, False])
def test_another_cards_zip_is_refused(cvat_folder, quick_model, tmp_path, has_marks):
    other = tmp_path / "other"
    # A near copy, as when two cards hold the same view of a blade.
    Image.open(tmp_path / "card/T01/a.jpg").save(tmp_path / "card/T01/a.jpg", quality=60)
    csda.segment(tmp_path / "card", tmp_path / "again", model=quick_model)
    (tmp_path / "list.txt").write_text("T01/a.jpg")
    csda.review(tmp_path / "again", other, listed=tmp_path / "list.txt", format="cvat")
    shutil.copy(other / "annotations.xml", other / "uploaded")
    changes = {} if has_marks else {"T01__a.jpg": BOX_POLYGON}
    archive = export_from_cvat(other, tmp_path / "task.zip", changes)
    before = (cvat_folder / "annotations.xml").read_text("utf-8")
    with pytest.raises(DataError, match=r"T01__a\.jpg, probably another card's"):
        csda.review(
            None, cvat_folder, import_zip=archive if has_marks else with_photos(archive, other)
        )
    assert (cvat_folder / "annotations.xml").read_text("utf-8") == before
