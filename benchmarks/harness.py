"""What the benchmark scripts share: timing whole processes, finding peers and data, and printing tables."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

BROWNCLUST = str(Path(sys.executable).with_name("brownclust"))
THREADS = 2
Row = Mapping[str, Any]


class Measurement(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int
    output: str
    stopped: bool = False


def measure(
    *command: Any,
    stdin: Path | None = None,
    stdout: Path | None = None,
    repeat: int = 1,
    limit: float | None = None,
) -> Measurement:
    """The fastest of `repeat` runs of a command, with the peak resident memory of its largest process.

    A run is stopped after `limit` seconds.
    """
    runs = []
    for _ in range(repeat):
        with (
            open(stdin or os.devnull, "rb") as source,
            open(stdout, "wb") if stdout else tempfile.TemporaryFile() as sink,
            tempfile.TemporaryFile() as errors,
        ):
            started = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=sink, stderr=errors)
            timer = threading.Timer(limit or threading.TIMEOUT_MAX, os.kill, [process.pid, signal.SIGTERM])
            timer.daemon = True
            timer.start()
            _, status, usage = os.wait4(process.pid, 0)
            timer.cancel()
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            sink.seek(0)
            stopped = limit is not None and seconds >= limit
            if process.returncode and not stopped:
                sys.exit(f"{command} failed: {errors.read()[-2000:].decode(errors='replace')}")
            output = "" if stdout else sink.read().decode(errors="replace")
        megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        runs.append(Measurement(seconds, usage.ru_utime + usage.ru_stime, megabytes, output, stopped))
    return min(runs)


def peer(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on PATH")


def main(description: str | None, parts: Sequence[Callable[[Path, Path], Iterator[Row]]]) -> None:
    """Run the chosen parts. Each takes the data folder and a scratch folder, and yields one table's rows."""
    names = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder described in docs/benchmarks.md")
    parser.add_argument("parts", nargs="*", help=f"any of: {' '.join(names)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(names):
        parser.error(f"no part called {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or names:
            print(f"\n## {name}\n")
            for number, row in enumerate(names[name](arguments.data.resolve(), Path(scratch))):
                if number == 0:
                    print("|", " | ".join(row), "|\n" + "| --- " * len(row) + "|")
                cells = (f"{value:.2f}" if isinstance(value, float) else str(value) for value in row.values())
                print("|", " | ".join(cells), "|", flush=True)
