"""Every word's nearest words, by the score of `Clusters.similar`, among a few candidates for its class."""

import numpy as np

from brownclust.analysis.neighbours import similarity
from brownclust.classes.clustering import Clustering
from brownclust.clustering.graph import Cells, Graph, build_graph, gather, new_cells
from brownclust.clustering.information import f_table, g
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import kernel
from brownclust.runtime.progress import Progress

CANDIDATES, SHOWN = 64, 8
NONE = CANDIDATES
_FROM_OWN_CLASS, _FROM_EACH_BRANCH, _BATCH = 40, 8, 20_000


def candidates(clusters: Clustering) -> list[list[int]]:
    """For each class, its most frequent words, then those of each branch that it joins, up to the root."""
    frequent = [members[:CANDIDATES].tolist() for members in clusters.members]
    parents, siblings = {}, {}
    for node, (zero, one) in enumerate(clusters.merge_order().merges.tolist(), clusters.classes):
        frequent.append(sorted(frequent[zero] + frequent[one])[:_FROM_EACH_BRANCH])
        parents[zero] = parents[one] = node
        siblings[zero], siblings[one] = one, zero
    lists = []
    for node in range(clusters.classes):
        chosen = frequent[node][:_FROM_OWN_CLASS]
        while node in parents and len(chosen) < CANDIDATES:
            chosen += frequent[siblings[node]][:_FROM_EACH_BRANCH]
            node = parents[node]
        lists.append(chosen[:CANDIDATES])
    return lists


@kernel
def _score(
    graph: Graph, slots: np.ndarray, words: np.ndarray, others: np.ndarray, cells: Cells, table: np.ndarray
) -> np.ndarray:
    """(words, others): the similarity of each pair of symbols."""
    theirs = np.zeros((2, cells.counts.shape[1], others.size), np.int64)
    their_own, scores = np.zeros(others.size, np.int64), np.zeros((words.size, others.size))
    for at in range(others.size):
        their_own[at] = gather(graph, others[at], slots, cells)
        for side in range(2):
            for slot in cells.slots[side, : cells.sizes[side]]:
                theirs[side, slot, at] = cells.counts[side, slot]
    for row in range(words.size):
        word, gains = words[row], scores[row]
        own = gather(graph, word, slots, cells)
        for side in range(2):
            for slot in cells.slots[side, : cells.sizes[side]]:
                for at in range(others.size):
                    gains[at] += g(table, cells.counts[side, slot], theirs[side, slot, at])
        for at in range(others.size):
            gain = (gains[at] + 2 * g(table, own, their_own[at])) * (others[at] != word)
            gains[at] = similarity(table, gain, graph.unigrams[word], graph.unigrams[others[at]])
    return scores


def nearest(clusters: Clustering, lists: list[list[int]], progress: Progress) -> np.ndarray:
    """(V, SHOWN) uint8: places in the word's class's list of candidates, best first, and then NONE."""
    graph, cells = build_graph(clusters.bigrams), new_cells(FIRST_WORD + clusters.classes)
    slots = np.concatenate([np.arange(FIRST_WORD), clusters.labels + FIRST_WORD]).astype(np.int32)
    table, found = f_table(int(graph.unigrams.sum())), np.full((len(clusters), SHOWN), NONE, np.uint8)
    for label, (members, others) in enumerate(zip(clusters.members, lists, strict=True)):
        for words in np.split(members, range(_BATCH, members.size, _BATCH)):
            scores = _score(graph, slots, words + FIRST_WORD, np.array(others) + FIRST_WORD, cells, table)
            best = np.argsort(-scores, axis=1, kind="stable")[:, :SHOWN]
            found[words, : best.shape[1]] = np.where(np.take_along_axis(scores, best, 1) > 1e-9, best, NONE)
        progress("finding neighbours", label + 1, clusters.classes)
    return found
