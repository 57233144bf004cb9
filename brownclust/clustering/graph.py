"""Each word's neighbours, and their totals by class.

A symbol is an id in the counts: the boundary, the pool of left-out words, or a word. A slot is a row in a
table of classes: the boundary's, the pool's, or a class's. There are S symbols, K slots and P bigrams.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.objective import informative_pairs
from brownclust.corpus.counts import BigramCounts
from brownclust.runtime.jit import lean, step

AFTER, BEFORE = np.int64(0), np.int64(1)  # Numba would compile a callee anew for each plain literal.
"""The two sides of a word or class: what comes after it, and what comes before it."""
ABSENT = -1
"""The slot of a symbol whose pairs do not count."""


class Graph(NamedTuple):
    """Bigram counts by symbol, from both sides."""

    starts: np.ndarray  # (2, S+1) int64: where each symbol's neighbours start
    others: np.ndarray  # (2, P) uint32: the neighbours, in order
    counts: np.ndarray  # (2, P) int64
    unigrams: np.ndarray  # (S,) int64


class Cells(NamedTuple):
    """One word's counts with each class: scratch space that `gather` fills."""

    counts: np.ndarray  # (2, K) int64, by side and slot
    slots: np.ndarray  # (2, K+1) uint32: the slots whose counts are not zero
    sizes: np.ndarray  # (2,) int64: how many of those there are


def new_cells(slots: int) -> Cells:
    return Cells(np.zeros((2, slots), np.int64), np.zeros((2, slots + 1), np.uint32), np.zeros(2, np.int64))


@lean
def _fill_before(graph: Graph, ends: np.ndarray) -> None:
    """Transpose the AFTER side. `ends` is where each symbol's next neighbour goes."""
    for symbol in range(graph.unigrams.size):
        for at in range(graph.starts[AFTER, symbol], graph.starts[AFTER, symbol + 1]):
            other = graph.others[AFTER, at]
            end = ends[other]
            graph.others[BEFORE, end], graph.counts[BEFORE, end] = symbol, graph.counts[AFTER, at]
            ends[other] = end + 1


def build_graph(bigrams: BigramCounts) -> Graph:
    left, right, counts = informative_pairs(bigrams)
    symbols = bigrams.unigrams.size
    shape = (2, left.size)
    graph = Graph(
        np.zeros((2, symbols + 1), np.int64),
        np.empty(shape, np.uint32),
        np.empty(shape, np.int64),
        bigrams.unigrams,
    )
    for side, ids in ((AFTER, left), (BEFORE, right)):
        np.cumsum(np.bincount(ids, minlength=symbols), out=graph.starts[side, 1:])
    graph.others[AFTER], graph.counts[AFTER] = right, counts
    _fill_before(graph, graph.starts[BEFORE].copy())
    return graph


@step
def gather(graph: Graph, word: int, slots: np.ndarray, cells: Cells) -> int:
    """Total the word's neighbours by their `slots`, itself apart. Returns how often it follows itself."""
    own = 0
    for side in range(2):
        counts, found, size = cells.counts[side], cells.slots[side], np.uint64(0)
        for slot in cells.slots[side, : cells.sizes[side]]:
            counts[slot] = 0
        others, weights = graph.others[side], graph.counts[side]
        for at in range(np.uint64(graph.starts[side, word]), np.uint64(graph.starts[side, word + 1])):
            other = others[at]
            if other == word:
                own = weights[at]
            elif slots[other] != ABSENT:
                slot = np.uint32(slots[other])
                found[size] = slot
                size += np.uint64(counts[slot] == 0)
                counts[slot] += weights[at]
        cells.sizes[side] = size
    return own
