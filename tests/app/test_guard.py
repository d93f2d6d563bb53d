"""What the real server refuses."""

import json

import pytest
from starlette.responses import PlainTextResponse

from csda.app.guard import Guard
from csda.app.routes import MOST_BYTES

PHOTO = "T1/sure.jpg"


def test_it_listens_on_this_machine_alone_under_a_long_key(shared_app):
    assert shared_app.parts.hostname == "127.0.0.1"
    assert len(shared_app.parts.path) > 32
    assert shared_app.ask("")[0] == 200
    assert "default-src 'none'" in shared_app.response.getheader("content-security-policy")


@pytest.mark.parametrize("prefix", ["/", "/" + "a" * 32 + "/", "//", "/%C3%A9/"])
def test_without_the_key_even_the_page_is_refused(shared_app, prefix):
    for path in ("", "app.js", shared_app.path(PHOTO) + "/preview"):
        status, content = shared_app.ask(path, prefix=prefix)
        assert status == 403
        assert shared_app.parts.path.strip("/").encode() not in content


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_key(shared_app, headers):
    assert shared_app.ask("", headers=headers)[0] == 403
    edit = {"version": "", "mask": []}
    assert shared_app.ask(shared_app.path(PHOTO), edit, headers=headers)[0] == 403
    assert shared_app.row(PHOTO)["status"] == "ok"


@pytest.mark.parametrize(
    "path",
    ["results.csv", "../results.csv", "photos/..%2Fresults.csv/preview", "photos/../../card"],
)
def test_no_file_is_served_by_its_path(shared_app, path):
    assert shared_app.ask(path)[0] == 404


def test_a_link_that_leads_out_of_the_folder_is_not_followed(shared_app):
    preview = shared_app.out / "previews/T2/missed.jpg"
    preview.unlink()
    (shared_app.folder / "private.txt").write_text("private")
    preview.symlink_to(shared_app.folder / "private.txt")
    assert shared_app.ask(shared_app.path("T2/missed.jpg") + "/preview")[0] == 404


def test_a_request_that_is_too_large_is_refused_unread(shared_app):
    headers = {"Content-Length": str(MOST_BYTES + 1)}
    assert shared_app.ask(shared_app.path(PHOTO), b"{", headers=headers)[0] == 413


@pytest.mark.parametrize(
    "edit",
    [
        b"not json",
        {"version": "../x", "mask": []},
        {"version": "", "mask": [5]},
        {"version": "", "mask": [9, 5]},
        {"version": "", "mask": [590, 610]},
        {"version": "", "mask": [601 * 400, 601 * 400 + 1]},
        {"version": "", "mask": [], "clicks": {"places": [[2, 0, True]], "frame": [0, 0, 9, 9]}},
        {"version": "", "mask": [], "clicks": {"places": [[0, 0, True]], "frame": [0, 0, 601, 9]}},
        {"version": "", "mask": [], "clicks": {"places": [[1, 1, True]], "frame": [0, 0, 9, 9]}},
        {
            "version": "",
            "mask": [],
            "stroke": {"points": [[0, 0]], "radius": 1e9, "is_blade": True},
        },
    ],
)
def test_an_edit_that_makes_no_sense_changes_nothing(shared_app, edit):
    status, content = shared_app.ask(shared_app.path(PHOTO), edit)
    assert (status, json.loads(content)["trouble"]) == (400, "refused")
    assert shared_app.row(PHOTO)["status"] == "ok"


def test_a_view_has_a_limit(shared_app):
    view = shared_app.path(PHOTO) + "/view?left=0&top=0&right=9&bottom=9&height=9&width="
    assert [shared_app.ask(view + width)[0] for width in ("9", "99999")] == [200, 400]


def test_the_address_that_starts_the_browser_works_once():
    guard = Guard(PlainTextResponse("the page"), 8000)
    path = guard.invitation.removeprefix("http://127.0.0.1:8000")
    scope = {"type": "http", "path": path, "headers": [(b"host", b"127.0.0.1:8000")]}
    first, second = guard.refusal(scope), guard.refusal(scope)
    assert guard.address.endswith(first.headers["location"])
    assert second.status_code == 403
    assert Guard(PlainTextResponse(""), 8000).address != guard.address
