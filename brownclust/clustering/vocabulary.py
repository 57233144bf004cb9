"""Chooses which words are clustered, and in what order."""

import logging
import os
from collections.abc import Iterable

import numpy as np

from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import FIRST_WORD, Decoding
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines


def read_vocabulary(vocab: PathName | Iterable[str], decoding: Decoding) -> list[str]:
    """Words from a list, or from a file of one a line."""
    if not isinstance(vocab, str | os.PathLike):
        return list(vocab)
    words = []
    for number, line in enumerate(read_lines(vocab, *decoding), 1):
        if len(fields := line.split()) > 1:
            raise BrownclustError(
                f"{display_name(vocab)}, line {number}: {len(fields)} words; give one a line"
            )
        words += fields
    return words


def select_words(
    bigrams: BigramCounts, min_count: int, max_vocab: int | None, listed: list[str] | None, threads: int = 1
) -> BigramCounts:
    """The words to cluster by falling count, the rest pooled. Ties keep the order listed or first seen."""
    unigrams = bigrams.unigrams[FIRST_WORD:]
    chosen = np.arange(unigrams.size)
    if listed is not None:
        index = dict(zip(bigrams.words, range(unigrams.size), strict=True))
        wanted = dict.fromkeys(map(bigrams.normalisation.word, filter(None, listed)))
        chosen = np.array([index[word] for word in wanted if word in index], np.int64)
        if 0 < chosen.size < len(wanted):
            missing = len(wanted) - chosen.size
            logging.getLogger("brownclust").info("%d words of --vocab are not in the corpus.", missing)
    chosen = chosen[unigrams[chosen] >= min_count]
    return bigrams.select(chosen[np.argsort(-unigrams[chosen], kind="stable")][:max_vocab], threads)
