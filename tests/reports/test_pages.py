"""The pages, in Chromium."""

import shutil
from datetime import date

import pytest
from PIL import Image

import csda
from csda.batch.preview import Preview
from csda.model.folder import read_config
from csda.reports.about import About
from csda.reports.photos import Shown
from csda.reports.segmentation import segmentation_report
from csda.reports.training import training_report

HOSTILE = [
    "<img src=x onerror=alert(1)>.jpg",
    "a<\\script><!--<script>.jpg",
    "<b>/script>叶片 é #1 100%?.jpg",
    "\"'&amp;/{{ 7 }}.jpg",
]


ABOUT = About("6 from card", "bundled", "--edges fast", "2026-05-01")


def write_report(folder, photos, failed=(), unreadable=()):
    """From (name, confidence, share of blade). All photos share one picture."""
    folder.mkdir(exist_ok=True)
    Image.new("RGB", (64, 72), "grey").save(folder / "preview.jpg")
    outline = "M" + " ".join(f"{x} {x * 7 % 48}" for x in range(40)) + "Z"
    preview = Preview(64, 48, 24, outline, channels=4)
    shown = [
        Shown(
            name,
            f"key of {name}",
            confidence,
            (confidence or 1) < 0.8,
            share,
            "preview.jpg",
            preview,
        )
        for name, confidence, share in photos
    ]
    report = segmentation_report(ABOUT, shown, dict(failed), dict(unreadable), {})
    (folder / "report.html").write_text(report, encoding="utf-8")
    return folder / "report.html"


def names(page):
    return page.locator("#tiles b").all_text_contents()


def cells(page, table):
    rows = page.locator(f"{table} tbody tr").all_inner_texts()
    return [row.strip().split("\t") for row in rows]


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def page(visit, tmp_path):
    photos = [
        ("T01/a.jpg", 0.99, 0.1),
        ("T01/b.jpg", 0.31, 0.3),
        ("T01/ground.jpg", 0.95, 0.0),
        ("T01/missed.jpg", 0.05, 0.0),
        ("T02/a.jpg", 0.52, 0.2),
        ("T02/fixed.jpg", None, 0.2),
    ]
    return visit(write_report(tmp_path, photos, {"T02/cut.jpg": "the file is cut short"}))


def test_the_tables_count_each_folder_and_give_each_failure_its_cause(page):
    assert cells(page, "#folders") == [
        ["T01", "4", "0", "1", "2", "0"],
        ["T02", "3", "1", "0", "1", "1"],
    ]
    assert cells(page, "#failed") == [["T02/cut.jpg", "the file is cut short"]]


def test_what_to_fly_again_is_listed_by_folder_and_cause(visit, tmp_path):
    write_report(tmp_path, [])
    faults = {
        "T01/a.jpg": ["blurred"],
        "T01/b.jpg": [],
        "T01/c.jpg": ["blurred"],
        f"<i>/{HOSTILE[0]}": ["dark", "cut-off"],
    }
    shown = [
        Shown(name, name, 0.9, False, 0.2, "preview.jpg", Preview(64, 48, 24, ""), causes)
        for name, causes in faults.items()
    ]
    report = segmentation_report(ABOUT, shown, {}, {}, {"<b>.MP4": "video", "a.DNG": "image"})
    (tmp_path / "report.html").write_text(report, encoding="utf-8")
    page = visit(tmp_path / "report.html", width=360)
    assert cells(page, "#fly-again") == [
        ["<i>", "dark, cut-off", "1", HOSTILE[0]],
        ["T01", "blurred", "2", "a.jpg, c.jpg"],
    ]
    assert page.locator(".skipped p").all_text_contents() == ["<b>.MP4", "a.DNG"]
    assert fits_the_window(page)
    page.click("#fly-again a[data-folder=T01]")
    assert names(page) == ["T01/a.jpg", "T01/c.jpg"]
    assert page.locator("#tiles figcaption").first.inner_text().endswith("blurred")


def test_photos_are_grouped_sorted_and_filtered(page):
    assert names(page) == ["T01/missed.jpg", "T01/b.jpg", "T02/a.jpg", "T01/a.jpg"]
    page.select_option("#order", "Smallest blade first")
    assert names(page) == ["T01/missed.jpg", "T01/a.jpg", "T02/a.jpg", "T01/b.jpg"]
    page.select_option("#folder", "T01")
    assert names(page) == ["T01/missed.jpg", "T01/a.jpg", "T01/b.jpg"]
    page.click("#groups >> text=No blade")
    assert names(page) == ["T01/ground.jpg"]
    page.click("#folders >> text=T02")
    assert names(page) == ["T02/a.jpg"]  # It has none without a blade.


def test_folders_are_in_a_persons_order_and_no_row_is_hidden(visit, tmp_path):
    photos = [(f"T{number}/{name}.jpg", 0.9, 0.0) for number in range(1, 41) for name in (10, 9)]
    failed, unreadable = {"T41/cut.jpg": "cut short"}, {"T42": "Permission denied"}
    page = visit(write_report(tmp_path, photos, failed, unreadable))
    assert [row[0] for row in cells(page, "#folders")] == [f"T{number}" for number in range(1, 42)]
    assert names(page)[:3] == ["T1/9.jpg", "T1/10.jpg", "T2/9.jpg"]
    hidden = page.locator(".scroll").evaluate_all(
        "all => all.map(e => e.scrollHeight - e.clientHeight)"
    )
    assert hidden == [0, 0]
    assert page.get_attribute("#folders >> text=T41", "href") == "#failures"
    assert "T42 could not be read" in page.text_content(".unreadable")


def test_ticks_outlast_the_tab_and_belong_to_one_report(visit, tmp_path):
    photos = [("a.jpg", 0.1, 0.2), ("b.jpg", 0.2, 0.2)]
    first, second = (write_report(tmp_path / name, photos) for name in ("first", "second"))
    page = visit(first)
    page.check("#tiles input >> nth=1")
    page.reload()
    assert page.is_checked("#tiles input >> nth=1")
    page.close()
    assert visit(second).text_content("#download") == "Download list (0)"
    page = visit(write_report(tmp_path / "first", [*photos, ("new.jpg", 0.05, 0.2)]))
    assert [box.is_checked() for box in page.locator("#tiles input").all()] == [False, False, True]
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#untick")
    page.reload()
    assert page.is_disabled("#download")


def test_focus_returns_to_the_photo_last_viewed(visit, tmp_path):
    page = visit(write_report(tmp_path, [(f"{n}.jpg", n / 100, 0.2) for n in range(1, 60)]))
    page.locator("#tiles button").first.click()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Escape")
    page.wait_for_selector("#tiles button[aria-label='3.jpg']:focus")


@pytest.mark.parametrize("size", [(360, 740), (740, 360)])
def test_the_larger_view_fits_a_phone_either_way_up(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.locator("#tiles button").first.click()
    assert fits_the_window(page)
    for part in ("#close", "#large .picture", "#large input"):
        box = page.locator(part).bounding_box()
        assert 0 <= box["x"] <= size[0] - box["width"]
        assert 0 <= box["y"] <= size[1] - box["height"]
    assert page.locator("#large .picture").bounding_box()["height"] > 200


def test_pages_follow_dark_mode(page):
    def lightness():
        colours = page.evaluate(
            "(s => [s.backgroundColor, s.color])(getComputedStyle(document.body))"
        )
        return [int(colour[4:].split(",")[0]) > 128 for colour in colours]

    assert lightness() == [True, False]
    page.emulate_media(color_scheme="dark")
    assert lightness() == [False, True]


def test_keys_and_clicks_move_flip_and_tick_and_the_list_downloads(page):
    def state():
        crop = page.get_attribute("#large svg svg", "viewBox")
        return page.text_content("#large b"), crop, page.is_visible("#large path")

    page.locator("#tiles button").nth(1).click()
    assert state() == ("T01/b.jpg", "0 0 64 48", True)
    for key in ("ArrowRight", "1", "Space"):
        page.keyboard.press(key)
    assert state() == ("T02/a.jpg", "0 0 64 48", False)
    page.keyboard.press("ArrowUp")
    assert state() == ("T02/a.jpg", "0 48 64 24", False)
    labels = page.locator("#large .labels span").all_text_contents()
    assert labels == ["Y1 red, Y2 green", "Y3 red, Y4 green"]
    page.click("#views >> text=Overlay")
    page.click("#next")
    assert state() == ("T01/a.jpg", "0 0 64 48", True)
    page.keyboard.press("Escape")
    assert page.is_checked("#tiles input >> nth=2")
    page.check("#tiles input >> nth=1")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text() == "T01/b.jpg\nT02/a.jpg\n"


def test_five_thousand_photos_open_quickly_and_more_come_on_scrolling(visit, tmp_path):
    photos = [(f"T{n // 50}/{n}.jpg", 1 - n / 5000, 0.2) for n in range(5000)]
    page = visit(write_report(tmp_path, photos))
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})  # Others may share the CPU.
    page.reload()
    first = names(page)
    spent = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
    assert 0 < spent["TaskDuration"] < 2
    assert first[0] == "T99/4999.jpg"
    page.locator("#end").evaluate("end => end.scrollIntoView()")
    page.locator("#tiles figure").nth(len(first)).wait_for()


def test_a_mailed_report_shows_hostile_names_as_text_with_their_pictures(visit, scenes, tmp_path):
    for name in HOSTILE:
        (tmp_path / "card" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(scenes / "images/site-1/0001.jpg", tmp_path / "card" / name)
    (tmp_path / "card/<u>empty.jpg").touch()
    csda.segment(tmp_path / "card", tmp_path / "out", save="coco")
    shutil.rmtree(tmp_path / "card")
    page = visit((tmp_path / "out").rename(tmp_path / "mailed") / "report.html", width=375)
    assert sorted(names(page)) == sorted(HOSTILE)
    photos, model, settings, day = page.locator(".about dd").all_text_contents()
    assert (photos, model[:8]) == ("5 from card", "bundled@")
    assert settings.endswith("--edges fast --save coco")
    assert abs(date.fromisoformat(day[:10]) - date.today()).days <= 1
    assert str(tmp_path) not in page.content()
    assert cells(page, "#failed")[0][0] == "<u>empty.jpg"
    widths = page.locator("#tiles image").evaluate_all("""images => Promise.all(images.map(
        async image => {
            const picture = Object.assign(new Image(), {src: image.href.baseVal});
            await picture.decode();
            return picture.width;
        }))""")
    assert widths == [192] * len(HOSTILE)
    assert fits_the_window(page)
    page.select_option("#folder", "\"'&amp;")
    assert names(page) == HOSTILE[-1:]


def test_the_evaluate_report_puts_the_worst_first_and_names_no_path(visit, scenes, tmp_path):
    data = shutil.copytree(scenes, tmp_path / "data")
    for kind in ("images", "masks"):
        (data / kind / "site-2").rename(data / kind / "z<i>site")
    masks = shutil.copytree(data / "masks", tmp_path / "masks")
    Image.new("L", (192, 128)).save(masks / "z<i>site/0002.png")
    (masks / "site-3/0001.png").write_bytes(b"")
    csda.evaluate(data, tmp_path / "out", masks=masks)
    page = visit(tmp_path / "out/report.html", width=375)
    assert cells(page, "#mean")[0][:4] == ["z<i>site", "6", "1", "0.833"]
    assert page.locator("figcaption b").first.text_content() == "z<i>site/0002.jpg"
    assert cells(page, "#failed")[0][0] == "site-3/0001.jpg"
    assert str(tmp_path) not in page.content()
    assert fits_the_window(page)
    assert page.locator(".about dd").all_text_contents()[:2] == [
        "18 from data",
        "the masks in masks",
    ]
    page.set_viewport_size({"width": 1280, "height": 800})
    small = page.locator("main figure img").first
    small.click()
    assert page.locator("#viewer img").bounding_box()["width"] > 2 * small.bounding_box()["width"]
    assert page.text_content("#viewer b") == "z<i>site/0002.jpg"


def test_the_train_report_is_whole_on_its_own(visit, tiny_model, tmp_path):
    shutil.copy(tiny_model / "report.html", tmp_path)
    page = visit(tmp_path / "report.html", width=375)
    loaded = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth > 0)")
    assert loaded == [True] * (3 + 1 + 2)  # The plots, the generated scene, and each epoch's Y.
    assert str(tiny_model.parent) not in page.content()
    assert fits_the_window(page)


def test_a_method_without_epochs_or_a_colorspace_has_a_train_report(tiny_model):
    config = read_config(tiny_model)
    assert "<img" not in training_report(config, [], [])
    epoch = {"epoch": 1, "minutes": 1, "train_loss": 0.5, "val_loss": 0.6, "val_iou": 0.7}
    assert training_report(config, [epoch], []).count("<img") == 2
