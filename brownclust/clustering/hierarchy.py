"""Gives classes their tree, and so their paths."""

import numpy as np

from brownclust.clustering.clusters import Clusters
from brownclust.clustering.graph import build_graph
from brownclust.clustering.merge import Merger
from brownclust.clustering.scoring import class_bigrams, merge_losses, mutual_information
from brownclust.clustering.tree import Tree
from brownclust.clustering.window import BYTES_PER_PAIR, MAX_CLASSES, MAX_TOKENS
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.options import FIRST_WORD
from brownclust.errors import BrownclustError, at_least
from brownclust.machine import memory_size
from brownclust.progress import Progress, silent


def check_classes(classes: int) -> None:
    """Refuse a number of classes whose tables cannot be held."""
    at_least("-c", classes, 2)
    most = min(MAX_CLASSES, int((memory_size() / BYTES_PER_PAIR) ** 0.5))
    if classes > most:
        raise BrownclustError(
            f"{classes:,} classes need {BYTES_PER_PAIR * classes**2 / 2**30:,.1f} GB of tables, "
            f"and this machine's limit is {most:,} classes; lower -c"
        )


def check_tokens(bigrams: BigramCounts) -> None:
    if bigrams.counts.sum(dtype=np.float64) > MAX_TOKENS:
        raise BrownclustError(f"the counts hold over {MAX_TOKENS:,} tokens; give fewer count files")


def class_merger(by_class: BigramCounts, progress: Progress = silent) -> Merger:
    """A window that holds every class. One that never occurs counts as a lone token."""
    check_classes(len(by_class.words))
    check_tokens(by_class)
    graph = build_graph(by_class)
    merger = Merger(graph._replace(unigrams=np.maximum(graph.unigrams, 1)), len(by_class.words))
    merger.take_words(lambda _, done, total: progress("comparing classes", done, total))
    return merger


def build_tree(by_class: BigramCounts, progress: Progress = silent) -> Tree:
    merger = class_merger(by_class, progress)
    merger.close(progress)
    return merger.tree()


def with_true_losses(tree: Tree, by_class: BigramCounts) -> Tree:
    """Under `stream` the window's losses follow wcluster's objective, which is not quite our AMI."""
    return tree._replace(losses=merge_losses(by_class, tree.merges)) if by_class.stream else tree


def assemble(
    bigrams: BigramCounts, labels: np.ndarray, tree: Tree | None = None, progress: Progress = silent
) -> Clusters:
    """Clusters from each word's class, numbered anew in the order of their paths."""
    by_class = class_bigrams(bigrams, labels, int(labels.max()) + 1)
    if tree is None:
        tree = build_tree(by_class, progress)
    paths = tree.paths()[: tree.leaves]
    order = np.array(sorted(range(tree.leaves), key=paths.__getitem__))
    return Clusters(
        bigrams.words,
        bigrams.unigrams[FIRST_WORD:],
        np.argsort(order).astype(np.int32)[labels],
        sorted(paths),
        normalisation=bigrams.normalisation,
        tree=with_true_losses(tree, by_class).top(order),
        ami=mutual_information(by_class),
        fetch_bigrams=bigrams.itself,
    )
