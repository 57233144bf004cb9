"""A class and a path for an unseen word, from its spelling. It needs no numba."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from brownclust.classes.tree import merges_of
from brownclust.clustering.spelling import Chain, chains_of, keys_of
from brownclust.corpus.counts import pack_pairs, unpack_pairs

_LIKELY = 0.5
_BATCH_CELLS = 1 << 19


class Guess(NamedTuple):
    path: str
    """The path of the class that the word's spelling points to."""
    probability: float
    """P(that class | the spelling)."""
    bits: int
    """How many leading bits of the path have a probability of a half or more."""


class Guesses(NamedTuple):
    """The same for N words, with each class's label in place of its path."""

    labels: np.ndarray  # (N,) int32
    probabilities: np.ndarray  # (N,) float32
    bits: np.ndarray  # (N,) int32


class Guesser:
    """Made from clustered `words`, their `labels`, and each class's path in sorted order.

    Words to guess must be normalised as those were.
    """

    def __init__(self, words: Sequence[str], labels: np.ndarray, paths: list[str]) -> None:
        self._paths = paths
        self._chains = chains_of(words)
        self._factors = [chain.factors(labels, len(paths)).table for chain in self._chains]
        self._children = merges_of(paths, "the clusters")
        spans = [(leaf, leaf + 1) for leaf in range(len(paths))]
        for zero, one in self._children.tolist():
            spans.append((spans[zero][0], spans[one][1]))
        self._firsts, self._ends = np.array(spans).T
        """Each node's leaves, which are consecutive."""

    def probabilities(self, words: Sequence[str]) -> np.ndarray:
        """(N, C) float32: P(class | spelling)."""
        return self._probabilities(self._cases(words))

    def guess(self, words: Sequence[str]) -> Guesses:
        """Each word's class: the one reached by walking down the tree, always by the more probable side."""
        cases, inverse = np.unique(self._cases(words), return_inverse=True)
        batches = np.array_split(cases, 1 + cases.size * len(self._paths) // _BATCH_CELLS)
        parts = [self._walk(self._probabilities(batch)) for batch in batches]
        return Guesses(*(np.concatenate(field)[inverse] for field in zip(*parts, strict=True)))

    def guess_one(self, word: str) -> Guess:
        label, probability, bits = (field.item() for field in self.guess([word]))
        return Guess(self._paths[label], probability, bits)

    def _cases(self, words: Sequence[str]) -> np.ndarray:
        """All that each guess depends on, as one key: the word's row in each chain."""
        endings, beginnings = map(Chain.rows_of, self._chains, keys_of(words))
        return pack_pairs(endings, beginnings)

    def _probabilities(self, cases: np.ndarray) -> np.ndarray:
        endings, beginnings = unpack_pairs(cases)
        product = self._factors[0][endings] * self._factors[1][beginnings]
        product /= product.sum(1, keepdims=True)
        return product

    def _walk(self, probabilities: np.ndarray) -> Guesses:
        size, leaves = probabilities.shape
        before = np.zeros((size, leaves + 1), np.float32)
        np.cumsum(probabilities, axis=1, out=before[:, 1:])
        nodes, bits = np.full(size, 2 * leaves - 2), np.zeros(size, np.int32)
        while (walking := np.flatnonzero(nodes >= leaves)).size:
            children, rows = self._children[nodes[walking] - leaves], walking[:, None]
            masses = before[rows, self._ends[children]] - before[rows, self._firsts[children]]
            nodes[walking] = np.where(masses[:, 1] > masses[:, 0], children[:, 1], children[:, 0])
            bits[walking] += masses.max(1) >= _LIKELY
        return Guesses(nodes.astype(np.int32), probabilities[np.arange(size), nodes], bits)
