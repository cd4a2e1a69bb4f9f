"""How long-running work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float, str], None]
"""Called with the stage's name, the share of it that is done (0 to 1), and a short status."""


def silent(stage: str, done: float, status: str) -> None:
    """Ignore progress."""
