"""Counts a corpus's bigrams, from text and from saved counts alike."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Unpack, cast

import numpy as np

from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import (
    BOUNDARY,
    POOL,
    Corpus,
    Counting,
    CountOptions,
    Reading,
)
from brownclust.corpus.runs import BATCH, Run, RunSum, count_keys
from brownclust.corpus.sources import Source, describe, list_sources
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import at_least, no_words
from brownclust.files.archive import is_archive
from brownclust.runtime.jit import kernel
from brownclust.runtime.keywords import keywords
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

    def add_counts(self, counts: BigramCounts) -> None:
        ids = np.concatenate([np.array([BOUNDARY, POOL], np.uint32), self._tokeniser.add_words(counts.words)])
        for part in counts.relabelled_parts(ids, self._batch):
            self._sum.add(Run(*part))

    def result(self) -> BigramCounts:
        return BigramCounts(
            self._tokeniser.words(), *self._sum.total(), self._reading.normalisation, self._reading.stream
        )


def _agreed(reading: Reading, saved: dict[str, BigramCounts]) -> Reading:
    """Saved counts say how text beside them is read. They cannot be respelled, so nothing may be added."""
    source = "this run asks for"
    for number, (name, counts) in enumerate(saved.items()):
        agreed = reading if number else reading.under(counts.normalisation, counts.stream)
        if (counts.normalisation, counts.stream) != (agreed.normalisation, agreed.stream):
            raise counts.mismatch(name, source, reading.normalisation, reading.stream)
        reading, source = agreed, f"{name} with"
    return reading


@keywords
def count(corpus: Corpus | BigramCounts, **options: Unpack[CountOptions]) -> BigramCounts:
    """Count the bigrams of text, of saved counts, or of any mix of the two."""
    return count_bigrams(corpus, Reading.of(options), Counting.of(options))


def count_bigrams(corpus: Corpus | BigramCounts, reading: Reading, counting: Counting) -> BigramCounts:
    threads, memory, scheduler, progress = counting
    if isinstance(corpus, BigramCounts):
        _agreed(reading, {"the corpus": corpus})
        return corpus
    sources = list_sources(corpus, reading)
    saved = {name: BigramCounts.load(name) for name in sources if isinstance(name, str) and is_archive(name)}
    reading = _agreed(reading, saved)
    if len(sources) == len(saved) == 1:
        return saved.popitem()[1]

    def is_saved(source: Source) -> bool:
        return isinstance(source, str) and source in saved

    counter = Counter(reading, threads, memory)
    for stored, group in groupby(sources, is_saved):
        files = cast(list[str], list(group))
        if stored:
            for done, name in enumerate(files, 1):
                counter.add_counts(saved[name])
                progress("adding counts", done, len(files))
        elif scheduler is None:
            counter.add_text(files, progress)
        else:
            from brownclust.corpus.distributed import count_on_workers

            for counts in count_on_workers(count_file, files, reading, scheduler, progress):
                counter.add_counts(counts)
    counts = counter.result()
    if not counts.pairs.size:
        raise no_words(describe(sources))
    return counts


def count_file(name: str, reading: Reading) -> BigramCounts:
    """One Dask task."""
    counter = Counter(reading, threads=1)
    counter.add_text(name)
    return counter.result()
