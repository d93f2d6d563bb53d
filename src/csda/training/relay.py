"""Carry the progress, messages and errors of spawned processes to the one that started them."""

import logging
import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from threading import Thread

from torch.multiprocessing.spawn import ProcessExitedException, ProcessRaisedException

from csda.errors import CsdaError, TrainingError
from csda.progress import Progress, silent


@dataclass(frozen=True)
class Relay:
    """The spawned processes' end. A pipe, since a process may be killed holding a queue's lock."""

    pipe: Connection

    def put_nowait(self, message: object) -> None:
        self.pipe.send(message)

    @contextmanager
    def sending(self, speaks: bool) -> Iterator[Progress]:
        """Every process sends its error. Only the one that `speaks` sends progress and messages."""
        if speaks:
            logger = logging.getLogger("csda")
            logger.handlers, logger.propagate = [QueueHandler(self)], False  # type: ignore[arg-type]
            logger.setLevel(logging.INFO)
        try:
            yield (lambda *step: self.pipe.send(step)) if speaks else silent
        except (CsdaError, OSError) as error:
            self.pipe.send(error)
            raise


@contextmanager
def relayed(progress: Progress) -> Iterator[Relay]:
    """Processes that are spawned inside report as this one would, and do not outlive the block."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    errors: list[Exception] = []

    def listen() -> None:
        with receiver, suppress(EOFError):
            while message := receiver.recv():
                if isinstance(message, Exception):
                    errors.append(message)
                elif not isinstance(message, logging.LogRecord):
                    progress(*message)
                elif (logger := logging.getLogger(message.name)).isEnabledFor(message.levelno):
                    logger.handle(message)

    listener, earlier = Thread(target=listen, daemon=True), set(multiprocessing.active_children())
    listener.start()
    try:
        try:
            yield Relay(sender)
        finally:
            for process in set(multiprocessing.active_children()) - earlier:
                process.kill()
            sender.close()
            listener.join()
    except (ProcessRaisedException, ProcessExitedException) as failure:
        if errors:
            raise errors[0] from None
        cause = str(failure).strip().splitlines()[-1]
        raise TrainingError(f"A training process failed: {cause}") from failure
