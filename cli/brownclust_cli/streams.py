"""The process's standard streams, made safe to use however the shell left them."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from brownclust.files.atomic import cannot_write
from brownclust.files.destinations import STANDARD_OUTPUT

# A closed input or output gets a descriptor that fails when used. Closed errors are simply dropped.
_STAND_INS = {"stdin": os.O_WRONLY, "stdout": os.O_RDONLY, "stderr": os.O_WRONLY}


class _Output(io.FileIO):
    """Standard output, which names itself when a write fails, and drops whatever is written after that."""

    failed = False

    def write(self, data: Any) -> int:
        if self.failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self.failed = True
            if isinstance(error, BrokenPipeError):
                raise
            raise cannot_write("-", error) from None


def _fill_closed_descriptors() -> None:
    """Otherwise the next file to be opened would take the number, and receive the stream's writes."""
    for name, mode in _STAND_INS.items():
        if getattr(sys, name) is None:
            os.open(os.devnull, mode)  # It takes the lowest free number.
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115


@contextmanager
def standard_streams() -> Iterator[None]:
    """Standard output is UTF-8, and buffered even under PYTHONUNBUFFERED, which would lose short writes."""
    _fill_closed_descriptors()
    console = sys.platform == "win32" and sys.stdout is not None and sys.stdout.isatty()
    if not console:  # A Windows console takes characters, not bytes.
        raw = _Output(STANDARD_OUTPUT, "w", closefd=False)
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(raw), "utf-8", "surrogateescape", "\n", line_buffering=raw.isatty()
        )
    try:
        yield
    finally:
        with suppress(OSError, ValueError):  # `run` flushes after a success, and has reported any failure.
            sys.stdout.flush()
