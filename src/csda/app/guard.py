"""Let in only the person who started the app."""

import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """Serves `app` below a random key.

    Other users of the machine can reach the port, and any web page can send requests to it, even
    under a name of its own that it points at this machine.

    Attributes:
        address: The page's, with the key.
        invitation: An address that leads to it once. A browser is started with that one, because
            other users can read its command line.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._key = secrets.token_urlsafe(24)
        self._once: str | None = secrets.token_urlsafe(24)
        self.address = f"http://{HOST}:{port}/{self._key}/"
        self.invitation = f"http://{HOST}:{port}/{self._once}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self.refusal(scope) or self._app
        await app({**scope, "root_path": f"/{self._key}"}, receive, send_guarded)

    def refusal(self, scope: Scope) -> Response | None:
        """The answer to a request that may not go on to the app."""
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._hosts or headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("The review app answers only its own page.", 403)
        given, slash, _ = scope["path"].removeprefix("/").partition("/")
        if _is_same(given, self._key) and slash:
            return None
        if self._once and _is_same(given, self._once):
            self._once = None
        elif not _is_same(given, self._key):
            return PlainTextResponse("Open the whole address that csda review printed.", 403)
        return RedirectResponse(f"/{self._key}/")


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
