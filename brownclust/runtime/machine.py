"""This machine's cores and memory, and running kernels on its threads."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import NamedTuple, TypeVar

from brownclust.errors import BrownclustError, at_least

Item = TypeVar("Item")
Result = TypeVar("Result")
_ASSUMED_MEMORY = 16 << 30


class _Limits(NamedTuple):
    cores: int
    memory: int


@cache
def _limits() -> _Limits:
    """The machine's size, or the tightest limits of the containers and jobs around this process."""
    cores = os.cpu_count() or 1
    try:
        import proclimits  # Commands that only read results never ask.
    except AttributeError:  # Wine lacks a system call that it binds.
        return _Limits(cores, _ASSUMED_MEMORY)
    budget = proclimits.get_memory_budget()
    memory = budget.limit if budget else proclimits.get_machine_memory_bytes()
    return _Limits(math.ceil(proclimits.get_cpu_limit() or cores), memory or _ASSUMED_MEMORY)


def thread_count(threads: int | None) -> int:
    """`threads`, checked, or else the cores that this process may use, within any container's quota."""
    if threads is not None:
        at_least("--threads", threads, 1)
        return threads
    if hasattr(os, "sched_getaffinity"):
        return min(_limits().cores, len(os.sched_getaffinity(0)))
    return _limits().cores


def memory_size() -> int:
    """Bytes of memory that this process may use."""
    return _limits().memory


def check_room(size: int, what: str, fix: str) -> None:
    """Refuse work that needs `size` bytes at once, if the machine has fewer."""
    if size > (memory := memory_size()):
        raise BrownclustError(
            f"{what} needs over {size / 1e9:.1f} GB, and this machine has {memory / 1e9:.1f}; {fix}"
        )


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """Like `map`, on `workers` threads, reading only a little ahead.

    `items` is consumed on the caller's thread. With one worker the calls run in order, so `function` may
    keep state; with none they run on the caller's thread.
    """
    if workers < 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) > workers or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
