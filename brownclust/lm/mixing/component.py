"""One n-gram model of words, either directly or through their classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brownclust.corpus.reading import FIRST_WORD
from brownclust.lm.mixing.evidence import Evidence, evidence_in
from brownclust.lm.store.table import Matches, Table, interpolate, look_up


@dataclass(frozen=True, eq=False)
class Component:
    """P(w | history) = P(w | class of w) · P(class | earlier classes). In a word model each word is a class.

    The boundary and the unknown word are always classes of their own, so an unknown word is in every model
    just one more symbol that was never seen.
    """

    table: Table
    labels: np.ndarray | None = None
    """(V,) uint32: each word id's symbol in the table. None in a word model."""
    counts: np.ndarray | None = None
    """(V,) int64, all positive: a class's probability is shared among its words in proportion to these."""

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

    def look_up(self, ids: np.ndarray) -> Matches:
        return look_up(self.table, self.symbols_of(ids))

    def probabilities(self, ids: np.ndarray) -> np.ndarray:
        """(T,) float64: each id's probability after those before it."""
        probabilities = interpolate(self.table, self.symbols_of(ids))
        return probabilities if self.labels is None else probabilities * self.emissions.take(ids)

    def evidence(self, ids: np.ndarray) -> Evidence:
        return evidence_in(self.table, self.symbols_of(ids), self.emissions.take(ids))

    def spread(self, contexts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """(V,): the sum over orders of each word's share times that order's weight.

        `contexts` are the nodes of the last id, the last two, and so on.
        """
        table = self.table
        total = weights[0] * table.grams["share"][: table.symbols].astype(np.float64)
        for node, weight in zip(contexts.tolist(), weights[1:], strict=False):
            if node + 1 < table.contexts.size:
                grams = table.extensions(node)
                np.add.at(total, np.minimum(grams["word"], total.size - 1), weight * grams["share"])
        return total if self.labels is None else total[self.labels] * self.emissions
