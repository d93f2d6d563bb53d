import os
import shutil
from urllib.parse import unquote

import pytest

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a report from disk. The test fails on an error, or a request outside its folder."""
    context, faults = browser.new_context(offline=True), []
    context.set_default_timeout(15_000)

    def visit(report, width=1280):
        inside = ("data:", "blob:", f"file://{report.parent}/")

        def check(request):
            if not unquote(request.url).startswith(inside):
                faults.append(f"requested {request.url}")

        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", check)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(report.as_uri())
        return page

    yield visit
    context.close()
    assert faults == []
