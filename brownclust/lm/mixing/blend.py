"""Whole models interpolated, each with its own vocabulary."""

from typing import NamedTuple

import numpy as np

from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.mixture import Mixture, Parts


class Member(NamedTuple):
    """A model, seen through the blend's larger vocabulary."""

    mixture: Mixture
    ids: np.ndarray
    """(V,) uint32: the member's own id for each id of the blend; POOL for a word that it lacks."""
    portions: np.ndarray
    """(V,) float64: each word's part of that id's probability. The words that share an id sum to one."""

    def probabilities(self, ids: np.ndarray) -> np.ndarray:
        return self.mixture.probabilities(self.ids.take(ids)) * self.portions.take(ids)

    def distribution(self, history: np.ndarray) -> np.ndarray:
        return self.mixture.distribution(self.ids.take(history)).take(self.ids) * self.portions


class Blend(NamedTuple):
    """Answers as a `Mixture` does."""

    members: list[Member]
    weights: np.ndarray
    """(members,) float64, summing to one."""

    @property
    def order(self) -> int:
        return max(member.mixture.order for member in self.members)

    @property
    def components(self) -> list[Component]:
        return [component for member in self.members for component in member.mixture.components]

    def probabilities(self, ids: np.ndarray) -> np.ndarray:
        return self._weighted([member.probabilities(ids) for member in self.members])

    def distribution(self, history: np.ndarray) -> np.ndarray:
        return self._weighted([member.distribution(history) for member in self.members])

    def parts(self, ids: np.ndarray) -> Parts:
        return Parts.whole(self.probabilities(ids))

    def _weighted(self, parts: list[np.ndarray]) -> np.ndarray:
        return np.einsum("m,mt", self.weights, parts)
