"""Sticky pairs: adjacent words that occur together far more often than chance allows."""

from typing import NamedTuple, Unpack

import numpy as np

from brownclust.corpus.counting import count
from brownclust.corpus.counts import BigramCounts, unpack_pairs
from brownclust.corpus.reading import (
    FIRST_WORD,
    Corpus,
    CountOptions,
)
from brownclust.errors import at_least
from brownclust.runtime.keywords import keywords


class StickyPair(NamedTuple):
    first: str
    second: str
    count: int  # type: ignore[assignment]
    bits: float
    """log2 P(first second) / (P(first) P(second)), each P being a count over the number of tokens."""


@keywords
def sticky_pairs(
    corpus: Corpus | BigramCounts, *, min_count: int = 20, top: int = 100, **options: Unpack[CountOptions]
) -> list[StickyPair]:
    """The `top` stickiest of the pairs seen at least `min_count` times."""
    at_least("--min-count", min_count, 1)
    at_least("--top", top, 1)
    bigrams = count(corpus, **options)
    left, right = unpack_pairs(bigrams.pairs)
    kept = np.flatnonzero(bigrams.counts >= min_count)
    kept = kept[(left[kept] >= FIRST_WORD) & (right[kept] >= FIRST_WORD)]
    left, right, counts = left[kept], right[kept], bigrams.counts[kept]
    unigrams = bigrams.unigrams.astype(float)
    bits = np.log2(counts * float(bigrams.tokens) / (unigrams[left] * unigrams[right]))
    words = ["", "", *bigrams.words]
    return [
        StickyPair(words[left[at]], words[right[at]], int(counts[at]), float(bits[at]))
        for at in np.lexsort((-counts, -bits))[:top]
    ]
