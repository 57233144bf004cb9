"""Where output goes: results to standard output or a file, progress and notes to standard error."""

import json
import logging
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import click

from brownclust.files.atomic import atomic_text
from brownclust.runtime.progress import Progress, silent

if TYPE_CHECKING:
    from brownclust.api.clusters import Clusters

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
_COUNTER = "{desc}: {n_fmt} in {elapsed}"
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}
_BAR_DELAY = 0.5
_LOG_INTERVAL = 30.0


class _Notes(logging.Handler):
    """Shows the library's log lines."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def note(message: str) -> None:
    """A line on standard error."""
    click.echo(("\r\033[K" if sys.stderr.isatty() else "") + message, err=True)


class _Bars:
    """One bar for each stage that lasts. Where standard error is a log, it is updated seldom."""

    def __init__(self) -> None:
        self._stage, self._started = "", 0.0
        self._bar: Any = None
        self._live = sys.stderr.isatty()

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage != self._stage:
            self.close()
            self._stage, self._started = stage, time.monotonic()
        if self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)
        elif time.monotonic() - self._started > (_BAR_DELAY if self._live else _LOG_INTERVAL):
            from tqdm import tqdm

            self._bar = tqdm(
                desc=stage,
                initial=done,
                total=total,
                bar_format=_BAR if total else _COUNTER,
                unit_scale=True,
                leave=not self._live,
                mininterval=0.1 if self._live else _LOG_INTERVAL,
                maxinterval=_LOG_INTERVAL,
            )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


@contextmanager
def reporting(quiet: bool) -> Iterator[Progress]:
    """Show the library's progress and notes while the block runs. `quiet` leaves only its warnings."""
    logger, notes, bars = logging.getLogger("brownclust"), _Notes(), _Bars()
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.addHandler(notes)
    try:
        yield silent if quiet else bars
    finally:
        bars.close()
        logger.removeHandler(notes)


def open_output(path: str | None) -> AbstractContextManager[TextIO]:
    """Standard output, or the file named by `-o`, which appears only if the block succeeds."""
    return atomic_text("-" if path is None else path)


def printable(text: str) -> str:
    """Users' words for a terminal: control characters are spelled out rather than obeyed."""
    return text if text.isprintable() else text.translate(_CONTROLS)


def _cell(value: Any, name: str = "") -> str:
    if isinstance(value, float):
        return f"{value:,.5f}" if abs(value) < 10 and name != "seconds" else f"{value:,.2f}"
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return f"{value:,}" if type(value) is int else "-" if value is None else printable(str(value))


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_figures(figures: Mapping[str, Any], as_json: bool, quiet: bool = False) -> None:
    """Named figures, one a line or as a JSON object. Pass `quiet` where they are only a closing summary."""
    if as_json:
        print_json(figures)
    elif not quiet:
        width = max(map(len, figures))
        for name, value in figures.items():
            print(f"{name.replace('_', ' '):{width}}  {_cell(value, name)}")


def print_table(rows: Sequence[Mapping[str, Any]], as_json: bool) -> None:
    """Rows with the same keys, as aligned columns under a heading or as a JSON list."""
    if as_json:
        print_json(rows)
    elif rows:
        lines = [[name.replace("_", " ") for name in rows[0]], *([*map(_cell, row.values())] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligners = [str.rjust if isinstance(value, int | float) else str.ljust for value in rows[0].values()]
        for line in lines:
            cells = zip(aligners, line, widths, strict=True)
            print("  ".join(align(cell, width) for align, cell, width in cells).rstrip())


def summary(clusters: "Clusters", files: list[str], started: float) -> dict[str, Any]:
    """The closing figures of a command that wrote clusters."""
    figures = {"tokens": clusters.bigrams.tokens, "words": len(clusters), "classes": clusters.classes}
    return figures | {"ami": clusters.ami, "seconds": round(time.monotonic() - started, 2), "files": files}
