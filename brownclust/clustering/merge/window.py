"""The classes in Brown's window: their bigram counts N, and the gain G of merging each pair.

This file is the paper's update of q and s after a merge (Brown et al. 1992, section 3). There, each q and
s is stored. Here q(i,j) follows from N[i,j], n[i] and n[j], so `_store` and `absorb` update q by changing
those. Of s(i) only m[i] is needed, and `_add_cell` updates it. The costly part of each s(i∪j) is G(i,j):
`add_gains` updates it when a count changes, and contexts.py when two of the classes summed over merge.

N is kept as lists of the cells that are not zero, by row and by column. Changing a cell changes G only along
two such lists. docs/method.md defines f, g, M and G.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import AFTER, Cells
from brownclust.clustering.information import f, g, log
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, step

SLOT_BITS = 16
MAX_CLASSES = (1 << SLOT_BITS) - 8
MAX_TOKENS = (1 << 63 - SLOT_BITS) - 1
BYTES_PER_PAIR = 28
_MOST_STEPS = 1 << 20
GROUP = 4
"""The hot loops read this many entries before they write any. Many processors hold back each load until the
addresses of all earlier stores are known, and taking entries singly is then 2.5 times slower."""
SLOT_MASK = (1 << SLOT_BITS) - 1


class Window(NamedTuple):
    """K slots: the boundary, the pool, and one for each class. A slot is free if its `n` is zero."""

    lists: np.ndarray  # (2, K, K+GROUP) int64: count << SLOT_BITS | neighbour, from entry 1; the rest are 0
    lengths: np.ndarray  # (2, K) int64: each list's last entry
    peaks: np.ndarray  # (2, K) int64: no count in the list is greater
    entries: np.ndarray  # (2, K, K) uint16: which entry of each list each neighbour is, or 0
    loops: np.ndarray  # (K,) int64: N[a, a]
    gains: np.ndarray  # (K, K): G(a, b), before its corner is corrected, is gains[a, b] + gains[b, a]
    n: np.ndarray  # (K,) unigram counts
    log_n: np.ndarray  # (K,)
    m: np.ndarray  # (K,) the sum of each slot's row and column of N
    bounds: np.ndarray  # (K,) loss(a, b) ≥ (bounds[a] + bounds[b]) / 2; infinite where nothing can merge
    floor: np.ndarray  # (1,) no bound is lower
    table: np.ndarray  # f(x)
    steps: np.ndarray  # f(x + 1) − f(x), for the smaller x


def new_window(slots: int, table: np.ndarray) -> Window:
    return Window(
        np.zeros((2, slots, slots + GROUP), np.int64),
        np.zeros((2, slots), np.int64),
        np.zeros((2, slots), np.int64),
        np.zeros((2, slots, slots), np.uint16),
        np.zeros(slots, np.int64),
        np.zeros((slots, slots)),
        np.zeros(slots),
        np.zeros(slots),
        np.zeros(slots),
        np.full(slots, np.inf),
        np.zeros(1),
        table,
        np.diff(table[:_MOST_STEPS]),
    )


@inline
def cell(window: Window, side: int, slot: int, other: int) -> int:
    """How often `other` is on this side of `slot`."""
    return window.lists[side, slot, window.entries[side, slot, other]] >> SLOT_BITS


@inline
def neighbour(window: Window, side: int, slot: int, at: int) -> int:
    """The class at this entry of a list, counting from 1."""
    return window.lists[side, slot, at] & SLOT_MASK


@inline
def lower_bound(window: Window, slot: int, fall: float) -> None:
    """Allow for each of this class's losses having fallen by up to `fall`."""
    window.bounds[slot] -= 2 * fall
    window.floor[0] = min(window.floor[0], window.bounds[slot])


@inline
def forget_bound(window: Window, slot: int) -> None:
    window.bounds[slot] = window.floor[0] = -np.inf


@inline
def _unpack(entry: int) -> tuple[np.uint64, np.uint64]:
    """A list entry's neighbour and count."""
    return np.uint64(entry & SLOT_MASK), np.uint64(entry >> SLOT_BITS)


@inline
def _unpack_group(entries: np.ndarray, at: np.uint64) -> tuple[np.uint64, ...]:
    """Four entries' neighbours, and then their counts."""
    (a, w), (b, x) = _unpack(entries[at]), _unpack(entries[at + np.uint64(1)])
    (c, y), (d, z) = _unpack(entries[at + np.uint64(2)]), _unpack(entries[at + np.uint64(3)])
    return a, b, c, d, w, x, y, z


@inline
def _store(window: Window, side: int, slot: int, other: int, count: int) -> None:
    """Set a cell of N in one of its two lists."""
    at = np.int64(window.entries[side, slot, other])
    if at == 0:
        at = window.lengths[side, slot] = window.lengths[side, slot] + 1
        window.entries[side, slot, other] = at
    window.lists[side, slot, at] = count << SLOT_BITS | other
    window.peaks[side, slot] = max(window.peaks[side, slot], count)


@inline
def _remove(window: Window, side: int, slot: int, other: int) -> None:
    """Take a cell out of one list. The last entry fills the gap."""
    at = window.entries[side, slot, other]
    last = window.lists[side, slot, window.lengths[side, slot]]
    window.lists[side, slot, at] = last
    window.entries[side, slot, last & SLOT_MASK] = at
    window.entries[side, slot, other] = window.lists[side, slot, window.lengths[side, slot]] = 0
    window.lengths[side, slot] -= 1


@step
def add_gains(window: Window, side: int, slot: int, old: int, new: int, gains: np.ndarray) -> float:
    """The pass that all the time goes to: add g(new, count) − g(old, count) for each entry of a list.

    Returns the most that it can have added: the amount grows with the count.
    """
    table = window.table
    entries, length = window.lists[side, slot, 1:], window.lengths[side, slot]
    base, peak = f(table, new) - f(table, old), window.peaks[side, slot]
    if new == old + 1 and peak + old < window.steps.size:  # The commonest change needs one look-up, not two.
        steps = window.steps[old:]
        for at in range(np.uint64(0), np.uint64(length), np.uint64(GROUP)):
            a, b, c, d, w, x, y, z = _unpack_group(entries, at)
            gains[a], gains[b], gains[c], gains[d] = (
                gains[a] + (steps[w] - base),
                gains[b] + (steps[x] - base),
                gains[c] + (steps[y] - base),
                gains[d] + (steps[z] - base),
            )
    elif peak + max(old, new) < table.size:
        with_new, with_old = table[new:], table[old:]
        for at in range(np.uint64(0), np.uint64(length), np.uint64(GROUP)):
            a, b, c, d, w, x, y, z = _unpack_group(entries, at)
            gains[a], gains[b], gains[c], gains[d] = (
                gains[a] + (with_new[w] - with_old[w] - base),
                gains[b] + (with_new[x] - with_old[x] - base),
                gains[c] + (with_new[y] - with_old[y] - base),
                gains[d] + (with_new[z] - with_old[z] - base),
            )
    else:
        for entry in entries[:length]:
            count = entry >> SLOT_BITS
            gains[np.uint64(entry & SLOT_MASK)] += f(table, count + new) - f(table, count + old) - base
    return f(table, peak + new) - f(table, peak + old) - base


@step
def _add_cell(window: Window, side: int, slot: int, other: int, count: int, merged: bool) -> None:
    """Count `other` this many more times on this side of `slot`.

    That changes G between `slot` and the rest, and between `other` and the rest. If the counts come from a
    merge, contexts.py has made both changes, unless `other` is `slot` or no class.
    """
    old = cell(window, side, slot, other)
    new = old + count
    another_class = other != slot and other >= FIRST_WORD
    if not (merged and another_class):
        add_gains(window, 1 - side, other, old, new, window.gains[slot])
    _store(window, 1 - side, other, slot, new)
    if other == slot or (another_class and not merged):
        rise = add_gains(window, side, slot, old, new, window.gains[other])
        lower_bound(window, other, rise if other != slot else 0.0)
    else:
        loop = window.loops[slot]
        window.gains[slot, other] += g(window.table, new, loop) - g(window.table, old, loop)
    _store(window, side, slot, other, new)
    window.m[slot] += count
    window.m[other] += count
    window.loops[slot] += count if other == slot else 0


@step
def absorb(window: Window, slot: int, cells: Cells, own: int, n: float, merged: bool) -> None:
    """Add to a slot something that is outside the window: its cells, its pairs with itself, and its count.

    The caller lowers this slot's bound.
    """
    for side in range(2):
        for other in cells.slots[side, : cells.sizes[side]]:
            _add_cell(window, side, slot, np.int64(other), cells.counts[side, other], merged)
    if own:
        _add_cell(window, AFTER, slot, slot, own, merged)
    window.n[slot] += n
    window.log_n[slot] = log(window.table, window.n[slot])


@inline
def _take_out(window: Window, side: int, gone: int, kept: int, cells: Cells) -> None:
    """Move one side of `gone`'s counts out of the window and into `cells`, as if it were a word to absorb."""
    for slot in cells.slots[side, : cells.sizes[side]]:
        cells.counts[side, slot] = 0
    cells.sizes[side] = 0
    for entry in window.lists[side, gone, 1 : window.lengths[side, gone] + 1]:
        slot, count = entry & SLOT_MASK, entry >> SLOT_BITS
        if slot == kept:  # G(kept, ·) loses `gone` as a context.
            add_gains(window, side, gone, count, np.int64(0), window.gains[kept])
        window.entries[side, gone, slot] = 0
        if slot != gone:
            _remove(window, 1 - side, slot, gone)
            window.m[slot] -= count
            cells.counts[side, slot] = count
            cells.slots[side, cells.sizes[side]] = slot
            cells.sizes[side] += 1
    window.lists[side, gone, : window.lengths[side, gone] + 1] = 0
    window.lengths[side, gone] = window.peaks[side, gone] = 0


@inline
def _free(window: Window, slot: int) -> None:
    for other in range(window.n.size):
        window.gains[slot, other] = window.gains[other, slot] = 0.0
    window.loops[slot] = 0
    window.n[slot] = window.m[slot] = window.log_n[slot] = 0.0
    window.bounds[slot] = np.inf


@step
def merge_slots(window: Window, kept: int, gone: int, cells: Cells) -> None:
    """Move one class's counts onto another's. contexts.py must first have pooled the two as contexts."""
    for side in range(2):
        _take_out(window, side, gone, kept, cells)
    absorb(window, kept, cells, window.loops[gone], window.n[gone], np.bool_(True))
    _free(window, gone)
    forget_bound(window, kept)
