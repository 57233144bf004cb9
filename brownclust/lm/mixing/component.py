"""One n-gram model of words, either directly or through their classes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brownclust.corpus.reading import FIRST_WORD, POOL
from brownclust.lm.mixing.evidence import Evidence, evidence_in
from brownclust.lm.store.contexts import spread
from brownclust.lm.store.table import Table, interpolate
from brownclust.runtime.jit import lean

_BELOW = 1 - 2.0**-20
"""A little less, so that no rounding can bring the unknown word above the rarest."""


@lean
def _add_words(by_class: np.ndarray, labels: np.ndarray, emissions: np.ndarray, by_word: np.ndarray) -> None:
    for word in range(by_word.size):
        by_word[word] += by_class[labels[word]] * emissions[word]


@dataclass(frozen=True, eq=False)
class Component:
    """P(w | history) = P(w | class of w) · P(class | earlier classes). In a word model each word is a class.

    The boundary and the unknown word are always classes of their own.
    """

    table: Table
    labels: np.ndarray | None = None
    """(V,) uint32: each word id's symbol in the table. None in a word model."""
    counts: np.ndarray | None = None
    """(V,), all positive: a class's probability is shared among its words in proportion to these."""

    @property
    def classes(self) -> int | None:
        return None if self.labels is None else self.table.symbols - FIRST_WORD

    @cached_property
    def emissions(self) -> np.ndarray:
        """(V,) float64: P(w | class of w)."""
        if self.labels is None or self.counts is None:
            return np.ones(self.table.symbols)
        return self.counts / np.bincount(self.labels, self.counts)[self.labels]

    def symbols_of(self, ids: np.ndarray) -> np.ndarray:
        return ids if self.labels is None else self.labels.take(ids)

    def probabilities(self, ids: np.ndarray) -> np.ndarray:
        """(T,) float64: each id's probability after those before it."""
        probabilities = interpolate(self.table, self.symbols_of(ids))
        return probabilities if self.labels is None else probabilities * self.emissions.take(ids)

    def evidence(self, ids: np.ndarray, order: int | None = None) -> Evidence:
        """Give a higher `order` than the table's to get as many rows as other components have."""
        table, symbols = self.table, self.symbols_of(ids)
        return evidence_in(table.data, table.roots, symbols, self.emissions.take(ids), order or table.order)

    def add_distribution(self, history: np.ndarray, scales: np.ndarray, total: np.ndarray) -> None:
        """Add every word's probability after some ids to `total`, with each order's part scaled."""
        by_symbol = spread(self.table.data, self.table.roots, self.symbols_of(history), scales)
        if self.labels is None:
            total += by_symbol
        else:
            _add_words(by_symbol, self.labels, self.emissions, total)


def class_component(table: Table, labels: np.ndarray, counts: np.ndarray) -> Component:
    """A class model in which the unknown word is never likelier than a known one.

    Kneser-Ney gives a class that was never seen far more than a rare word gets of its own class. The unknown
    word has only its unigram, which every context scales as it scales the others'. So it is enough to lower
    that unigram to the rarest word's.
    """
    component = Component(table, labels, counts)
    unigrams = table.unigrams.astype(np.float64)
    unigrams[POOL] = _BELOW * (unigrams[labels] * component.emissions).min()
    return replace(component, table=Table(table.data, unigrams / unigrams.sum()))
