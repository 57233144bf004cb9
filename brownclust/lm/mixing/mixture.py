"""Components and their weights. A word or class model alone is a mixture of one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import POOL
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.evidence import (
    Evidence,
    add_evidence,
    add_table,
    class_cues,
    scale_orders,
    set_length_cues,
)


def cues_of(coarsest: np.ndarray, symbols: int, evidence: Sequence[Evidence]) -> np.ndarray:
    """The cues come from the text in the coarsest classes, and from the middle component's contexts."""
    states = evidence[len(evidence) // 2].states
    cues = class_cues(coarsest, symbols, len(states))
    set_length_cues(states, cues)
    return cues


def weighted_sums(
    evidence: Sequence[Evidence], cues: np.ndarray, weights: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    """(2, T): each probability's numerator and denominator."""
    sums = np.zeros((2, len(cues)))
    for part, weight, table in zip(evidence, weights.tolist(), factors, strict=True):
        add_evidence(part, cues, weight, table, sums)
    return sums


class Parts(NamedTuple):
    """A text's probabilities, taken apart. Each is (components, order, T)."""

    terms: np.ndarray  # They sum to each place's probability
    masses: np.ndarray  # The same parts, each summed over all words; they sum to one

    @classmethod
    def whole(cls, probabilities: np.ndarray) -> "Parts":
        """Of a model that cannot be taken apart."""
        return cls(probabilities[None, None], np.ones((1, 1, probabilities.size)))


def parts_of(
    evidence: Sequence[Evidence], cues: np.ndarray | None, weights: np.ndarray, factors: np.ndarray | None
) -> Parts:
    """`cues` are needed only with `factors`."""
    terms, masses, states = map(np.array, zip(*evidence, strict=True))
    scales = weights[:, None, None]
    if cues is not None and factors is not None:
        scales = scale_orders(masses, states, cues, weights, factors)
    terms *= scales
    masses *= scales
    return Parts(terms, masses)


class Mixture(NamedTuple):
    components: list[Component]
    """If there are several: the word model, and then class models from the coarsest to the finest."""
    weights: np.ndarray
    """(components,) float64, summing to one."""
    factors: np.ndarray | None = None
    """(components, order, columns) floats: how the context changes the weights. See `evidence`."""

    @property
    def order(self) -> int:
        if self.factors is not None:
            return int(self.factors.shape[1])
        return max(component.table.order for component in self.components)

    def probabilities(self, ids: np.ndarray) -> np.ndarray:
        """(T,) float64: each id's probability after those before it."""
        if len(self.components) == 1:
            return self.components[0].probabilities(ids)
        if self.factors is None:
            parts = zip(self.weights.tolist(), self.components, strict=True)
            return sum((weight * part.probabilities(ids) for weight, part in parts), np.zeros(ids.size))
        coarsest, middle = self.components[1], len(self.components) // 2
        cues = class_cues(coarsest.symbols_of(ids), coarsest.table.symbols, self.order)
        sums, weights = np.zeros((2, ids.size)), self.weights.tolist()
        for number in (middle, *range(middle), *range(middle + 1, len(weights))):
            part, factors = self.components[number], self.factors[number]
            inputs = part.table.data, part.table.roots, part.symbols_of(ids), part.emissions.take(ids)
            add_table(*inputs, cues, number == middle, weights[number], factors, sums)
        return sums[0] / sums[1]

    def distribution(self, history: np.ndarray) -> np.ndarray:
        """(V,) float64: every id's probability after some ids, or none."""
        scales = np.repeat(self.weights[:, None], self.order, axis=1)
        if self.factors is not None:
            ids = np.append(history, np.uint32(POOL))
            evidence = self._evidence(ids)
            _, masses, states = map(np.array, zip(*evidence, strict=True))
            scales = scale_orders(masses, states, self._cues(ids, evidence), self.weights, self.factors)
            scales = scales[..., -1].copy()
        total = np.zeros(self.components[0].emissions.size)
        for component, own in zip(self.components, scales, strict=True):
            component.add_distribution(history, own, total)
        return total

    def parts(self, ids: np.ndarray) -> Parts:
        if self.components[0].table.backs_off:
            return Parts.whole(self.probabilities(ids))
        evidence = self._evidence(ids)
        cues = None if self.factors is None else self._cues(ids, evidence)
        return parts_of(evidence, cues, self.weights, self.factors)

    def _evidence(self, ids: np.ndarray) -> list[Evidence]:
        order = self.order
        return [component.evidence(ids, order) for component in self.components]

    def _cues(self, ids: np.ndarray, evidence: Sequence[Evidence]) -> np.ndarray:
        coarsest = self.components[1]
        return cues_of(coarsest.symbols_of(ids), coarsest.table.symbols, evidence)
