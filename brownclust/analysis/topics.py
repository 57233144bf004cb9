"""Semantic classes: groups of words that occur near each other more than chance allows."""

from collections.abc import Iterator
from typing import IO, NamedTuple, Unpack

import numpy as np

from brownclust.analysis.nearness import LEFT_OUT, add_near_counts
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, Corpus, Reading, TextOptions
from brownclust.corpus.sources import Source, describe, list_sources
from brownclust.corpus.tokens import Tokeniser, document_blocks
from brownclust.errors import BrownclustError, at_least, no_words
from brownclust.files.archive import is_archive
from brownclust.files.scratch import ScratchFile
from brownclust.runtime.keywords import keywords
from brownclust.runtime.machine import memory_size
from brownclust.runtime.progress import Progress, silent

MAX_WINDOW, MAX_VOCAB = 10_000, 20_000
_BLOCK = 1 << 20
_BYTES_PER_CELL = 20
_STRETCHES = 200
_LEAST_SAMPLE, _SAMPLE_SHARE = 5000, 1e-4
_SIGMAS = 4
_USUAL_BITS, _LEAST_BITS = 1.0, 0.25


class Topic(NamedTuple):
    bits: float
    """The mean stickiness of two of its words."""
    words: list[str]
    """The most central first."""


class _Text(NamedTuple):
    """A corpus as token ids in a temporary file, since it is read twice and may come from a pipe."""

    file: IO[bytes]
    bounds: np.ndarray
    """How many tokens come before each document, and last how many there are."""
    words: list[str]

    @property
    def tokens(self) -> int:
        return int(self.bounds[-1])

    def blocks(self, size: int) -> Iterator[np.ndarray]:
        """The ids, as places in `words`."""
        self.file.seek(0)
        while data := self.file.read(4 * size):
            yield np.frombuffer(data, np.uint32)


def _spool(
    file: IO[bytes], sources: list[Source], reading: Reading, threads: int | None, progress: Progress
) -> _Text:
    for source in sources:
        if isinstance(source, str) and is_archive(source):
            raise BrownclustError(f"{source} holds no running text; give the text that it was made from")
    tokeniser, bounds, tokens = Tokeniser(reading.normalisation), [np.zeros(1, np.int64)], 0
    for ids, ends, _ in document_blocks(sources, reading, tokeniser, threads, progress):
        places = np.flatnonzero(ids != BOUNDARY)
        file.write((ids.take(places) - np.uint32(FIRST_WORD)).data)
        bounds.append(tokens + np.searchsorted(places, ends))
        tokens += places.size
    return _Text(file, np.concatenate(bounds), tokeniser.words())


def _vocabulary(text: _Text, min_count: int, max_vocab: int) -> tuple[np.ndarray, np.ndarray]:
    """The most widespread words and their counts, by the sum of the roots of their counts in even stretches.

    That passes over a name that fills one book.
    """
    tokens, size = text.tokens, len(text.words)
    counts, spread = np.zeros(size, np.int64), np.zeros(size)
    for ids in text.blocks(min(tokens // _STRETCHES + 1, _BLOCK)):
        found = np.bincount(ids, minlength=size)
        counts += found
        spread += np.sqrt(found)
    chosen = np.flatnonzero(counts >= min_count)
    chosen = chosen[np.argsort(-spread[chosen], kind="stable")[:max_vocab]]
    return chosen, counts[chosen]


def _count_near(
    text: _Text, chosen: np.ndarray, counts: np.ndarray, window: int, skip: int, seed: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Near counts, and the count of each word that they rest on: very frequent words are sampled."""
    tokens, random = text.tokens, np.random.default_rng(seed)
    rows, shares = np.full(len(text.words), LEFT_OUT, np.uint16), np.zeros(len(text.words), np.float32)
    rows[chosen], shares[chosen] = np.arange(chosen.size), max(_LEAST_SAMPLE, _SAMPLE_SHARE * tokens) / counts
    near, sampled = np.zeros((chosen.size, chosen.size), np.uint32), np.zeros(chosen.size, np.int64)

    def samples() -> Iterator[np.ndarray]:
        for ids in text.blocks(_BLOCK * 500 // max(window, 500)):
            places = np.flatnonzero(random.random(ids.size, np.float32) < shares.take(ids))
            block = np.full(ids.size, LEFT_OUT, np.uint16)
            block[places] = rows.take(ids.take(places))
            sampled[:] += np.bincount(block.take(places), minlength=chosen.size)
            yield block
            progress("counting near words", text.file.tell() // 4, tokens)

    add_near_counts(samples(), text.bounds, window, skip, near)
    return near, sampled


def _chance(lengths: np.ndarray, window: int, skip: int) -> float:
    """The share of ordered pairs of tokens that are near each other, in documents of these lengths."""
    widest = np.clip(lengths - 1, skip, window)
    # A document has length − gap pairs at each gap from skip + 1 to the widest.
    pairs = (widest - skip) * (2 * lengths - widest - skip - 1) // 2
    return 2 * int(pairs.sum()) / int(lengths.sum()) ** 2


def _stickiness(near: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """log2 Pnear(a b) / (P(a) P(b)), at the low end of what the count supports, and at least 0."""
    least = np.maximum(np.sqrt(near) - _SIGMAS / 2, 0) ** 2  # A Poisson count's root has a deviation of 1/2.
    return np.log2(np.maximum(least / expected, 1))


def _group(near: np.ndarray, counts: np.ndarray, chance: float, min_bits: float | None) -> list[np.ndarray]:
    """Join groups, stickiest first, while the mean over pairs of their words is at least `min_bits`."""
    from scipy.cluster.hierarchy import fcluster, linkage

    distances, start = np.empty(counts.size * (counts.size - 1) // 2), 0
    for word in range(counts.size - 1):
        later = slice(word + 1, None)
        bits = _stickiness(near[word, later] + near[later, word], chance * counts[word] * counts[later])
        distances[start : (start := start + bits.size)] = bits
    most = distances.max()
    if min_bits is None:
        min_bits = float(np.clip(most / 2, _LEAST_BITS, _USUAL_BITS))
    labels = fcluster(
        linkage(np.subtract(most, distances, distances), "average"), most - min_bits, "distance"
    )
    return [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1)]


def _check(window: int, skip: int, max_vocab: int, min_bits: float | None) -> None:
    at_least("--skip", skip, 0)
    at_least("--window", window, skip + 1)
    at_least("--max-vocab", max_vocab, 2)
    if min_bits is not None:
        at_least("--min-bits", min_bits, 0.01)
    most_words = min(MAX_VOCAB, int((memory_size() / _BYTES_PER_CELL) ** 0.5))
    for option, value, most in (("--window", window, MAX_WINDOW), ("--max-vocab", max_vocab, most_words)):
        if value > most:
            raise BrownclustError(f"{option} is {value}; give {most} or less")


@keywords
def topics(
    corpus: Corpus,
    *,
    window: int = 500,
    skip: int = 2,
    top: int = 100,
    min_count: int = 10,
    max_vocab: int = 5000,
    min_bits: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    **options: Unpack[TextOptions],
) -> list[Topic]:
    """The `top` groups, ranked by how much each word tells of the rest: bits × (words − 1).

    Words are near if they are in one file or record, at most `window` apart and more than `skip`.
    `min_bits` is by default 1, or half of the stickiest pair's bits if that is less.
    """
    _check(window, skip, max_vocab, min_bits)
    at_least("--top", top, 1)
    at_least("--min-count", min_count, 1)
    reading = Reading.of(options)
    sources = list_sources(corpus, reading)
    with ScratchFile() as file:
        text = _spool(file, sources, reading, threads, progress)
        if not text.words:
            raise no_words(describe(sources))
        chosen, counts = _vocabulary(text, min_count, max_vocab)
        if chosen.size < 2 or not (chance := _chance(np.diff(text.bounds), window, skip)):
            return []
        near, counts = _count_near(text, chosen, counts, window, skip, seed, progress)
    found = []
    for group in _group(near, counts, chance, min_bits):
        among = near[np.ix_(group, group)]
        bits = _stickiness(among + among.T, chance * np.outer(counts[group], counts[group]))
        ties = bits.sum(axis=1) - bits.diagonal()
        words = [text.words[word] for word in chosen[group[np.argsort(-ties, kind="stable")]]]
        found.append(Topic(float(ties.mean() / (group.size - 1)), words))
    return sorted(found, key=lambda topic: -topic.bits * (len(topic.words) - 1))[:top]
