"""The classes that annealing starts from. A word that has none yet is labelled −1."""

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.exchange.reassign import Exchange
from brownclust.clustering.exchange.regroup import split
from brownclust.clustering.graph import Graph
from brownclust.clustering.hierarchy import build_tree
from brownclust.clustering.limits import check_classes
from brownclust.clustering.merge.merger import Merger
from brownclust.clustering.objective import class_bigrams
from brownclust.clustering.team import Team
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import FIRST_WORD, POOL
from brownclust.errors import BrownclustError
from brownclust.runtime.progress import Progress

_MERGED_WORDS = 1200


def _commonest(graph: Graph, words: int) -> Graph:
    """The graph of its first `words` words, to which all the others are the pool."""
    symbols = FIRST_WORD + words
    used = graph.starts[:, symbols].max()
    others = graph.others[:, :used].copy()
    others[others >= symbols] = POOL
    return Graph(
        graph.starts[:, : symbols + 1].copy(), others, graph.counts[:, :used].copy(), graph.unigrams[:symbols]
    )


def cheap_start(
    graph: Graph, classes: int, team: Team, progress: Progress, checkpoint: Checkpoint | None
) -> np.ndarray:
    """Brown's merge of the commonest words. Annealing forgets its start, so the rest need not be merged.

    With many classes even that gains nothing for its cost, and the commonest words simply get a class each.
    """
    if checkpoint and (saved := checkpoint.saved("reassign")):
        return saved["start"].copy()
    labels = np.full(graph.unigrams.size - FIRST_WORD, -1, np.int32)
    if labels.size > _MERGED_WORDS and 2 * classes > _MERGED_WORDS:
        labels[:classes] = np.arange(classes)
        return labels
    merged = min(labels.size, _MERGED_WORDS)
    merger = Merger(_commonest(graph, merged), classes, team)
    merger.take_words(progress, checkpoint)
    labels[:merged] = merger.labels()
    return labels


def given_start(
    start: Clustering, bigrams: BigramCounts, classes: int | None, exchange: Exchange
) -> np.ndarray:
    """`start`'s classes on this corpus, with unknown words placed, merged or split to `classes`."""
    known = start.labels_of(bigrams.words, bigrams.normalisation)
    labels = np.full(known.size, -1, np.int32)
    labels[known >= 0] = np.unique(known[known >= 0], return_inverse=True)[1]
    found = int(labels.max()) + 1
    if found < 2:
        raise BrownclustError(
            f"{start.source}: the corpus's words are in {found} of its classes; check the file"
        )
    check_classes(found)
    if classes is not None and classes > found:
        labels = split(labels, classes)
    labels = exchange.place(labels)
    if classes is not None and classes < found:
        owners = build_tree(class_bigrams(bigrams, labels, found), exchange.team).owners(classes)
        labels = np.unique(owners, return_inverse=True)[1][labels].astype(np.int32)
    return labels
