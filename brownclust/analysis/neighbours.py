"""A word's nearest words."""

import numpy as np

from brownclust.clustering.graph import Cells, Graph, gather, new_cells
from brownclust.clustering.information import f_table, g
from brownclust.clustering.objective import slots_of
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean

_DOUBT = 10.0


@inline
def similarity(table: np.ndarray, gain: float, count: int, other_count: int) -> float:
    """The score of two words with these counts whose merge gains `gain`: see `Neighbours`."""
    return gain / (2 * g(table, count, other_count) + _DOUBT)


@lean
def _similarities(
    graph: Graph,
    slots: np.ndarray,
    word: int,
    mine: Cells,
    theirs: Cells,
    table: np.ndarray,
    scores: np.ndarray,
) -> None:
    own = gather(graph, word, slots, mine)
    for other in range(FIRST_WORD, slots.size):
        other_own = gather(graph, other, slots, theirs)
        gain = g(table, own, other_own) * 2
        for side in range(2):
            for slot in theirs.slots[side, : theirs.sizes[side]]:
                gain += g(table, mine.counts[side, slot], theirs.counts[side, slot])
        scores[other] = similarity(table, gain, graph.unigrams[word], graph.unigrams[other])


class Neighbours:
    """Scores words by merge loss, M − G with classes as the contexts.

    The loss itself is least for whichever word is rarest, so the score is G / M: the share of the greatest
    possible loss that the merge avoids. A little is added to M, so that a word seen twice is no sure match.
    """

    def __init__(self, graph: Graph, labels: np.ndarray) -> None:
        self._graph, self._table = graph, f_table(int(graph.unigrams.sum()))
        self._slots = slots_of(labels)

    def nearest(self, place: int, top: int) -> list[tuple[int, float]]:
        size, scores = int(self._slots.max()) + 1, np.zeros(self._slots.size)
        _similarities(
            self._graph,
            self._slots,
            FIRST_WORD + place,
            new_cells(size),
            new_cells(size),
            self._table,
            scores,
        )
        scores = scores[FIRST_WORD:]
        scores[place] = 0
        floor = np.partition(scores, -min(top, scores.size))[-min(top, scores.size)]
        best = np.flatnonzero((scores >= floor) & (scores > 1e-9))
        return [
            (int(other), float(scores[other]))
            for other in best[np.argsort(-scores[best], kind="stable")][:top]
        ]
