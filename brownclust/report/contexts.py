"""The words that typically come before and after each node of the tree."""

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.counts import unpack_pairs
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL

SHOWN = 8
_CELLS, _FEWEST, _MOST = 1 << 23, 200, 5000


def _typical(counts: np.ndarray, total: float, shares: np.ndarray) -> list[int]:
    """The symbols with the greatest p log(p / share), flat, each followed by its p in thousandths."""
    found = np.flatnonzero(counts > total * shares)
    p = counts[found] / total
    best = np.argsort(-p * np.log(p / shares[found]), kind="stable")[:SHOWN]
    return np.column_stack([found[best] - FIRST_WORD, np.rint(1000 * p[best])]).astype(int).ravel().tolist()


def typical_contexts(clusters: Clustering, before: bool) -> list[list[int]]:
    """For each of the 2C-1 nodes, chosen from the most frequent words. The boundary has a negative number."""
    bigrams, merges, classes = clusters.bigrams, clusters.merge_order().merges, clusters.classes
    width = min(bigrams.unigrams.size, max(_FEWEST, min(_MOST, _CELLS // (2 * classes))))
    words, beside = unpack_pairs(bigrams.pairs)[:: -1 if before else 1]
    kept = (words >= FIRST_WORD) & (beside < width) & (beside != POOL)
    if bigrams.stream:
        kept &= beside != BOUNDARY
    cells = clusters.labels[words[kept] - FIRST_WORD].astype(np.int64) * width + beside[kept]
    counts = np.bincount(cells, bigrams.counts[kept], (2 * classes - 1) * width).reshape(-1, width)
    totals = np.bincount(clusters.labels, clusters.counts, 2 * classes - 1)
    for node, children in enumerate(merges, classes):
        counts[node], totals[node] = counts[children].sum(axis=0), totals[children].sum()
    shares = bigrams.unigrams[:width] / bigrams.unigrams.sum()
    return [_typical(row, total, shares) for row, total in zip(counts, totals, strict=True)]
