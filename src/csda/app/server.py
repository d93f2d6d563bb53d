"""Serve the app on this machine until it is stopped."""

import gc
import os
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import uvicorn

from csda.app.guard import HOST, Guard
from csda.app.results import Results
from csda.app.routes import Routes
from csda.app.saving import Saver
from csda.batch.folder import OutputFolder
from csda.errors import SettingsError


def serve(
    folder: OutputFolder, out: Path, port: int, browser: bool, ready: Callable[[str], object]
) -> None:
    """Returns after Ctrl-C.

    Args:
        out: The folder as the user named it.
        port: Zero takes any that is free.
        ready: Called with the page's address.
    """
    results = Results(folder)
    with _listen(port) as listener, closing(Saver(results)) as saver, suppress(KeyboardInterrupt):
        guard = Guard(Routes(out, results, saver).app(), listener.getsockname()[1])
        # Its log would hold the key. A page has no business with the other protocols.
        config = uvicorn.Config(
            guard,
            log_config=None,
            access_log=False,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        results.rows()
        ready(guard.address)
        saver.catch_up()
        if browser:  # On a thread, since a browser in the terminal would hold up the server.
            threading.Thread(target=webbrowser.open, args=[guard.invitation], daemon=True).start()
        # The rows live as long as the server, and each full collection would walk them all.
        gc.freeze()
        try:
            uvicorn.Server(config).run([listener])
        finally:
            gc.unfreeze()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise SettingsError(
            f"Port {port} cannot be used: {cause}. Leave out --port to take a free one."
        ) from None
    # Otherwise a short answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
