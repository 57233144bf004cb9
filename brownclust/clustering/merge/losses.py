"""Finds the merge that loses least, without looking at every pair.

Losses are in nats times the number of bigrams: M − G, as docs/method.md defines them.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import AFTER, BEFORE, Cells, new_cells
from brownclust.clustering.information import corner, g, log
from brownclust.clustering.merge.window import GROUP, Window, add_gains, cell
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean, step

_TIE = 1e-9
"""A loss must be lower by this much to displace another, so that ties cost no search."""


class Scratch(NamedTuple):
    cells: Cells
    row: np.ndarray  # (K,) losses against every slot
    joint: np.ndarray  # (K,) log(n + the count of the word in hand)
    work: np.ndarray  # (5, K+GROUP) int64


def new_scratch(slots: int) -> Scratch:
    return Scratch(new_cells(slots), np.zeros(slots), np.zeros(slots), np.zeros((5, slots + GROUP), np.int64))


@step
def _least(values: np.ndarray) -> int:
    """The first place of the least value. Compared as ordered integers, so that the search vectorises."""
    keys, least = values.view(np.int64), 0x7FFFFFFFFFFFFFFF
    for at in range(keys.size):
        least = min(least, max(keys[at], 0))  # No loss is below zero, so all negative values tie.
    first = keys.size
    for at in range(keys.size):
        first = min(first, at if keys[at] <= least else keys.size)
    return first


@step
def set_joint(window: Window, n: float, joint: np.ndarray) -> None:
    for slot in range(joint.size):
        joint[slot] = log(window.table, window.n[slot] + n)


@step
def best_class(window: Window, scratch: Scratch, own: int, n: float) -> int:
    """The class that a word outside the window, gathered in `scratch.cells`, joins at least loss.

    Every class's loss is left in `scratch.row`. `scratch.joint` must be set for the word's count.
    """
    cells, row, table = scratch.cells, scratch.row, window.table
    row[:] = 0.0
    m = 2 * own
    for side in range(2):
        for slot in cells.slots[side, : cells.sizes[side]]:
            m += cells.counts[side, slot]
            add_gains(window, 1 - side, slot, np.int64(0), cells.counts[side, slot], row)
    out, back = cells.counts[AFTER], cells.counts[BEFORE]
    for side in range(2):
        for slot in cells.slots[
            side, : cells.sizes[side]
        ]:  # The word is itself a context of these, which adds to their m.
            row[slot] -= cells.counts[side, slot] * (scratch.joint[slot] - window.log_n[slot])
            if not own and (side == AFTER or not out[slot]):
                row[slot] += corner(table, own, out[slot], back[slot], window.loops[slot])
    if own:
        for slot in range(FIRST_WORD, row.size):
            row[slot] += corner(table, own, out[slot], back[slot], window.loops[slot])
    alone, joint, sizes, sums, logs = m * log(table, n), scratch.joint, window.n, window.m, window.log_n
    for slot in range(row.size):  # From G to M − G
        loss = m * joint[slot] + sums[slot] * (joint[slot] - logs[slot]) - alone - row[slot]
        row[slot] = loss if sizes[slot] > 0 else np.inf
    return _least(row)


@inline
def _spread(window: Window, one: int, other: int) -> float:
    """M for two classes."""
    joint = log(window.table, window.n[one] + window.n[other])
    return window.m[one] * (joint - window.log_n[one]) + window.m[other] * (joint - window.log_n[other])


@inline
def _pair_corner(window: Window, one: int, other: int) -> float:
    """`corner` for two classes, whose G also has `one` among its contexts."""
    table, own = window.table, window.loops[one]
    out, back = cell(window, AFTER, one, other), cell(window, BEFORE, one, other)
    return corner(table, own, out, back, window.loops[other]) - g(table, own, out) - g(table, own, back)


@lean
def pair_losses(window: Window, pairs: np.ndarray, losses: np.ndarray) -> None:
    """The loss of merging each of these pairs of classes."""
    for at in range(losses.size):
        one, other = pairs[at, 0], pairs[at, 1]
        gain = window.gains[one, other] + window.gains[other, one] + _pair_corner(window, one, other)
        losses[at] = _spread(window, one, other) - gain


@step
def _rescan(window: Window, slot: int, classes: np.ndarray, column: np.ndarray) -> int:
    """Make this class's bound its least loss, and return the class that it is with."""
    gains, bounds, loops, least, nearest = window.gains, window.bounds, window.loops, np.inf, np.int64(slot)
    for at in range(classes.size):  # These reads miss the cache. In a loop of their own, they overlap.
        column[at] = gains[classes[at], slot]
    for at in range(classes.size):
        other = classes[at]
        loss = _spread(window, slot, other) - gains[slot, other] - column[at]
        # A corner is the mutual information in its four cells, so at most log 2 for each pair there.
        inside = (
            loops[slot] + loops[other] + cell(window, AFTER, slot, other) + cell(window, BEFORE, slot, other)
        )
        if loss - 0.7 * inside < (least if least > bounds[other] else bounds[other]) and other != slot:
            loss -= _pair_corner(window, slot, other)
            bounds[other] = min(bounds[other], loss)
            if loss < least:
                least, nearest = loss, np.int64(other)
    bounds[slot] = least
    return int(nearest)


@step
def best_pair(window: Window, scratch: Scratch, limit: float) -> tuple[int, int, float]:
    """The two classes whose merge loses least, and the loss; or (0, 0, limit) if none is below `limit`.

    Only rows whose bounds undercut the best loss so far are rescanned.
    """
    bounds, classes, size, one, other = window.bounds, scratch.work[0].view(np.uint64), 0, 0, 0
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
