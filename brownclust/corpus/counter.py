"""Adds up texts and finished counts on this machine."""

import numpy as np

from brownclust.corpus.counts import PART_PAIRS, BigramCounts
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
_WIDE_KEYS = 1 << 18  # To sort at a time
_BYTES_PER_KEY = 256  # Of the memory allowed, for each key of a batch


class Counter:
    """Adds up texts and finished counts, in order, as if they were one corpus."""

    def __init__(self, reading: Reading, threads: int | None = None, memory: int | None = None) -> None:
        memory = memory_size() // 2 if memory is None else memory
        at_least("--memory", memory, 1024)
        self._reading, self._threads = reading, thread_count(threads)
        self._most_keys = memory // _BYTES_PER_KEY
        self._tokeniser = Tokeniser(reading.normalisation)
        self._sum = RunSum(memory)

    def add_text(self, corpus: Corpus, progress: Progress = silent) -> None:
        """The stages overlap, each on threads of its own: reading, numbering, sorting and merging."""
        helpers = self._threads - 1
        blocks = numbered_blocks(corpus, self._reading, self._tokeniser, self._threads, progress)
        batches = key_batches(blocks, min(_WIDE_KEYS, self._most_keys))
        runs = ordered_map(count_pairs, batches, min(helpers, _MOST_SORTERS))
        for _ in ordered_map(self._sum.add, runs, min(helpers, 1)):
            pass

    def add_words(self, words: list[str]) -> np.ndarray:
        """For each symbol of counts over these words, its id here."""
        return np.concatenate([np.array([BOUNDARY, POOL], np.uint32), self._tokeniser.add_words(words)])

    def add_run(self, run: Run) -> None:
        """Add pairs that already have these ids."""
        self._sum.add(run)

    def add_counts(self, counts: BigramCounts) -> None:
        ids, size = self.add_words(counts.words), min(PART_PAIRS, self._most_keys)
        for part in counts.relabelled_parts(ids, size, self._threads):
            self._sum.add(Run(*part))

    def result(self) -> BigramCounts:
        return BigramCounts(
            self._tokeniser.words(), *self._sum.total(), self._reading.normalisation, self._reading.stream
        )
