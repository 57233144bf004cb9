"""When two classes merge, they become one context for all the others, and G rises between those.

This is the O(C²) step of the paper's update of s(i∪j). Say that x has the counts a and b with the two classes
on one side. Then G(x, y) rises by g(a + a', b + b') − g(a, b) − g(a', b'), where a' and b' are those of y.
That is zero unless x or y is a neighbour of the class that goes. Each row of G is one thread's.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.information import g
from brownclust.clustering.merge.window import GROUP, Window, add_gains, cell, neighbour
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean, step

_SMALL = 32
"""Most pairs of counts are below this, and so recur. Classes with the same pair rise alike."""


class Contexts(NamedTuple):
    """The neighbours of two merging classes, by side. A kind is a distinct pair of counts with those two."""

    others: np.ndarray  # (2, K+GROUP) uint32: the neighbours' slots, in the order of their kinds
    kinds: np.ndarray  # (2, K+GROUP) uint32: each one's kind
    starts: np.ndarray  # (2, K+2) int64: where each kind starts in `others`
    counts: np.ndarray  # (2, 2, K) int64: each kind's counts with the class kept and with the class that goes
    pooled: np.ndarray  # (2, K): g of those two
    sizes: (
        np.ndarray
    )  # (2, 2) int64: how many kinds are neighbours of the class that goes, and how many in all
    small_kinds: np.ndarray  # (_SMALL, _SMALL) int32: scratch space, for the kind of each small pair
    listed: np.ndarray  # (2, K) int64: scratch space, for the neighbours and their kinds as first met


def new_contexts(slots: int) -> Contexts:
    return Contexts(
        np.zeros((2, slots + GROUP), np.uint32),
        np.zeros((2, slots + GROUP), np.uint32),
        np.zeros((2, slots + 2), np.int64),
        np.zeros((2, 2, slots), np.int64),
        np.zeros((2, slots)),
        np.zeros((2, 2), np.int64),
        np.zeros((_SMALL, _SMALL), np.int32),
        np.zeros((2, slots), np.int64),
    )


@inline
def _kind_of(window: Window, contexts: Contexts, side: int, near: int, far: int) -> int:
    small = near < _SMALL and far < _SMALL
    if small and contexts.small_kinds[near, far] >= 0:
        return np.int64(contexts.small_kinds[near, far])
    kind = contexts.sizes[side, 1]
    contexts.sizes[side, 1] += 1
    contexts.counts[side, 0, kind], contexts.counts[side, 1, kind] = near, far
    contexts.pooled[side, kind] = g(window.table, near, far)
    contexts.starts[side, kind + 2] = 0
    if small:
        contexts.small_kinds[near, far] = kind
    return kind


@step
def list_contexts(window: Window, contexts: Contexts, side: int, kept: int, gone: int) -> int:
    """List the classes on this side of either, those of `gone` first. Returns the work of pooling them.

    What passes between `kept` and `gone` themselves is left to `merge_slots`.
    """
    starts, size = contexts.starts[side], 0
    contexts.small_kinds[:] = -1
    contexts.sizes[side, 1] = starts[0] = starts[1] = 0
    for slot in (gone, kept):
        contexts.sizes[side, 0] = contexts.sizes[side, 1]
        for entry in range(1, window.lengths[side, slot] + 1):
            other = neighbour(window, side, slot, entry)
            far = cell(window, side, gone, other)
            if other >= FIRST_WORD and other != kept and other != gone and (slot == gone or far == 0):
                kind = _kind_of(window, contexts, side, cell(window, side, kept, other), far)
                contexts.listed[0, size], contexts.listed[1, size] = other, kind
                starts[kind + 2] += 1
                size += 1

    for kind in range(contexts.sizes[side, 1]):  # A counting sort by kind
        starts[kind + 2] += starts[kind + 1]
    for at in range(size):
        other, kind = contexts.listed[0, at], contexts.listed[1, at]
        contexts.others[side, starts[kind + 1]], contexts.kinds[side, starts[kind + 1]] = other, kind
        starts[kind + 1] += 1
    contexts.others[side, size : size + GROUP] = contexts.kinds[side, size : size + GROUP] = 0
    return starts[contexts.sizes[side, 0]] * size


@inline
def _fill_rises(window: Window, contexts: Contexts, side: int, kind: int, rises: np.ndarray) -> float:
    """The rise of G between this kind and itself or each later one. Returns the greatest."""
    near, far, pooled = contexts.counts[side, 0], contexts.counts[side, 1], contexts.pooled[side]
    its_near, its_far, its_pooled, most = near[kind], far[kind], pooled[kind], 0.0
    for later in range(np.uint64(kind), np.uint64(contexts.sizes[side, 1])):
        rise = g(window.table, its_near + near[later], its_far + far[later]) - its_pooled - pooled[later]
        rises[later] = rise
        most = rise if rise > most else most
    return most


@inline
def _add_rises(
    gains: np.ndarray, others: np.ndarray, kinds: np.ndarray, size: int, rises: np.ndarray
) -> None:
    for at in range(0, size, GROUP):
        a, b, c, d = others[at], others[at + 1], others[at + 2], others[at + 3]
        gains[a], gains[b], gains[c], gains[d] = (
            gains[a] + rises[kinds[at]],
            gains[b] + rises[kinds[at + 1]],
            gains[c] + rises[kinds[at + 2]],
            gains[d] + rises[kinds[at + 3]],
        )


@lean
def pool_contexts(window: Window, contexts: Contexts, part: int, parts: int, work: np.ndarray) -> None:
    """Update G for one in `parts` of the neighbours of the class that goes.

    Their own rows change in place. What they add as contexts to the merged class's row is left in `work[0]`.
    """
    merged_row, rises = work[0], work[1]
    merged_row[:] = 0.0
    for side in range(2):
        others, kinds, starts = contexts.others[side], contexts.kinds[side], contexts.starts[side]
        size = starts[contexts.sizes[side, 1]]
        ready_kind, most = -1, 0.0
        for at in range(starts[contexts.sizes[side, 0]]):
            other, kind = np.int64(others[at]), np.int64(kinds[at])
            if other % parts != part:
                continue
            if kind != ready_kind:
                ready_kind, most = kind, _fill_rises(window, contexts, side, kind, rises)
            _add_rises(window.gains[other], others[at + 1 :], kinds[at + 1 :], size - at - 1, rises)
            window.bounds[other] -= 2 * most  # As in `lower_bound`. The merge resets the floor.
            near, far = contexts.counts[side, 0, kind], contexts.counts[side, 1, kind]
            add_gains(window, 1 - side, other, near, near + far, merged_row)
