"""Runs tasks on the workers of a Dask cluster, and turns its failures into one line."""

import logging
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from brownclust.errors import BrownclustError, needs_extra

Item = TypeVar("Item")
Result = TypeVar("Result")
Future = Any  # Dask's, which is optional and has no types
CONNECT_SECONDS = 10
WORKER_SECONDS = 60
"""How long a scheduler may be without any worker."""
POLL_SECONDS = 1.0
_TASKS_PER_THREAD = 2


class Workers:
    """An open connection. A task whose worker dies is run again on another."""

    def __init__(self, client: Any, scheduler: str) -> None:
        self._client, self._scheduler = client, scheduler

    def _lost(self) -> BrownclustError:
        return BrownclustError(f"lost the Dask scheduler at {self._scheduler}; start it and run this again")

    def _ask(self, question: Callable[..., Result], *arguments: Any, **settings: Any) -> Result:
        try:
            return question(*arguments, **settings)
        except Exception as error:  # A client that has given up raises plain Exceptions.
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise self._lost() from None
            raise

    def threads(self) -> int:
        """How many tasks can run at once. If there is no worker, waits a while for one."""
        deadline, told = time.monotonic() + WORKER_SECONDS, False
        while not (threads := sum(self._ask(self._client.nthreads).values())):
            if time.monotonic() > deadline:
                address = self._scheduler
                raise BrownclustError(f"{address} has no workers; start one with: dask worker {address}")
            if not told:
                logging.getLogger("brownclust").info("Waiting up to %d s for a Dask worker.", WORKER_SECONDS)
                told = True
            time.sleep(POLL_SECONDS / 10)
        return threads

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future:
        """Start a task. An argument that is a Future stands for its result, which stays on the workers."""
        with warnings.catch_warnings():  # Scattered, as Dask advises, they would die with a worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._ask(self._client.submit, task, *arguments, pure=False)

    def result(self, future: Future, name: str) -> Any:
        """Wait for a task and fetch its result. `name` is what messages call its input."""
        from distributed import KilledWorker

        # Dask's own time-out would also break off a long transfer, so the waiting is done on a thread.
        waiter = ThreadPoolExecutor(1)
        fetched = waiter.submit(future.result)
        waiter.shutdown(wait=False)
        while not wait([fetched], POLL_SECONDS).done:
            self.threads()
        try:
            return fetched.result()
        except KilledWorker:
            raise BrownclustError(
                f"{name}: workers keep dying on it; split the file or give them more memory"
            ) from None
        except (CancelledError, OSError):
            if future.status == "error":  # The task's own
                raise
            raise self._lost() from None

    def ahead(self, start: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
        """Each item, in order, with what `start` gave for it. Just enough are started to keep all busy."""
        running: deque[tuple[Item, Result]] = deque()
        for item in items:
            running.append((item, start(item)))
            while len(running) >= _TASKS_PER_THREAD * self.threads():
                yield running.popleft()
        while running:
            yield running.popleft()


@contextmanager
def connect(scheduler: str) -> Iterator[Workers]:
    with needs_extra("dask"):
        import distributed
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise BrownclustError(
            f"no Dask scheduler answers at {scheduler}; start one with: dask scheduler"
        ) from None
    log = logging.getLogger("distributed.client")  # It would repeat what our own errors say.
    was_disabled, log.disabled = log.disabled, True
    try:
        with client:
            yield Workers(client, scheduler)
    finally:
        log.disabled = was_disabled


def map_on_workers(
    task: Callable[[Item], Result], items: Iterable[Item], scheduler: str, name: Callable[[Item], str]
) -> Iterator[Result]:
    """Like `map`, on a scheduler's workers. `name` gives what messages call an item."""
    with connect(scheduler) as workers:
        for item, future in workers.ahead(lambda item: workers.submit(task, item), items):
            yield workers.result(future, name(item))
