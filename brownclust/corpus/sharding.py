"""Counts files on Dask workers, and adds the counts up there too.

Each piece of text is counted by one task. Only its words come back, to be numbered in order. Its pairs stay
on the workers, where they are renumbered, dealt into shards by their left ids, and summed shard by shard.
So each distinct bigram reaches this machine once.
"""

import math
import os
from operator import getitem

import numpy as np

from brownclust.corpus.counter import Counter
from brownclust.corpus.counts import BigramCounts, unpack_pairs
from brownclust.corpus.distributed import Future, Workers, connect
from brownclust.corpus.folders import Found
from brownclust.corpus.reading import Reading
from brownclust.corpus.runs import Run, merge_runs
from brownclust.corpus.sources import Source, describe, split_source
from brownclust.errors import BrownclustError
from brownclust.files.archive import pack_strings, unpack_strings
from brownclust.files.text import is_remote
from brownclust.runtime.progress import Progress

LEAST_PIECE_BYTES, _MOST_PIECE_BYTES = 1 << 24, 1 << 31
_MOST_SHARDS = 64


def _from_any_folder(name: str) -> str:
    """A name that means the same file to a worker, whatever its working folder."""
    if is_remote(name):
        return name
    if not isinstance(name, Found):
        return os.path.abspath(name)
    absolute = Found(os.path.abspath(name))
    absolute.inside = name.inside
    return absolute


def _pieces(files: list[str], reading: Reading, threads: int) -> list[Source]:
    """The files, cut where they can be so that every thread has work. Larger pieces leave less to add up."""
    names = list(map(_from_any_folder, files))
    share = sum(os.path.getsize(name) for name in names if not is_remote(name)) // threads + 1
    size = max(LEAST_PIECE_BYTES, math.ceil(share / math.ceil(share / _MOST_PIECE_BYTES)))
    return [piece for name in names for piece in split_source(name, reading, size)]


def _count(piece: Source, reading: Reading) -> BigramCounts:
    counter = Counter(reading, threads=1)
    counter.add_text([piece])
    return counter.result()


def _words(counts: BigramCounts) -> np.ndarray:
    """Packed, since Dask would send a list's items one by one."""
    return pack_strings(counts.words)


def _deal(counts: BigramCounts, ids: np.ndarray, shards: int) -> list[Run]:
    pairs, tallies = counts.relabel(ids)
    owners = (unpack_pairs(pairs)[0] % shards).astype(np.uint8)
    order = np.argsort(owners, kind="stable")
    ends = np.cumsum(np.bincount(owners, minlength=shards))
    return [Run(pairs[part], tallies[part]) for part in np.split(order, ends[:-1])]


def _received(run: Run) -> Run:
    """Arrays that have crossed the network may be read-only or unaligned."""
    return Run(*(np.require(array, requirements=["ALIGNED", "WRITEABLE"]) for array in run))


def _add(first: Run, second: Run) -> Run:
    return merge_runs(_received(first), _received(second))


class _ShardSum:
    """One shard's running sum, held on the workers. Sums of equally many pieces merge."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._sums: list[tuple[int, Future]] = []

    def _merge_last(self) -> None:
        (pieces, first), (more, second) = self._sums[-2:]
        self._sums[-2:] = [(pieces + more, self._workers.submit(_add, first, second))]

    def add(self, run: Future) -> None:
        self._sums.append((1, run))
        while len(self._sums) > 1 and self._sums[-1][0] == self._sums[-2][0]:
            self._merge_last()

    def total(self) -> Future:
        while len(self._sums) > 1:
            self._merge_last()
        return self._sums[0][1]


def count_on_workers(
    counter: Counter, files: list[str], reading: Reading, scheduler: str, progress: Progress
) -> None:
    """Add these files to `counter`, with the same result as its own `add_text`."""
    if not all(isinstance(name, str) and (is_remote(name) or os.path.isfile(name)) for name in files):
        raise BrownclustError(
            "--scheduler needs files or URLs that workers can open; save the text to a file"
        )
    with connect(scheduler) as workers:
        threads = workers.threads()
        pieces = _pieces(files, reading, threads)
        shards = [_ShardSum(workers) for _ in range(min(threads, _MOST_SHARDS))]

        def start(piece: Source) -> tuple[Future, Future]:
            counts = workers.submit(_count, piece, reading)
            return counts, workers.submit(_words, counts)

        for done, (piece, (counts, words)) in enumerate(workers.ahead(start, pieces)):
            progress("counting on the workers", done, len(pieces))
            ids = counter.add_words(unpack_strings(workers.result(words, describe([piece]))))
            dealt = workers.submit(_deal, counts, ids, len(shards))
            for number, shard in enumerate(shards):
                shard.add(workers.submit(getitem, dealt, number))
        for done, total in enumerate([shard.total() for shard in shards]):
            progress("adding counts", done, len(shards))
            counter.add_run(_received(workers.result(total, describe(files))))
