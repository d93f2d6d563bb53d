"""What the app answers. A photo is named by its key, and no address holds a file's path."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationError
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from csda.app import page
from csda.app.edits import Edit, Strict, checked_box
from csda.app.results import Results, UnknownPhotoError
from csda.app.saving import Change, ConflictError, Saver
from csda.batch.relocate import find_moved, relocate
from csda.corrections.clicks.click import Click
from csda.corrections.clicks.tool import ClickTool
from csda.errors import BusyError, CsdaError, DataError, PhotoError
from csda.inference.runs import Runs
from csda.photos.decode import Photo
from csda.photos.jpeg import encode_jpeg
from csda.photos.pyramid import Pyramid

MOST_BYTES = 32 << 20
"""Of a request. That holds a mask whose rows cross its edge three million times."""
_QUALITY = 92

Side = Annotated[int, Field(ge=1, le=8192)]


class _View(Strict):
    left: int
    top: int
    right: int
    bottom: int
    width: Side
    height: Side


class _Place(Strict):
    folder: Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class Routes:
    """`out` is the folder as the user named it."""

    def __init__(self, out: Path, results: Results, saver: Saver) -> None:
        self._out, self._results, self._saver = out, results, saver
        self._searched = 0, 0

    def app(self) -> Starlette:
        routes = [
            Route("/", self.page),
            Route("/app.js", self.script),
            Route("/fly-again", self.fly_again),
            Route("/search", self.search, methods=["POST"]),
            Route("/search", self.search_progress),
            Route("/photos/{key}", self.state),
            Route("/photos/{key}", self.edit, methods=["POST"]),
            Route("/photos/{key}/unsaved", self.discard, methods=["DELETE"]),
            Route("/photos/{key}/preview", self.preview),
            Route("/photos/{key}/overview", self.overview),
            Route("/photos/{key}/view", self.view),
        ]
        handlers: dict[Any, Any] = dict.fromkeys((CsdaError, OSError, ValidationError), _refuse)
        return Starlette(routes=routes, exception_handlers=handlers, max_body_size=MOST_BYTES)

    @cached_property
    def tool(self) -> ClickTool:
        """Tried once, since a first click takes twice as long as the later ones."""
        tool, photo = ClickTool(), Pyramid(Photo(np.zeros((8, 8, 3), np.uint8)))
        tool.apply(photo, Runs.whole(photo.size), [Click(0.5, 0.5, False)])
        return tool

    def page(self, _: Request) -> Response:
        waiting = self._saver.catch_up()
        return _html(page.page(self._out, self._results.rows(), waiting))

    def script(self, _: Request) -> Response:
        return Response(page.script(), media_type="text/javascript")

    def fly_again(self, _: Request) -> Response:
        return _html(page.fly_again(self._results.rows()))

    def state(self, request: Request) -> Response:
        return _json(self._results.state(request.path_params["key"]))

    def preview(self, request: Request) -> Response:
        return Response(self._results.preview(request.path_params["key"]), media_type="image/jpeg")

    def overview(self, request: Request) -> Response:
        pixels = self._results.pyramid(request.path_params["key"]).overview()
        get_ready = BackgroundTask(lambda: self.tool)
        return Response(
            encode_jpeg(pixels, _QUALITY), media_type="image/jpeg", background=get_ready
        )

    def view(self, request: Request) -> Response:
        view = _View.model_validate(dict(request.query_params))
        photo = self._results.pyramid(request.path_params["key"])
        box = checked_box((view.left, view.top, view.right, view.bottom), photo.size)
        pixels = photo.view(box, (view.width, view.height))
        return Response(encode_jpeg(pixels, _QUALITY), media_type="image/jpeg")

    async def edit(self, request: Request) -> Response:
        """Two lines: the new mask, then the photo's state once it is saved, or the trouble."""
        key, body = request.path_params["key"], await request.body()

        def start() -> tuple[Change, Future[dict[str, object]]]:
            edit = Edit.model_validate_json(body)
            change = Change(key, edit.version, edit.apply(self._results.pyramid(key), self.tool))
            return change, self._saver.submit(change)

        change, saving = await run_in_threadpool(start)

        async def lines() -> AsyncIterator[str]:
            yield json.dumps({"mask": change.mask and change.mask.flips.tolist()}) + "\n"
            try:
                # Shielded, or a tab that closes would call off a save that waits its turn.
                outcome = await asyncio.shield(asyncio.wrap_future(saving))
            except (CsdaError, OSError) as error:
                outcome = _trouble(error)
            yield json.dumps(outcome) + "\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    def discard(self, request: Request) -> Response:
        self._saver.discard(request.path_params["key"], request.query_params.get("version", ""))
        return _json({})

    async def search(self, request: Request) -> Response:
        """Look in a folder for the photos that have moved, and say how many it holds."""
        typed = _Place.model_validate_json(await request.body()).folder

        def progress(_: str, done: int, total: int) -> None:
            self._searched = done, total

        def look() -> int:
            self._searched = 0, 0
            place = Path(os.path.expanduser(typed.strip().strip("\"'")))  # noqa: PTH111
            if found := find_moved(self._results.path, self._results.rows(), place, progress):
                with self._results.folder() as folder:
                    relocate(folder, found)
            return len(found)

        return _json({"found": await run_in_threadpool(look)})

    def search_progress(self, _: Request) -> Response:
        return _json(self._searched)


def _html(text: str) -> Response:
    return Response(text.encode(errors="replace"), media_type="text/html")


def _json(value: object, status: int = 200) -> Response:
    """In ASCII, since a file's name need not be valid Unicode."""
    return Response(json.dumps(value), status, media_type="application/json")


def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, DataError | ValidationError):
        return _json(_trouble(error), 400)
    if isinstance(error, UnknownPhotoError | PhotoError):
        return _json(_trouble(error), 404)
    return _json(_trouble(error), 409)


def _trouble(error: Exception) -> dict[str, object]:
    """`trouble` tells the page what it can offer."""
    if isinstance(error, ConflictError):
        return {"trouble": "conflict", "message": str(error), "version": error.version}
    if isinstance(error, BusyError):
        return {"trouble": "busy", "message": "Another csda run is writing to this folder."}
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:80]
        return {"trouble": "refused", "message": f"{where or 'The request'}: {first['msg']}."}
    if isinstance(error, OSError):
        return {"trouble": "disk", "message": f"{error.strerror or error}."}
    return {
        "trouble": "missing" if isinstance(error, PhotoError) else "refused",
        "message": str(error),
    }
