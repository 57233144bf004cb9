"""This machine's cores and memory, and running kernels on its threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from brownclust.errors import BrownclustError, at_least

Item = TypeVar("Item")
Result = TypeVar("Result")
_ASSUMED_MEMORY = 16 << 30
_CONTAINER_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]


def thread_count(threads: int | None) -> int:
    """`threads`, checked, or else the number of cores that this process may use."""
    if threads is not None:
        at_least("--threads", threads, 1)
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory_size() -> int:
    """Bytes of physical memory, or the container's share. Windows does not say, and is taken as 16 GB."""
    if not hasattr(os, "sysconf"):
        return _ASSUMED_MEMORY
    limits = [Path(name).read_text().strip() for name in _CONTAINER_LIMITS if os.access(name, os.R_OK)]
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([physical, *(int(limit) for limit in limits if limit.isdigit())])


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
