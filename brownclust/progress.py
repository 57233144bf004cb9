"""How long calls report their progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the work done so far, and the stage's total work if that is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The default: report nothing."""
