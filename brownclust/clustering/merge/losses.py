"""Finds the merge that loses least, without looking at every pair.

In section 3 of Brown et al. 1992, q(i,j) is one term of the average mutual information, s(i) is the sum of q
over i's row and column, and merging i and j loses

    L(i,j) = s(i) + s(j) − q(i,j) − q(j,i) − s(i∪j)

Written in counts, that parts into M(i,j) − G(i,j). M holds the terms in the classes' own counts, and is
computed when needed. G holds those in the bigram counts, and window.py keeps it. The unit is nats × bigrams.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import AFTER, BEFORE, Cells, new_cells
from brownclust.clustering.information import corner, g, log
from brownclust.clustering.merge.window import SLOT_BITS, SLOT_MASK, Window, add_gains, cell
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean, step

_TIE = 1e-9
"""A loss must be lower by this much to displace another, so that ties cost no search."""
_MOST_PER_PAIR = 0.7
"""Just over log 2. A corner is the mutual information in its four cells: at most one bit a pair."""
_GREATEST_KEY = 0x7FFFFFFFFFFFFFFF
NO_SLOT = 0


class Scratch(NamedTuple):
    cells: Cells
    row: np.ndarray  # (K,) losses against every slot
    joint: np.ndarray  # (K,) log(n + the count of the word in hand)
    classes: np.ndarray  # (K,) uint64: the slots in use, which `best_pair` lists when it first needs them


def new_scratch(slots: int) -> Scratch:
    return Scratch(new_cells(slots), np.zeros(slots), np.zeros(slots), np.zeros(slots, np.uint64))


@step
def _least(values: np.ndarray) -> int:
    """The first place of the least value. Compared as ordered integers, so that the search vectorises."""
    keys, least = values.view(np.int64), _GREATEST_KEY
    for at in range(keys.size):
        least = min(least, max(keys[at], 0))  # No loss is below zero, so all negative values tie.
    first = keys.size
    for at in range(keys.size):
        first = min(first, at if keys[at] <= least else keys.size)
    return first


@step
def set_joint(window: Window, n: float, joint: np.ndarray) -> None:
    """The logarithm of each class's count once a word of count `n` has joined it."""
    for slot in range(joint.size):
        joint[slot] = log(window.table, window.n[slot] + n)


@step
def best_class(window: Window, scratch: Scratch, own: int, n: float) -> int:
    """The class j with the least L(word, j), for a word outside the window, gathered in `scratch.cells`.

    Every class's loss is left in `scratch.row`. `scratch.joint` must be set for the word's count.
    """
    cells, row, table = scratch.cells, scratch.row, window.table
    row[:] = 0.0
    m = 2 * own  # The sum of the word's row and column
    for side in range(2):
        for slot in cells.slots[side, : cells.sizes[side]]:
            m += cells.counts[side, slot]
            add_gains(window, 1 - side, slot, np.int64(0), cells.counts[side, slot], row)
    out, back = cells.counts[AFTER], cells.counts[BEFORE]
    for side in range(2):
        # The word is itself a context of its neighbours, which adds to their m.
        for slot in cells.slots[side, : cells.sizes[side]]:
            row[slot] -= cells.counts[side, slot] * (scratch.joint[slot] - window.log_n[slot])
            if not own and (side == AFTER or not out[slot]):
                row[slot] += corner(table, own, out[slot], back[slot], window.loops[slot])
    if own:
        for slot in range(FIRST_WORD, row.size):
            row[slot] += corner(table, own, out[slot], back[slot], window.loops[slot])
    alone = m * log(table, n)
    joint, sizes, sums, logs = scratch.joint, window.n, window.m, window.log_n
    for slot in range(row.size):  # From G to M − G
        loss = m * joint[slot] + sums[slot] * (joint[slot] - logs[slot]) - alone - row[slot]
        row[slot] = loss if sizes[slot] > 0 else np.inf
    return _least(row)


@inline
def _spread(window: Window, one: int, other: int) -> float:
    """M for two classes: what s(i) + s(j) − s(i∪j) owes to their shares p(i) and p(j) being pooled."""
    joint = log(window.table, window.n[one] + window.n[other])
    return window.m[one] * (joint - window.log_n[one]) + window.m[other] * (joint - window.log_n[other])


@inline
def _pair_corner(window: Window, one: int, other: int) -> float:
    """The part of L in q(i,i), q(i,j), q(j,i) and q(j,j), less what `Window.gains` has counted of it."""
    table, own = window.table, window.loops[one]
    out, back = cell(window, AFTER, one, other), cell(window, BEFORE, one, other)
    return corner(table, own, out, back, window.loops[other]) - g(table, own, out) - g(table, own, back)


@lean
def pair_losses(window: Window, pairs: np.ndarray, losses: np.ndarray) -> None:
    """L for each of these pairs of classes."""
    for at in range(losses.size):
        one, other = pairs[at, 0], pairs[at, 1]
        gain = window.gains[one, other] + window.gains[other, one] + _pair_corner(window, one, other)
        losses[at] = _spread(window, one, other) - gain


@step
def _rescan(window: Window, slot: int, classes: np.ndarray, most_gains: np.ndarray) -> int:
    """Make this class's bound its least loss, and return the class that it is with.

    `most_gains` is scratch space, for each pair's part of G that is not in this class's row, with its corner
    at its greatest. Only a pair that might then matter has its corner worked out.
    """
    gains, bounds, loops = window.gains, window.bounds, window.loops
    least, nearest = np.inf, np.int64(slot)
    for other in classes:  # These reads miss the cache. In a loop of their own, they overlap.
        most_gains[other] = gains[other, slot] + _MOST_PER_PAIR * (loops[slot] + loops[other])
    for side in range(2):
        for entry in window.lists[side, slot, 1 : window.lengths[side, slot] + 1]:
            most_gains[np.uint64(entry & SLOT_MASK)] += _MOST_PER_PAIR * (entry >> SLOT_BITS)
    for other in classes:
        loss = _spread(window, slot, other) - gains[slot, other]
        to_beat = least if least > bounds[other] else bounds[other]
        if loss - most_gains[other] < to_beat and other != slot:
            loss -= gains[other, slot]
            loss -= _pair_corner(window, slot, other)
            bounds[other] = min(bounds[other], loss)
            if loss < least:
                least, nearest = loss, np.int64(other)
    bounds[slot] = least
    return int(nearest)


@step
def best_pair(window: Window, scratch: Scratch, limit: float) -> tuple[int, int, float]:
    """The two classes whose merge loses least, and the loss; or NO_SLOT twice if none is below `limit`.

    Only rows whose bounds undercut the best loss so far are rescanned.
    """
    bounds = window.bounds
    classes, size = scratch.classes, 0
    one = other = NO_SLOT
    while True:
        slot = _least(bounds)
        window.floor[0] = bounds[slot]
        if max(bounds[slot], 0.0) >= limit - _TIE:
            return one, other, limit
        if not size:
            for at in range(FIRST_WORD, bounds.size):
                if window.n[at] > 0:
                    classes[size] = at
                    size += 1
        nearest = _rescan(window, slot, classes[:size], scratch.row)
        if bounds[slot] < limit - _TIE:
            one, other, limit = slot, nearest, bounds[slot]
