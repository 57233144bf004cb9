"""How long calls report their progress."""

import time
from collections.abc import Callable, Iterator

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the work done so far, and the stage's total work if that is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The default: report nothing."""


def paced(start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Cuts a range into steps that each take the caller about 0.1 s, since a kernel cannot see Ctrl-C."""
    size = 1
    while start < stop:
        began, end = time.monotonic(), min(start + size, stop)
        yield start, end
        size = max(1, min(4 * size, int(size * 0.1 / (time.monotonic() - began + 1e-6))))
        start = end
