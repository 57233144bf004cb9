"""Words in classes: what moving one word gains, and the counts after many have moved."""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import AFTER, BEFORE, Cells, Graph
from brownclust.clustering.information import corner, f, f_table
from brownclust.clustering.objective import slots_of
from brownclust.clustering.team import Team
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean, step


class Partition(NamedTuple):
    """K slots: the boundary, the pool, and the classes. A word in the pool has no class yet."""

    slots: np.ndarray  # (S,) int32: each symbol's slot
    counts: np.ndarray  # (2, K, K): counts[side, a, b] is how often b is on that side of a
    totals: np.ndarray  # (2, K) int64: the sums of counts[side, a]
    sizes: np.ndarray  # (K,) int64: the symbols in each slot
    table: np.ndarray  # f(x)

    def labels(self) -> np.ndarray:
        """Each word's class from 0, or −1 for none."""
        return self.slots[FIRST_WORD:] - FIRST_WORD

    def classes(self) -> int:
        return self.sizes.size - FIRST_WORD


@lean
def _count_side(graph: Graph, partition: Partition, side: int) -> None:
    slots, others, counts = partition.slots, graph.others[side], graph.counts[side]
    for symbol in range(slots.size):
        row = partition.counts[side, slots[symbol]]
        for at in range(graph.starts[side, symbol], graph.starts[side, symbol + 1]):
            row[slots[others[at]]] += counts[at]
            partition.totals[side, slots[symbol]] += counts[at]


def new_partition(graph: Graph, labels: np.ndarray, team: Team) -> Partition:
    """`labels` holds each word's class from 0, or −1 for none."""
    slots = slots_of(labels)
    size, total = int(slots.max()) + 1, int(graph.unigrams.sum())
    partition = Partition(
        slots,
        np.zeros((2, size, size), np.int32 if total < 1 << 31 else np.int64),
        np.zeros((2, size), np.int64),
        np.bincount(slots, minlength=size),
        f_table(total),
    )
    team.each(lambda side: _count_side(graph, partition, side), (AFTER, BEFORE))
    return partition


@lean
def information(partition: Partition) -> float:
    """The paper's I as in `move_gains`: Σ f(cell) − Σ f(row sum) − Σ f(column sum)."""
    total = 0.0
    for slot in range(partition.sizes.size):
        for count in partition.counts[AFTER, slot]:
            total += f(partition.table, count)
        for side in range(2):
            total -= f(partition.table, partition.totals[side, slot])
    return total


@inline
def _rise(table: np.ndarray, there: int, count: int) -> float:
    """What one term of I gains when `count` is added to the `there` that it held."""
    return f(table, there + count) - f(table, there)


@step
def move_gains(
    partition: Partition, cells: Cells, own: int, home: int, choices: np.ndarray, gains: np.ndarray
) -> None:
    """The paper's I with a word in each of `choices`, in nats times bigrams, up to a constant.

    Only the chosen class's row and column change. The word is gathered in `cells`, and still counted in the
    slot `home`. Its share is taken off as the counts are read, so that many threads can read them at once.
    """
    table = partition.table
    for at in range(choices.size):
        gains[at] = 0.0
    for side in range(2):
        mine, neighbours = cells.counts[side], cells.slots[side, : cells.sizes[side]]
        total = own
        for other in neighbours:
            total += mine[other]
        for at in range(choices.size):
            slot = choices[at]
            row, stays = partition.counts[side, slot], np.int64(slot == home)
            gain = -_rise(table, partition.totals[side, slot] - stays * total, total)
            for other in neighbours:
                gain += _rise(table, row[other] - stays * mine[other], mine[other])
            if mine[home]:  # This cell also holds the pairs in which the word is the neighbour.
                there = row[home] - stays * mine[home]
                as_neighbour = cells.counts[1 - side, slot] + stays * own
                gain += _rise(table, there - as_neighbour, mine[home]) - _rise(table, there, mine[home])
            gains[at] += gain
    for at in range(choices.size):
        slot = choices[at]
        out, back = cells.counts[AFTER, slot], cells.counts[BEFORE, slot]
        if own or (out and back):
            loops = partition.counts[AFTER, slot, slot] - np.int64(slot == home) * (own + out + back)
            gains[at] += corner(table, own, out, back, loops)


@lean
def admit(partition: Partition, words: np.ndarray, targets: np.ndarray, movers: np.ndarray) -> int:
    """List in `movers` the words whose target is another slot, and return how many there are.

    A move that would empty a class is called off.
    """
    asked = admitted = 0
    for word in words:
        movers[asked] = word
        asked += targets[word] != partition.slots[word]
    for word in movers[:asked]:
        home = partition.slots[word]
        if partition.sizes[home] == 1:
            targets[word] = home
        else:
            partition.sizes[home] -= 1
            partition.sizes[targets[word]] += 1
            movers[admitted] = word
            admitted += 1
    return admitted


@lean
def carry(graph: Graph, partition: Partition, movers: np.ndarray, targets: np.ndarray, side: int) -> None:
    """Bring `counts[side]` and `totals[side]` from the words' slots to their targets.

    Rows move first, with the neighbours in their old slots, and then columns, with them in their new ones.
    That is exact even where both words of a pair move.
    """
    slots, counts = partition.slots, partition.counts[side]
    for word in movers:
        home, target = np.uint32(slots[word]), np.uint32(targets[word])
        total = 0
        for at in range(np.uint64(graph.starts[side, word]), np.uint64(graph.starts[side, word + 1])):
            other, count = np.uint32(slots[graph.others[side, at]]), graph.counts[side, at]
            counts[home, other] -= count
            counts[target, other] += count
            total += count
        partition.totals[side, home] -= total
        partition.totals[side, target] += total
        for at in range(np.uint64(graph.starts[1 - side, word]), np.uint64(graph.starts[1 - side, word + 1])):
            other, count = np.uint32(targets[graph.others[1 - side, at]]), graph.counts[1 - side, at]
            counts[other, home] -= count
            counts[other, target] += count
