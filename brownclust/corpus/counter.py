"""Adds up texts and finished counts on this machine."""

import numpy as np

from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.numbering import numbered_blocks
from brownclust.corpus.pairing import count_pairs, key_batches
from brownclust.corpus.reading import (
    BOUNDARY,
    POOL,
    Corpus,
    Reading,
)
from brownclust.corpus.runs import Run, RunSum
from brownclust.corpus.tokens import Tokeniser
from brownclust.errors import at_least
from brownclust.runtime.machine import memory_size, ordered_map, thread_count
from brownclust.runtime.progress import Progress, silent

_MOST_SORTERS = 6  # Enough to keep up with the one thread that decodes the text
_BATCH = 1 << 20


class Counter:
    """Adds up texts and finished counts, in order, as if they were one corpus."""

    def __init__(self, reading: Reading, threads: int | None = None, memory: int | None = None) -> None:
        memory = memory_size() // 2 if memory is None else memory
        at_least("--memory", memory, 1024)
        self._reading, self._threads = reading, thread_count(threads)
        self._batch = min(_BATCH, memory // 256)
        self._tokeniser = Tokeniser(reading.normalisation)
        self._sum = RunSum(memory)

    def add_text(self, corpus: Corpus, progress: Progress = silent) -> None:
        """The stages overlap, each on threads of its own: reading, numbering, sorting and merging."""
        helpers = self._threads - 1
        blocks = numbered_blocks(corpus, self._reading, self._tokeniser, self._threads, progress)
        runs = ordered_map(count_pairs, key_batches(blocks, self._batch), min(helpers, _MOST_SORTERS))
        for _ in ordered_map(self._sum.add, runs, min(helpers, 1)):
            pass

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
