"""Draw app.jpg: the review app on generated photos, with a mask that three clicks have drawn.

python docs/app_picture.py

It needs Playwright, and Chromium on the PATH.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import csda
from csda.corrections.clicks.click import click_on_largest_error
from csda.labels.masks import read_prediction
from csda.synthesis.scenes.folder import write_scenes

PHOTO, CLICKS = "site-2/0007", 3
SETTLED = "() => stage.element.ariaBusy === 'false' && !editor.unsaved"

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    work = Path(folder)
    write_scenes(work, sites=3, photos_a_site=8, size=(1200, 800))
    csda.segment(work / "images", work / "flight-12", quality=True)
    truth = read_prediction(work / f"masks/{PHOTO}.png")
    command = [sys.executable, "-m", "csda", "review", work / "flight-12", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1240, "height": 780})
            page.goto(server.stdout.readline())
            page.click(f"#tiles figure[title='{PHOTO}.jpg']")
            page.wait_for_function(SETTLED)
            page.keyboard.press("n")
            for _ in range(CLICKS):
                page.wait_for_function(SETTLED)
                mask = read_prediction(work / f"flight-12/masks/{PHOTO}.png")
                x, y, is_blade = click_on_largest_error(mask, truth)
                left, top = page.evaluate("place => camera.toStage(place)", [1200 * x, 800 * y])
                button = "left" if is_blade else "right"
                page.click("#stage", position={"x": left, "y": top}, button=button)
            page.wait_for_function(SETTLED)
            page.screenshot(path=Path(__file__).with_name("app.jpg"), quality=85)
        finally:
            server.kill()
