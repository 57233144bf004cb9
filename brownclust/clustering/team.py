"""Threads that share many short jobs."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Job = TypeVar("Job")
Result = TypeVar("Result")


class Team(ThreadPoolExecutor):
    """The caller's thread and `threads` − 1 others, which stay alive between calls: a job may last 0.1 ms."""

    def __init__(self, threads: int) -> None:
        super().__init__(max(1, threads - 1))
        self.threads = threads

    def each(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """The results of `function` on every job. The calls are made in any order."""
        waiting, results = enumerate(jobs), {}

        def work() -> None:
            try:
                for number, job in waiting:
                    results[number] = function(job)
            finally:  # After an error or Ctrl-C, no thread starts another job.
                deque(waiting, maxlen=0)

        helpers = [self.submit(work) for _ in range(min(self.threads, len(jobs)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[number] for number in range(len(jobs))]


def even_cuts(costs: np.ndarray, parts: int) -> list[slice]:
    """At most `parts` slices that cover `costs` in order, with about the same cost in each."""
    if not costs.size:
        return []
    spent = np.cumsum(costs)
    cuts = np.searchsorted(spent, spent[-1] * np.arange(1, parts) / parts).tolist()
    return [
        slice(start, end) for start, end in zip([0, *cuts], [*cuts, costs.size], strict=True) if start < end
    ]
