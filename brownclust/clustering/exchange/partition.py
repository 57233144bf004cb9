"""Words in classes, and the gain of moving one word."""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import AFTER, BEFORE, Cells, Graph
from brownclust.clustering.information import corner, f, f_table, g
from brownclust.clustering.objective import slots_of
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import lean, step


class Partition(NamedTuple):
    """K slots: the boundary, the pool, and the classes. A word in the pool has no class yet."""

    slots: np.ndarray  # (S,) int32: each symbol's slot
    counts: np.ndarray  # (2, K, K): counts[side, a, b] is how often b is on that side of a
    totals: np.ndarray  # (2, K) int64: the sums of counts[side, a]
    sizes: np.ndarray  # (K,) int64: the symbols in each slot
    table: np.ndarray  # f(x)


@lean
def _count_classes(graph: Graph, slots: np.ndarray, counts: np.ndarray) -> None:
    for symbol in range(slots.size):
        row = counts[slots[symbol]]
        for at in range(graph.starts[AFTER, symbol], graph.starts[AFTER, symbol + 1]):
            row[slots[graph.others[AFTER, at]]] += graph.counts[AFTER, at]


def new_partition(graph: Graph, labels: np.ndarray, classes: int) -> Partition:
    """`labels` holds each word's class from 0, or −1 for none."""
    slots = slots_of(labels)
    size, total = FIRST_WORD + classes, int(graph.unigrams.sum())
    counts = np.zeros((2, size, size), np.int32 if total < 1 << 31 else np.int64)
    _count_classes(graph, slots, counts[AFTER])
    counts[BEFORE] = counts[AFTER].T
    return Partition(
        slots, counts, counts.sum(2, np.int64), np.bincount(slots, minlength=size), f_table(total)
    )


def information(partition: Partition) -> float:
    """Mutual information in the units of `move_gains`, up to a constant."""
    cells, margins = (
        counts[counts > 0].astype(float) for counts in (partition.counts[AFTER], partition.totals)
    )
    return float(np.sum(cells * np.log(cells)) - np.sum(margins * np.log(margins)))


@step
def shift(partition: Partition, slot: int, cells: Cells, own: int, sign: int) -> None:
    """Put a gathered word into a slot (`sign` 1), or take it out (−1)."""
    for side in range(2):
        row, columns, total = partition.counts[side, slot], partition.counts[1 - side], own
        for other in cells.slots[side, : cells.sizes[side]]:
            count = cells.counts[side, other]
            row[other] += sign * count
            columns[other, slot] += sign * count
            total += count
        row[slot] += sign * own
        partition.totals[side, slot] += sign * total
    partition.sizes[slot] += sign


@step
def move_gains(partition: Partition, cells: Cells, own: int, choices: np.ndarray, gains: np.ndarray) -> None:
    """For a word that is in no slot: what putting it in each of `choices` gains, in nats times bigrams."""
    table = partition.table
    for at in range(choices.size):
        slot = choices[at]
        out, back = cells.counts[AFTER, slot], cells.counts[BEFORE, slot]
        cornered = (own > 0) | ((out > 0) & (back > 0))
        gains[at] = (
            corner(table, own, out, back, np.int64(partition.counts[AFTER, slot, slot])) if cornered else 0.0
        )
    for side in range(2):
        total, alone = own, 0.0
        for other in cells.slots[side, : cells.sizes[side]]:
            count, row = cells.counts[side, other], partition.counts[1 - side, other]
            total += count
            alone += f(table, count)
            for at in range(choices.size):
                there = np.int64(row[choices[at]])
                gains[at] += f(table, there + count) - f(table, there)
        for at in range(choices.size):
            gains[at] -= alone + g(table, total, partition.totals[side, choices[at]])
