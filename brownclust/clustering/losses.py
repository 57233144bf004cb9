"""Finds the merge that loses least, without looking at every pair.

Losses are in nats times the number of bigrams: M − G, as docs/method.md defines them.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import AFTER, BEFORE, Cells, new_cells
from brownclust.clustering.information import corner, g, vector_log
from brownclust.clustering.window import Window, add_gains, cell
from brownclust.corpus.options import FIRST_WORD
from brownclust.jit import inline, lean, step

_TIE = 1e-9
"""A loss must be lower by this much to displace another, so that ties cost no search."""


class Scratch(NamedTuple):
    cells: Cells
    row: np.ndarray  # (K,) losses against every slot
    joint: np.ndarray  # (K,) log(n + the count of the word in hand)
    work: np.ndarray  # (4, K) int64


def new_scratch(slots: int) -> Scratch:
    return Scratch(new_cells(slots), np.zeros(slots), np.zeros(slots), np.zeros((4, slots), np.int64))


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
        joint[slot] = vector_log(window.n[slot] + n)


@step
def _finish_row(window: Window, n: float, m: float, joint: np.ndarray, row: np.ndarray) -> None:
    """Turn each G into M − G."""
    own, sizes, sums, logs = m * np.log(n), window.n, window.m, window.log_n
    for slot in range(row.size):
        loss = m * joint[slot] + sums[slot] * (joint[slot] - logs[slot]) - own - row[slot]
        row[slot] = loss if sizes[slot] > 0 else np.inf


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
    _finish_row(window, n, float(m), scratch.joint, row)
    return _least(row)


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
        joint = np.log(window.n[one] + window.n[other])
        spread = window.m[one] * (joint - window.log_n[one]) + window.m[other] * (joint - window.log_n[other])
        losses[at] = (
            spread - window.gains[one, other] - window.gains[other, one] - _pair_corner(window, one, other)
        )


@step
def _class_losses(window: Window, slot: int, scratch: Scratch) -> None:
    """Fill `scratch.row` with the loss of merging this class with each other one."""
    row, joint, gains = scratch.row, scratch.work[0].view(np.float64), window.gains
    loops, cornered, size = window.loops, scratch.work[1], np.uint64(0)
    follows, precedes, own = window.places[AFTER, slot], window.places[BEFORE, slot], loops[slot]
    for other in range(row.size):  # Reading a column misses the cache, so free slots read the diagonal.
        row[other] = gains[slot, other] + gains[np.uint64(other if window.n[other] > 0 else slot), slot]
    for other in range(row.size):
        # A corner is zero unless both classes follow themselves, or each follows the other.
        cornered[size] = other
        size += np.uint64(((own > 0) & (loops[other] > 0)) | ((follows[other] > 0) & (precedes[other] > 0)))
    for other in cornered[:size]:
        row[other] += _pair_corner(window, slot, other)
    set_joint(window, window.n[slot], joint)
    _finish_row(window, window.n[slot], window.m[slot], joint, row)
    row[slot] = np.inf


@step
def best_pair(window: Window, scratch: Scratch, limit: float) -> tuple[int, int, float]:
    """The two classes whose merge loses least, and the loss; or (0, 0, limit) if none is below `limit`.

    Only rows whose bounds undercut the best loss so far are rescanned.
    """
    bounds, row, one, other = window.bounds, scratch.row, 0, 0
    while True:
        slot = _least(bounds)
        if max(bounds[slot], 0.0) >= limit - _TIE:
            return one, other, limit
        _class_losses(window, slot, scratch)
        nearest = _least(row)
        for at in range(row.size):
            bounds[at] = row[at] if row[at] < bounds[at] else bounds[at]
        bounds[slot] = row[nearest]
        if row[nearest] < limit - _TIE:
            one, other, limit = slot, nearest, row[nearest]
