"""Adds up texts and finished counts on this machine."""

from collections.abc import Iterable, Iterator

import numpy as np

from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import (
    BOUNDARY,
    POOL,
    Corpus,
    Reading,
)
from brownclust.corpus.runs import BATCH, Run, RunSum, count_keys
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import at_least
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import memory_size, ordered_map, thread_count
from brownclust.runtime.progress import Progress, silent

_MOST_SORTERS = 4  # Enough to keep up with the one tokeniser.


@kernel
def _write_pairs(previous: int, ids: np.ndarray, keys: np.ndarray) -> int:
    """The key of each id with the one before it, leaving out blank lines. Returns how many."""
    size, key = np.uint64(0), np.uint64(previous)
    for token in ids:
        key = key << np.uint64(32) | np.uint64(token)
        keys[size] = key
        size += np.uint64(key != 0)
    return int(size)


class Counter:
    """Adds up texts and finished counts, in order, as if they were one corpus."""

    def __init__(self, reading: Reading, threads: int | None = None, memory: int | None = None) -> None:
        memory = memory_size() // 2 if memory is None else memory
        at_least("--memory", memory, 1024)
        self._reading, self._threads = reading, thread_count(threads)
        self._batch = min(BATCH, memory // 256)
        self._tokeniser = Tokeniser(reading.normalisation)
        self._sum = RunSum(memory)

    def _key_batches(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        keys, size, previous = np.empty(self._batch, np.uint64), 0, BOUNDARY
        for ids in blocks:
            while ids.size:
                part, ids = ids[: keys.size - size], ids[keys.size - size :]
                size += _write_pairs(previous, part, keys[size:])
                previous = int(part[-1])
                if size == keys.size:
                    yield keys
                    keys, size = np.empty_like(keys), 0
        if size:
            yield keys[:size]

    def add_text(self, corpus: Corpus, progress: Progress = silent) -> None:
        blocks = token_blocks(corpus, self._reading, self._tokeniser, self._threads, progress)
        for run in ordered_map(count_keys, self._key_batches(blocks), min(self._threads - 1, _MOST_SORTERS)):
            self._sum.add(run)

    def add_words(self, words: list[str]) -> np.ndarray:
        """For each symbol of counts over these words, its id here."""
        return np.concatenate([np.array([BOUNDARY, POOL], np.uint32), self._tokeniser.add_words(words)])

    def add_run(self, run: Run) -> None:
        """Add pairs that already have these ids."""
        self._sum.add(run)

    def add_counts(self, counts: BigramCounts) -> None:
        for part in counts.relabelled_parts(self.add_words(counts.words), self._batch):
            self._sum.add(Run(*part))

    def result(self) -> BigramCounts:
        return BigramCounts(
            self._tokeniser.words(), *self._sum.total(), self._reading.normalisation, self._reading.stream
        )
