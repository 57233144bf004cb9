"""Existing classes meet a corpus: scoring them, and recovering what a bare class file lacks."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.classes.tree import Tree, merges_of
from brownclust.clustering.hierarchy import assemble, build_tree, class_merger, with_true_losses
from brownclust.clustering.objective import class_bigrams, merge_losses, mutual_information
from brownclust.clustering.team import Team
from brownclust.corpus.counting import count_bigrams
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import FIRST_WORD, POOL, Corpus, Counting, Reading
from brownclust.errors import BrownclustError
from brownclust.runtime.machine import thread_count
from brownclust.runtime.progress import Progress


def count_for(
    clusters: Clustering, corpus: Corpus | BigramCounts, reading: Reading, counting: Counting
) -> tuple[BigramCounts, np.ndarray]:
    """The corpus's counts, and each of its words' class or −1."""
    bigrams = count_bigrams(corpus, reading, counting)
    labels = clusters.labels_of(bigrams.words, bigrams.normalisation)
    if labels.max() < 0:
        raise BrownclustError(f"{clusters.source} has no word of the corpus; check both files and their case")
    return bigrams, labels


def score(
    clusters: Clustering, corpus: Corpus | BigramCounts, reading: Reading, counting: Counting
) -> dict[str, Any]:
    bigrams, labels = count_for(clusters, corpus, reading, counting)
    by_class = class_bigrams(bigrams, labels, clusters.classes)
    return {
        "ami": mutual_information(by_class),
        "classes": clusters.classes,
        "tokens": bigrams.tokens,
        "coverage": 100 * (1 - int(by_class.unigrams[POOL]) / bigrams.tokens),
    }


def _oriented(tree: Tree) -> Tree:
    """The same tree with the earlier leaves under bit 0."""
    firsts, merges = list(range(tree.leaves)), []
    for children in tree.merges.tolist():
        merges.append(sorted(children, key=firsts.__getitem__))
        firsts.append(firsts[merges[-1][0]])
    return Tree(np.array(merges), tree.losses)


def with_counts(
    clusters: Clustering, bigrams: BigramCounts, progress: Progress, threads: int = 1
) -> Clustering:
    """`clusters` with these counts over its words. Paths are kept; classes without paths get them."""
    order = np.argsort(-bigrams.unigrams[FIRST_WORD:], kind="stable")
    bigrams, labels = bigrams.select(order, threads), clusters.labels[order]
    if not clusters.has_paths:
        with Team(threads) as team:
            result = assemble(bigrams, labels, partial(build_tree, team=team, progress=progress))
        return replace(result, source=clusters.source)
    by_class = class_bigrams(bigrams, labels, clusters.classes)
    if clusters.tree is None:
        with Team(threads) as team:
            merger = class_merger(by_class, team, progress)
            merger.close_along(merges_of(clusters.names, clusters.source), progress)
        tree = _oriented(with_true_losses(merger.tree(), by_class))
    else:  # Its order is kept, so that every cut stays as it was.
        tree = clusters.tree._replace(losses=merge_losses(by_class, clusters.tree.merges))
    return replace(
        clusters,
        words=bigrams.words,
        counts=bigrams.unigrams[FIRST_WORD:],
        labels=labels,
        normalisation=bigrams.normalisation,
        tree=tree,
        suffixes=clusters.suffixes and [clusters.suffixes[place] for place in order.tolist()],
        ami=mutual_information(by_class),
        stream=bigrams.stream,
        fetch_bigrams=bigrams.itself,
    )


def recount(
    clusters: Clustering, corpus: Corpus | BigramCounts, reading: Reading, counting: Counting
) -> Clustering:
    bigrams, _ = count_for(clusters, corpus, reading, counting)
    threads = thread_count(counting.threads)
    return with_counts(clusters, bigrams.over(clusters.words, threads), counting.progress, threads)
