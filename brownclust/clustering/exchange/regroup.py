"""Changing the number of classes: starting new ones, and merging many pairs at once.

Single moves can neither open a class nor close one. So annealing starts with spare classes, and those that
turn out to be worth least are merged away.
"""

import math

import numpy as np

from brownclust.clustering.exchange.estimate import (
    BARRED,
    Logs,
    Scratch,
    add_estimates,
    choose_best,
    log_counts,
    new_scratch,
)
from brownclust.clustering.exchange.partition import Partition, move_gains, new_partition
from brownclust.clustering.graph import AFTER, Cells, Graph
from brownclust.clustering.merge.window import MAX_CLASSES
from brownclust.clustering.team import Team, even_cuts
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean

_MOST_SPARES = 300
_MERGED_AT_ONCE = 0.15
"""The greatest share of the classes that are merged away before the losses are found again."""
_PARTNERS = 3
_CLASSES_PER_JOB = 50


def split(labels: np.ndarray, classes: int) -> np.ndarray:
    """Up to `classes` classes: the commonest words that lead no class start new ones."""
    found, labels = int(labels.max()) + 1, labels.copy()
    followers = np.ones(labels.size, bool)
    followers[np.unique(labels, return_index=True)[1][-found:]] = False
    founders = np.flatnonzero(followers)[: classes - found]
    labels[founders] = found + np.arange(founders.size)
    return labels


def add_spares(labels: np.ndarray) -> np.ndarray:
    classes = int(labels.max()) + 1
    return split(labels, min(classes + min(classes, _MOST_SPARES), MAX_CLASSES))


@inline
def _gather_class(partition: Partition, slot: int, cells: Cells) -> np.int64:
    """Like `gather`, for all of a class's words as one."""
    for side in range(2):
        size = 0
        for other in range(partition.sizes.size):
            count = 0 if other == slot else partition.counts[side, slot, other]
            cells.counts[side, other], cells.slots[side, size] = count, other
            size += count > 0
        cells.sizes[side] = size
    return np.int64(partition.counts[AFTER, slot, slot])


@lean
def _find_partners(
    partition: Partition, logs: Logs, choices: np.ndarray, gains: np.ndarray, scratch: Scratch
) -> None:
    """Each row of `choices` starts with a class. Add those that it is most like, and its gain in each."""
    for row in range(len(choices)):
        slot = np.int64(choices[row, 0])
        own = _gather_class(partition, slot, scratch.cells)
        for other in range(FIRST_WORD, partition.sizes.size):
            scratch.scores[other] = 0
        add_estimates(logs, scratch, own, partition.totals[AFTER, slot])
        scratch.scores[slot] = BARRED
        choose_best(scratch, choices[row, 1:])
        move_gains(partition, scratch.cells, own, slot, choices[row], gains[row])


def cheapest_pairs(partition: Partition, classes: int, team: Team) -> np.ndarray:
    """(N, 2): labels of the pairs with the least loss L, for one step of the way down to `classes`.

    The cheapest come first, each with its lower label first. No class is in two, since a merge
    changes its losses.
    """
    most = min(partition.classes() - classes, math.ceil(_MERGED_AT_ONCE * partition.classes()))
    size, logs = partition.sizes.size, log_counts(partition, team)
    choices = np.zeros((partition.classes(), min(partition.classes(), 1 + _PARTNERS)), np.uint16)
    choices[:, 0] = np.arange(FIRST_WORD, size)
    gains = np.empty(choices.shape)
    jobs = even_cuts(np.ones(len(choices)), 1 + len(choices) // _CLASSES_PER_JOB)
    team.each(lambda job: _find_partners(partition, logs, choices[job], gains[job], new_scratch(size)), jobs)

    losses = gains[:, :1] - gains[:, 1:]
    rows, columns = np.unravel_index(np.argsort(losses, axis=None, kind="stable"), losses.shape)
    pairs, taken = [], set[int]()
    for pair in zip(choices[rows, 0].tolist(), choices[rows, 1 + columns].tolist(), strict=True):
        if taken.isdisjoint(pair):
            taken.update(pair)
            pairs.append(sorted(pair))
            if len(pairs) == most:
                break
    return np.array(pairs) - FIRST_WORD


def merged(partition: Partition, pairs: np.ndarray) -> np.ndarray:
    """The words' labels once each pair's second class has joined its first. Classes keep their order."""
    owners = np.arange(partition.classes())
    owners[pairs[:, 1]] = pairs[:, 0]
    numbers = np.append(np.unique(owners, return_inverse=True)[1], -1)
    return numbers.astype(np.int32)[partition.labels()]


def merge_spares(graph: Graph, partition: Partition, classes: int, team: Team) -> Partition:
    """The partition with only this many classes left."""
    while partition.classes() > classes:
        partition = new_partition(graph, merged(partition, cheapest_pairs(partition, classes, team)), team)
    return partition
