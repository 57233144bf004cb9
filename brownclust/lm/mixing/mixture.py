"""Components and their weights. A word or class model alone is a mixture of one."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import POOL
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.evidence import Evidence, add_evidence, find_cues, take_apart


def cues_of(coarsest: np.ndarray, symbols: int, evidence: Sequence[Evidence]) -> np.ndarray:
    """The cues come from the text in the coarsest classes, and from the middle component's contexts."""
    return find_cues(coarsest, symbols, evidence[len(evidence) // 2].states)


def weighted_sums(
    evidence: Sequence[Evidence], cues: np.ndarray, weights: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    """(2, T): each probability's numerator and denominator."""
    sums = np.zeros((2, len(cues)))
    for part, weight, table in zip(evidence, weights.tolist(), factors, strict=True):
        add_evidence(part, cues, weight, table, sums)
    return sums


class Mixture(NamedTuple):
    components: list[Component]
    """If there are several: the word model, and then class models from the coarsest to the finest."""
    weights: np.ndarray
    """(components,) float64, summing to one."""
    factors: np.ndarray | None = None
    """(components, order, columns) float64: how the context changes the weights. See `evidence`."""

    def probabilities(self, ids: np.ndarray) -> np.ndarray:
        """(T,) float64: each id's probability after those before it."""
        if len(self.components) == 1:
            return self.components[0].probabilities(ids)
        if self.factors is None:
            return self.weights @ [component.probabilities(ids) for component in self.components]
        evidence = [component.evidence(ids) for component in self.components]
        sums = weighted_sums(evidence, self._cues(ids, evidence), self.weights, self.factors)
        return sums[0] / sums[1]

    def distribution(self, history: np.ndarray) -> np.ndarray:
        """(V,) float64: every id's probability after at least one id."""
        ids = np.append(history, np.uint32(POOL))
        matches = [component.look_up(ids) for component in self.components]
        # With every share at 1, an order's term is what its shares are to be multiplied by.
        evidence = [
            take_apart(found._replace(shares=np.ones_like(found.shares)), np.ones(ids.size))
            for found in matches
        ]
        parts = zip(self.components, matches, self._scales(ids, evidence), strict=True)
        return reduce(np.add, (part.spread(found.nodes[:, -2], scales) for part, found, scales in parts))

    def _cues(self, ids: np.ndarray, evidence: Sequence[Evidence]) -> np.ndarray:
        coarsest = self.components[1]
        return cues_of(coarsest.symbols_of(ids), coarsest.table.symbols, evidence)

    def _scales(self, ids: np.ndarray, evidence: Sequence[Evidence]) -> np.ndarray:
        """(components, order): each order's weighted term at the last place."""
        if self.factors is None:
            return self.weights[:, None] * [part.terms[:, -1] for part in evidence]
        cues, sums = self._cues(ids, evidence), np.zeros((*self.factors.shape[:2], 2, ids.size))
        for number, row in np.ndindex(sums.shape[:2]):
            alone = Evidence(*(array[row : row + 1] for array in evidence[number]))
            add_evidence(
                alone, cues, self.weights[number], self.factors[number, row : row + 1], sums[number, row]
            )
        return sums[:, :, 0, -1] / sums[:, :, 1, -1].sum()
