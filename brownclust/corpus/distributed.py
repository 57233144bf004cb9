"""Counts files on the workers of a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterator

from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import Reading
from brownclust.errors import BrownclustError, needs_extra
from brownclust.files.text import display_name, is_remote
from brownclust.runtime.progress import Progress

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


def count_on_workers(
    task: Callable[[str, Reading], BigramCounts],
    files: list[str],
    reading: Reading,
    scheduler: str,
    progress: Progress,
) -> Iterator[BigramCounts]:
    """Each file's counts, in order. Only two results for each worker thread wait at a time."""
    with needs_extra("dask"):
        import distributed
    if not all(isinstance(name, str) and (is_remote(name) or os.path.isfile(name)) for name in files):
        raise BrownclustError(
            "--scheduler needs files or URLs that workers can open; save the text to a file"
        )
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise BrownclustError(
            f"no Dask scheduler answers at {scheduler}; start one with: dask scheduler"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise BrownclustError(
                f"{scheduler} has no workers; start one with: dask worker {scheduler}"
            ) from None
        waiting = deque(name if is_remote(name) else os.path.abspath(name) for name in files)
        running: deque[distributed.Future] = deque()
        for done, name in enumerate(files):
            progress("counting files", done, len(files))
            room = 2 * max(1, sum(client.nthreads().values()))
            while waiting and len(running) < room:
                running.append(client.submit(task, waiting.popleft(), reading, pure=False))
            try:
                yield running.popleft().result()
            except distributed.KilledWorker:
                raise BrownclustError(
                    f"{display_name(name)}: workers keep dying on it; split the file or give them more memory"
                ) from None
