"""Each document's perplexity, and its cross-entropy less that under a second model."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from queue import Empty, SimpleQueue

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Normalisation
from brownclust.corpus.records import Records
from brownclust.corpus.tokens import Tokeniser
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.model import Model
from brownclust.lm.text import pool_unknown
from brownclust.lm.vocabularies import shared_words
from brownclust.runtime.batches import batches
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import ordered_map

RATING = np.dtype([("perplexity", "<f8"), ("difference", "<f8")])
_STRETCH = 1 << 16
_BATCHES_AT_ONCE = 8
"""With one, threads spend a fifth of their time handing Python's lock to each other."""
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


def _probabilities(mixture: Mixture | Blend, ids: np.ndarray) -> np.ndarray:
    """Of the ids of whole sentences, in stretches, since a mixture takes much memory for each."""
    text, probabilities = np.insert(ids, 0, BOUNDARY), np.empty(ids.size)
    for start in range(0, ids.size, _STRETCH):
        stretch = probabilities[start : start + _STRETCH]
        history = max(start + 1 - mixture.order, 0)
        stretch[:] = mixture.probabilities(text[history : start + 1 + stretch.size])[-stretch.size :]
    return probabilities


class _NewWords:
    """Gives the words that a model does not know probabilities that compare with another model's.

    A model of little text gives its unknown word far more than a large one gives a rare word, so that foreign
    text would seem in-domain. Here its chance of meeting a new word is shared evenly: among the words that
    only the other knows, and as many again as the other has, for those new to both.
    """

    def __init__(self, model: Model, other: Model, all_words: int) -> None:
        self._judge = model.mixture
        if isinstance(model.mixture, Mixture):  # Its weights were fitted to known words, and misjudge these.
            self._judge = Mixture(model.mixture.components[:1], np.ones(1))
        without_context = self._judge.distribution(np.empty(0, np.uint32))
        unknown = max(float(without_context[POOL]), _TINY)
        rare = float(np.quantile(np.delete(without_context, POOL), _RARE_SHARE))
        # Smoothing sets about a rare word's probability aside for each word, unless it saw unknown ones.
        chance = unknown if unknown > 2 * rare else min(rare * len(model.words), 1.0)
        sharers = all_words - len(model.words) + len(other.words)
        self._scale = chance / unknown / sharers

    def mended(self, ids: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        return np.where(ids == POOL, self._scale * _probabilities(self._judge, ids), probabilities)


class Rater:
    """Rates batches of records on several threads."""

    def __init__(self, model: Model, against: Model | None, normalisation: Normalisation) -> None:
        self._model, self._against, self._normalisation = model, against, normalisation
        self._tokenisers: SimpleQueue[Tokeniser] = SimpleQueue()
        self._words = model.words
        self._new_words: tuple[_NewWords, _NewWords] | None = None
        if against is not None:
            self._words, (_, self._general_ids) = shared_words([model, against])
            if (size := len(self._words)) > min(len(model.words), len(against.words)):
                self._new_words = _NewWords(model, against, size), _NewWords(against, model, size)

    def rated(self, records: Iterable[Records], threads: int) -> Iterator[tuple[Records, np.ndarray]]:
        """Each batch, in order, with a RATING for each record."""
        groups = batches(records, lambda _: 1, _BATCHES_AT_ONCE)
        return chain.from_iterable(ordered_map(self._rate_group, groups, threads if threads > 1 else 0))

    def _rate_group(self, group: list[Records]) -> Iterator[tuple[Records, np.ndarray]]:
        ratings = self._rate([text for batch in group for text in batch.texts])
        ends = np.cumsum([len(batch.texts) for batch in group])
        return zip(group, np.split(ratings, ends[:-1]), strict=True)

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
        own = _probabilities(self._model.mixture, own_ids)
        ratings["perplexity"] = 10 ** (-_log10_products(own, ends) / tokens)
        if self._against is not None:
            general_ids = self._general_ids.take(pool_unknown(ids, self._general_ids.size))
            general = _probabilities(self._against.mixture, general_ids)
            if self._new_words is not None:
                own = self._new_words[0].mended(own_ids, own)
                general = self._new_words[1].mended(general_ids, general)
            ratings["difference"] = (_log10_products(general, ends) - _log10_products(own, ends)) / tokens
        return ratings
