"""How long jobs say where they are. Their messages go to the `csda` logger."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the number of items done and their total."""


def silent(stage: str, done: int, total: int) -> None:
    """Show no progress."""
