"""Each document's perplexity, and its cross-entropy less that under a second model."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Normalisation
from brownclust.corpus.records import Records
from brownclust.corpus.tokens import Tokeniser
from brownclust.lm.model import Model
from brownclust.lm.text import pool_unknown
from brownclust.lm.vocabularies import shared_words
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import ordered_map

RATING = np.dtype([("perplexity", "<f8"), ("difference", "<f8")])
_STRETCH = 1 << 16
_MOST_UNKNOWN_SPELLINGS = 200_000
"""A tokeniser remembers each spelling that it meets, and web text has no end of them."""
_TINY = 1e-150
_RARE_SHARE = 0.01


@kernel
def _log10_products(probabilities: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Of each run of probabilities. A logarithm for each one would cost more than finding its word."""
    totals, start = np.zeros(ends.size), 0
    for run, end in enumerate(ends):
        product = 1.0
        for probability in probabilities[start:end]:
            product *= max(probability, _TINY)
            if product < _TINY:
                totals[run] += np.log10(product)
                product = 1.0
        totals[run] += np.log10(product)
        start = end
    return totals


def _document_scores(model: Model, ids: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each document's log10 probability, given the model's own ids."""
    text, probabilities, order = np.insert(ids, 0, BOUNDARY), np.empty(ids.size), model.order
    for start in range(0, ids.size, _STRETCH):
        stretch = probabilities[start : start + _STRETCH]
        history = max(start + 1 - order, 0)
        stretch[:] = model.mixture.probabilities(text[history : start + 1 + stretch.size])[-stretch.size :]
    return _log10_products(probabilities, ends)


def _unknown_shift(model: Model, other: Model, lacking: int) -> float:
    """What to add to the score of a word that a model does not know, to compare it with the other model's.

    A model of little text gives its unknown word far more than a large one gives a rare word, so that foreign
    text would seem in-domain. Here each model's chance of meeting a new word is shared evenly: among the
    `lacking` words that only the other knows, and as many again as the other has, for those new to both.
    """
    without_context = model.mixture.distribution(np.empty(0, np.uint32))
    unknown = max(float(without_context[POOL]), _TINY)
    rare = float(np.quantile(without_context[FIRST_WORD:], _RARE_SHARE)) if model.words else 0.0
    # Smoothing sets about a rare word's probability aside for each word, unless training saw unknown words.
    novelty = unknown if unknown > 2 * rare else min(rare * len(model.words), 1.0)
    return float(np.log10(novelty / (unknown * max(lacking + len(other.words), 1))))


class Rater:
    """Rates batches of records on several threads."""

    def __init__(self, model: Model, against: Model | None, normalisation: Normalisation) -> None:
        self._model, self._against, self._normalisation = model, against, normalisation
        self._tokenisers: SimpleQueue[Tokeniser] = SimpleQueue()
        self._words, self._shifts = model.words, (0.0, 0.0)
        if against is not None:
            self._words, (_, self._general_ids) = shared_words([model, against])
            lacking = [len(self._words) - len(side.words) for side in (model, against)]
            if any(lacking):
                self._shifts = (
                    _unknown_shift(model, against, lacking[0]),
                    _unknown_shift(against, model, lacking[1]),
                )

    def rated(self, batches: Iterable[Records], threads: int) -> Iterator[tuple[Records, np.ndarray]]:
        """Each batch, in order, with a RATING for each record."""
        return ordered_map(
            lambda batch: (batch, self._rate(batch.texts)), batches, threads if threads > 1 else 0
        )

    @contextmanager
    def _tokeniser(self) -> Iterator[Tokeniser]:
        """One that no other thread is using."""
        try:
            tokeniser = self._tokenisers.get_nowait()
        except Empty:
            tokeniser = Tokeniser(self._normalisation, self._words)
        yield tokeniser
        if tokeniser.spellings < 2 * len(self._words) + _MOST_UNKNOWN_SPELLINGS:
            self._tokenisers.put(tokeniser)

    def _rate(self, texts: list[str]) -> np.ndarray:
        with self._tokeniser() as tokeniser:
            ids, ends = tokeniser.encode_documents(texts)
        tokens, ratings = np.diff(ends, prepend=0), np.zeros(len(texts), RATING)
        own_ids = pool_unknown(ids, FIRST_WORD + len(self._model.words))
        scores = _document_scores(self._model, own_ids, ends)
        ratings["perplexity"] = 10 ** (-scores / tokens)
        if self._against is not None:
            general_ids = self._general_ids.take(pool_unknown(ids, self._general_ids.size))
            gain = _document_scores(self._against, general_ids, ends) - scores
            own_unknown, general_unknown = (
                np.add.reduceat(side == POOL, ends - tokens, dtype=np.int64)
                for side in (own_ids, general_ids)
            )
            own_shift, general_shift = self._shifts
            ratings["difference"] = (
                gain + general_shift * general_unknown - own_shift * own_unknown
            ) / tokens
        return ratings
