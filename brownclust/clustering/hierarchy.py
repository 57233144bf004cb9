"""Gives classes their tree, and so their paths."""

from collections.abc import Callable

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.classes.tree import Tree
from brownclust.clustering.exchange.partition import new_partition
from brownclust.clustering.exchange.regroup import cheapest_pairs, merged
from brownclust.clustering.graph import build_graph
from brownclust.clustering.limits import check_classes, check_size
from brownclust.clustering.merge.merger import Merger
from brownclust.clustering.objective import class_bigrams, merge_losses, mutual_information
from brownclust.clustering.team import Team
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.progress import Progress, silent

_MERGED_SINGLY = 300
"""The last merges shape the paths' first bits, and are cheap. So they are always Brown's own."""


def class_merger(by_class: BigramCounts, team: Team, progress: Progress = silent) -> Merger:
    """A window that holds every class. One that never occurs counts as a lone token."""
    check_classes(len(by_class.words))
    check_size(by_class, len(by_class.words))
    graph = build_graph(by_class)
    merger = Merger(graph._replace(unigrams=np.maximum(graph.unigrams, 1)), len(by_class.words), team)
    merger.take_words(lambda _, done, total: progress("comparing classes", done, total))
    return merger


def build_tree(by_class: BigramCounts, team: Team, progress: Progress = silent) -> Tree:
    merger = class_merger(by_class, team, progress)
    merger.close(progress)
    return merger.tree()


def build_tree_quickly(by_class: BigramCounts, team: Team, progress: Progress = silent) -> Tree:
    """Like `build_tree`, but while classes are many, many pairs merge before the losses are found again."""
    leaves, graph = len(by_class.words), build_graph(by_class)
    if leaves <= _MERGED_SINGLY:
        return build_tree(by_class, team, progress)
    labels, nodes = (
        np.arange(leaves, dtype=np.int32),
        np.arange(leaves),
    )  # Each leaf's class; each class's node
    merges = []
    while nodes.size > _MERGED_SINGLY:
        partition = new_partition(graph, labels, team)
        pairs = cheapest_pairs(partition, _MERGED_SINGLY, team)
        merges.append(nodes[pairs])
        nodes[pairs[:, 0]] = 2 * leaves - nodes.size + np.arange(len(pairs))
        labels, nodes = merged(partition, pairs), np.delete(nodes, pairs[:, 1])
        progress("building the tree", leaves - nodes.size, leaves - _MERGED_SINGLY)
    top = build_tree(class_bigrams(by_class, labels, nodes.size), team)
    merges.append(np.concatenate([nodes, np.arange(2 * leaves - nodes.size, 2 * leaves - 1)])[top.merges])
    ordered = np.sort(np.concatenate(merges), axis=1)
    return Tree(ordered, merge_losses(by_class, ordered))


def with_true_losses(tree: Tree, by_class: BigramCounts) -> Tree:
    """Under `stream` the window's losses follow wcluster's objective, which is not quite our AMI."""
    return tree._replace(losses=merge_losses(by_class, tree.merges)) if by_class.stream else tree


def assemble(
    bigrams: BigramCounts, labels: np.ndarray, tree_of: Callable[[BigramCounts], Tree]
) -> Clustering:
    """Clusters from each word's class, numbered anew in the order of their paths in the classes' tree."""
    by_class = class_bigrams(bigrams, labels, int(labels.max()) + 1)
    tree = tree_of(by_class)
    paths = tree.paths()[: tree.leaves]
    order = np.array(sorted(range(tree.leaves), key=paths.__getitem__))
    return Clustering(
        bigrams.words,
        bigrams.unigrams[FIRST_WORD:],
        np.argsort(order).astype(np.int32)[labels],
        sorted(paths),
        normalisation=bigrams.normalisation,
        tree=with_true_losses(tree, by_class).top(order),
        ami=mutual_information(by_class),
        stream=bigrams.stream,
        fetch_bigrams=bigrams.itself,
    )
