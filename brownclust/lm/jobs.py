"""Runs the long steps of training side by side."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

from brownclust.runtime.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
_POLL_SECONDS = 0.1


def side_by_side(
    job: Callable[[Item, int, Progress], Result],
    items: Sequence[Item],
    threads: int,
    progress: Progress,
    stage: str,
) -> list[Result]:
    """`job(item, its threads, its progress)` for each item, starting with the first.

    Several jobs show as one stage. If one fails or the user interrupts, the others stop at their next report.
    """
    if len(items) == 1:
        return [job(items[0], threads, progress)]
    stopped = threading.Event()

    def check(*_: object) -> None:
        if stopped.is_set():
            raise CancelledError

    def run(item: Item) -> Result:
        check()
        return job(item, max(1, threads // len(items)), check)

    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(run, item) for item in items]
            while waiting := wait(futures, timeout=_POLL_SECONDS).not_done:
                progress(stage, len(futures) - len(waiting), len(futures))
                for future in set(futures) - waiting:
                    future.result()
            return [future.result() for future in futures]
        finally:
            stopped.set()
