"""The app in Chromium, against the real server."""

import json
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from csda.batch.folder import OutputFolder
from csda.reports.rows import record_report
from tests.platforms import file_name

MISSED, HOSTILE, LARGE, SURE = (
    "T2/missed.jpg",
    file_name("T10/<img src=x onerror=alert(1)>.jpg"),
    "T2/large.jpg",
    "T1/sure.jpg",
)


class Tab:
    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_function("() => stage.element.ariaBusy === 'false' && !editor.unsaved")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def point(self, x, y):
        """Where a share of the photo's width and height is, while the whole photo shows."""
        box = self.page.locator("#stage").bounding_box()
        width = min(box["width"], box["height"] * 1.5)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        return middle[0] + (x - 0.5) * width, middle[1] + (y - 0.5) * width / 1.5

    def click(self, x, y, button="left"):
        self.page.mouse.click(*self.point(x, y), button=button)
        self.settle()

    def colours(self, x, y, count=1):
        """Of a row of the screen's pixels."""
        box = self.page.locator("#stage").bounding_box()
        place = [int(x - box["x"]), int(y - box["y"]), count, 1]
        read = """async place => {
            await new Promise(requestAnimationFrame);
            return [...stage.context.getImageData(...place).data];
        }"""
        return np.reshape(self.page.evaluate(read, place), (-1, 4))[:, :3]

    def text(self, selector):
        return self.page.text_content(selector)

    def queue(self):
        return self.page.locator("#tiles figure").evaluate_all("all => all.map(e => e.title)")


@pytest.fixture
def open_tab(browser):
    """The test fails on an error in the page, or a request to anything but the app."""
    context, faults = browser.new_context(has_touch=True), []
    context.set_default_timeout(20_000)

    def open_tab(app):
        page, address = context.new_page(), app.address
        page.on("pageerror", faults.append)
        page.on("request", lambda one: one.url.startswith(address) or faults.append(one.url))
        page.goto(address)
        tab = Tab(page)
        tab.settle()
        return tab

    yield open_tab
    context.close()
    assert faults == []


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def test_the_queue_its_filters_and_what_to_fly_again(shared_app, open_tab):
    tab = open_tab(shared_app)
    page = tab.page
    assert tab.queue() == [MISSED, HOSTILE, LARGE, SURE]
    assert tab.text("#count") == "0 of 2 reviewed · 0 corrected"
    assert page.locator("#folder option").all_text_contents()[1:] == ["T1", "T2", "T10"]
    page.select_option("#folder", "T2")
    assert tab.queue() == [MISSED, LARGE]
    page.select_option("#group", "To review (1)")
    assert tab.queue() == [MISSED]
    page.click("#show-fly-again")
    assert page.inner_text("#fly-again tbody").split("\t")[:2] == ["T10", "blurred"]
    assert tab.text("#fly-again .names").strip() == HOSTILE[4:]
    page.click("#fly-again a")
    assert (tab.queue(), tab.text("#name")) == ([HOSTILE], HOSTILE)
    for width, height in ((1024, 768), (768, 1024), (360, 740)):
        page.set_viewport_size({"width": width, "height": height})
        for control in ("#accept", "#zoom-in", "#group", "#show-help"):
            box = page.locator(control).bounding_box()
            assert box["x"] + box["width"] <= width
            assert box["y"] + box["height"] <= height


def test_the_viewer_flips_its_views_and_zooms_to_the_photos_own_pixels(shared_app, open_tab):
    tab = open_tab(shared_app)
    tab.press("ArrowRight", "ArrowRight")
    assert tab.text("#name") == LARGE
    red, _, blue = tab.colours(*tab.point(0.5, 0.5))[0]
    assert red > blue + 40
    tab.press("1")
    assert np.abs(tab.colours(*tab.point(0.5, 0.5)) - 205).max() < 4
    tab.press("3", "3")
    assert tab.text("#legend") == "Y3 red, Y4 green · 2 of 2"
    assert tab.colours(*tab.point(0.5, 0.5))[0, 2] < 30
    tab.press("1")
    tab.page.mouse.move(*tab.point(0, 0.001))
    tab.press("z")
    assert tab.text("#zoom") == "100%"
    tab.page.wait_for_function("() => stage.detail")
    box = tab.page.locator("#stage").bounding_box()
    stripes = tab.colours(box["x"] + 5, box["y"] + 10, 8)[:, 0]
    assert np.abs(np.diff(stripes)).min() > 200


@pytest.mark.parametrize("how", [{"button": "right"}, {"modifiers": ["Control"]}])
def test_a_right_click_takes_blade_away(app, open_tab, how):
    tab = open_tab(app)
    tab.click(0.5, 0.5)
    assert app.mask(MISSED)[200, 300]
    tab.page.click("#stage", **how)
    tab.settle()
    assert not app.mask(MISSED)[200, 300]


def test_clicks_mend_a_mask_every_output_follows_and_the_queue_ends(app, open_tab):
    tab, truth = open_tab(app), app.truth(MISSED)
    tab.click(0.5, 0.5)
    mended = app.mask(MISSED)
    assert iou(mended, truth) > 0.95
    assert (app.row(MISSED)["status"], tab.text("#saved")) == ("corrected", "Saved")
    cutout = np.asarray(Image.open(app.out / "cutout" / MISSED))
    assert cutout[200, 500].max() < 10 < cutout[200, 300].min()
    coco = json.loads(next(app.out.glob("coco/*/*.json")).read_bytes())
    assert mended.sum() in [shape["area"] for shape in coco["annotations"]]

    tab.press("Control+z")
    assert (app.row(MISSED)["status"], app.mask(MISSED).any()) == ("ok", False)
    tab.press("Control+Shift+z")
    assert (app.mask(MISSED) == mended).all()
    tab.press("n")
    assert (app.row(MISSED)["status"], app.mask(MISSED).any()) == ("corrected", False)
    tab.press("m")
    assert app.row(MISSED)["needs_review"] == "true"
    tab.press("Control+z", "Control+z", "Enter")
    assert (app.mask(MISSED) == mended).all()

    assert (tab.text("#name"), tab.text("#count")) == (HOSTILE, "1 of 2 reviewed · 1 corrected")
    assert not tab.page.is_visible("#adapt")
    tab.page.click("#accept")
    tab.page.wait_for_selector("#adapt[open]")
    assert tab.text("#adapt pre") == "csda train out --from bundled -o adapted"
    assert app.row(HOSTILE)["status"] == "corrected"
    assert (app.mask(HOSTILE) == app.truth(HOSTILE)).all()


def test_the_brush_works_by_mouse_pen_and_keyboard_and_a_finger_clicks(app, open_tab):
    tab = open_tab(app)
    page = tab.page
    tab.press("p")
    page.mouse.move(*tab.point(0.1, 0.8))
    page.mouse.down()
    page.mouse.move(*tab.point(0.3, 0.8))
    page.mouse.up()
    tab.settle()
    rows, columns = np.nonzero(app.mask(MISSED))
    assert (rows.mean(), columns.mean()) == pytest.approx((320, 120), abs=2)

    session = page.context.new_cdp_session(page)
    for kind, x in (("mousePressed", 0.7), ("mouseMoved", 0.9), ("mouseReleased", 0.9)):
        event = {"type": kind, "pointerType": "pen", "button": "left", "clickCount": 1}
        session.send(
            "Input.dispatchMouseEvent", event | dict(zip("xy", tab.point(x, 0.2), strict=True))
        )
    tab.settle()
    assert app.mask(MISSED)[80, 420:540].all()

    tab.press("e", "]")
    page.keyboard.down("Space")
    tab.press(*["Shift+ArrowLeft"] * 8)
    page.keyboard.up("Space")
    tab.settle()
    assert app.mask(MISSED)[80, [430, 520]].tolist() == [True, False]

    tab = open_tab(app)
    tab.page.click(f"#tiles figure[title='{MISSED}']")
    tab.settle()
    tab.page.click("#tools >> text=Not blade")
    tab.page.touchscreen.tap(*tab.point(0.2, 0.8))
    tab.settle()
    assert not app.mask(MISSED)[200:].any()
    assert app.mask(MISSED)[80, 430]


def test_a_second_tab_and_a_run_each_get_a_message_and_lose_no_change(app, open_tab):
    first, second = open_tab(app), open_tab(app)
    first.click(0.5, 0.5)
    second.page.keyboard.press("n")
    second.page.wait_for_selector("#trouble >> text=another tab")
    assert app.mask(MISSED).any()
    second.page.click("text=Keep my change")
    second.settle()
    assert not app.mask(MISSED).any()

    first.page.click("#model")
    first.page.click("text=Show the other")
    first.settle()
    assert app.row(MISSED)["status"] == "corrected"
    assert first.page.evaluate("stage.sheet.now.mask") == []

    with OutputFolder(app.out, record_report) as folder, folder.writing():
        first.page.mouse.click(*first.point(0.5, 0.5))
        first.page.wait_for_selector("#trouble >> text=Another csda run")
        assert first.text("#saved") == "Not saved"
        first.page.keyboard.press("ArrowRight")
    first.settle()
    assert iou(app.mask(MISSED), app.truth(MISSED)) > 0.95
    assert app.row(HOSTILE)["status"] == "ok"
    assert not first.page.is_visible("#trouble")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits another process's files")
def test_a_full_disk_or_a_stopped_server_is_told_and_the_change_waits(app, open_tab):
    import resource

    tab, most = open_tab(app), resource.RLIM_INFINITY
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (0, most))
    tab.page.mouse.click(*tab.point(0.5, 0.5))
    tab.page.wait_for_selector("#trouble >> text=Make room on the disk")
    assert app.row(MISSED)["status"] == "ok"
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (most, most))
    tab.page.click("button:text('Try again')")
    tab.settle()
    app.kill()
    assert iou(app.mask(MISSED), app.truth(MISSED)) > 0.95
    tab.page.click("#no-blade")
    tab.page.wait_for_selector("#trouble >> text=csda review has stopped")


def test_photos_that_moved_are_found_by_content(app, open_tab):
    disk = (app.folder / "card").rename(app.folder / "disk")
    (disk / MISSED).rename(disk / "renamed.jpg")
    (app.folder / "card/T2").mkdir(parents=True)
    shutil.copy(disk / SURE, app.folder / "card" / MISSED)  # Another card is in the slot.
    tab = open_tab(app)
    assert tab.page.is_disabled("#accept")
    for folder, answer in (("nowhere", "does not exist"), ("card", "and not this one")):
        tab.page.fill("#relocate input", str(app.folder / folder))
        tab.page.keyboard.press("Enter")
        tab.page.wait_for_selector(f"#relocate >> text={answer}")
    tab.page.fill("#relocate input", str(disk))
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_selector("#relocate", state="hidden")
    tab.click(0.5, 0.5)
    assert (app.out / "corrected" / MISSED).read_bytes() == (disk / "renamed.jpg").read_bytes()
    with OutputFolder(app.out, record_report) as folder:
        assert folder.photo_file(LARGE).samefile(disk / LARGE)
