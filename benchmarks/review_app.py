"""Time the review app in Chromium: a click, the next photo, and opening a large folder.

python benchmarks/review_app.py WORK [--photos REAL_PHOTOS] [--save KIND,...] [--parts photos start]

Each time runs from the input to the frame that shows its result. The browser shares the cores.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from cards import write_card
from playwright.sync_api import Page, sync_playwright

import csda

PHOTOS, MANY = 12, 10_000
PAUSE = 700
"""Milliseconds that a quick person takes between two actions."""

SETTLED = "() => stage.element.ariaBusy === 'false' && !editor.unsaved"
# Notes how long after the last input the stage first draws another mask.
STOPWATCH = """() => {
    let start, shown = stage.sheet.now.mask;
    for (const type of ["pointerup", "keydown"]) {
        addEventListener(type, (event) => ([start, window.took] = [event.timeStamp, null]), true);
    }
    const draw = stage.draw.bind(stage);
    stage.draw = () => {
        draw();
        if (stage.sheet.now.mask === shown) return;
        shown = stage.sheet.now.mask;
        setTimeout(() => (window.took ??= performance.now() - start));
    };
}"""


@contextmanager
def opened(page: Page, out: Path) -> Iterator[None]:
    command = [sys.executable, "-m", "csda", "review", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            page.goto(server.stdout.readline().decode())
            page.wait_for_function(SETTLED)
            yield
        finally:
            server.kill()


def timed(page: Page, action, *arguments, **options) -> float:
    page.wait_for_timeout(PAUSE)
    action(*arguments, **options)
    took = page.wait_for_function("() => window.took").json_value()
    page.wait_for_function(SETTLED)
    return took


def report(name: str, times: list[float]) -> None:
    print(f"| {name} | {np.median(times):.0f} | {max(times):.0f} | {len(times)} |")


def time_photos(page: Page, args: argparse.Namespace) -> None:
    card, out = write_card(args.work, "20MP", PHOTOS, args.photos), args.work / "reviewed"
    shutil.rmtree(out, ignore_errors=True)
    csda.segment(card, out, save=args.save)
    clicks, nexts, jumps = [], [], []
    with opened(page, out):
        page.evaluate(STOPWATCH)
        box = page.locator("#stage").bounding_box()
        for _ in range(PHOTOS // 2):
            for share, button in ((0.5, "right"), (0.52, "left"), (0.35, "left")):
                x, y = box["x"] + share * box["width"], box["y"] + box["height"] / 2
                clicks.append(timed(page, page.mouse.click, x, y, button=button))
            nexts.append(timed(page, page.keyboard.press, "Enter"))
        for tile in (11, 9, 1, 8, 3):
            jumps.append(timed(page, page.locator("#tiles figure").nth(tile).click))
    report("A click shows its mask", clicks)
    report("Accept shows the next photo", nexts)
    report("A photo from elsewhere in the queue shows", jumps)


def time_start(page: Page, args: argparse.Namespace) -> None:
    out, starts = args.work / "many", []
    if not out.exists():
        csda.segment(write_card(args.work, "640", MANY, args.photos), out)
    for _ in range(5):
        start = time.perf_counter()
        with opened(page, out):
            starts.append(1000 * (time.perf_counter() - start))
    report(f"From the command to the first of {MANY:,} photos", starts)


def main() -> None:
    parts = {"photos": time_photos, "start": time_start}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--save", default="")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    print("| Milliseconds until | Median | Slowest | Times |\n|---|---|---|---|")
    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        for part in args.parts:
            parts[part](page, args)


if __name__ == "__main__":
    main()
