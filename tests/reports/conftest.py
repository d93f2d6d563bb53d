from urllib.parse import unquote

import pytest


@pytest.fixture
def visit(browser):
    """Opens a report from disk. The test fails on an error, or a request outside its folder."""
    context, faults = browser.new_context(offline=True), []
    context.set_default_timeout(15_000)

    def visit(report, width=1280):
        inside = ("data:", "blob:", unquote(report.parent.as_uri()) + "/")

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
