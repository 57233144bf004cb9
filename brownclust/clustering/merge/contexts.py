"""When two classes merge, they become one context for all the others, and G rises between those.

This is the O(C²) step of the paper's update of s(i∪j). Say that x has the counts a and b with the two classes
on one side. Then G(x, y) rises by g(a + a', b + b') − g(a, b) − g(a', b'), where a' and b' are those of y.
That is zero unless x or y is a neighbour of the class that goes. Each row of G is one thread's.
"""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.information import g
from brownclust.clustering.merge.window import GROUP, SLOT_BITS, SLOT_MASK, Window, add_gains, cell, neighbour
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean, step

_KEY_BITS = 22
_KEY_LIMIT = (1 << _KEY_BITS) - 1
_KEPT_ONLY = 1 << 62


class Contexts(NamedTuple):
    """The neighbours of two merging classes, by side.

    A kind is a run of neighbours that have the same two counts with those classes, and so rise alike.
    """

    keys: np.ndarray  # (2, K) int64: see `list_neighbours`
    others: np.ndarray  # (2, K+GROUP) uint32: the neighbours' slots, in the order of their keys
    kinds: np.ndarray  # (2, K+GROUP) uint32: each one's kind
    near: np.ndarray  # (2, K) int64: each kind's count with the class kept
    far: np.ndarray  # (2, K) int64: and with the class that goes
    pooled: np.ndarray  # (2, K): g of those two
    sizes: np.ndarray  # (2,) int64: how many neighbours there are
    rows: np.ndarray  # (2,) int64: how many of them, the first, are neighbours of the class that goes


def new_contexts(slots: int) -> Contexts:
    keys, near, far = np.zeros((3, 2, slots), np.int64)
    others, kinds = np.zeros((2, 2, slots + GROUP), np.uint32)
    sizes, rows = np.zeros((2, 2), np.int64)
    return Contexts(keys, others, kinds, near, far, np.zeros((2, slots)), sizes, rows)


@step
def list_neighbours(window: Window, contexts: Contexts, side: int, kept: int, gone: int) -> None:
    """List the classes on this side of either, as keys that the caller must sort.

    Neighbours of `gone` then come first, and large counts before small. A pair's rise is charged to the
    bound of the earlier class, and a large class has more to spare. What passes between `kept` and `gone`
    themselves is left to `merge_slots`.
    """
    size = 0
    for slot in (gone, kept):
        contexts.rows[side] = size
        for entry in range(1, window.lengths[side, slot] + 1):
            other = neighbour(window, side, slot, entry)
            near, far = cell(window, side, kept, other), cell(window, side, gone, other)
            if other >= FIRST_WORD and other != kept and other != gone and (slot == gone or far == 0):
                order = max(_KEY_LIMIT - near - far, 0) << _KEY_BITS | min(far, _KEY_LIMIT)
                contexts.keys[side, size] = (0 if far else _KEPT_ONLY) | order << SLOT_BITS | other
                size += 1
    contexts.sizes[side] = size


@lean
def find_kinds(window: Window, contexts: Contexts, kept: int, gone: int) -> int:
    """Fill in the rest from the sorted keys. Returns the work of pooling, in pairs of classes."""
    work = 0
    for side in range(2):
        size, kind = contexts.sizes[side], -1
        for at in range(size):
            other = contexts.keys[side, at] & SLOT_MASK
            near, far = cell(window, side, kept, other), cell(window, side, gone, other)
            if kind < 0 or near != contexts.near[side, kind] or far != contexts.far[side, kind]:
                kind += 1
                contexts.near[side, kind], contexts.far[side, kind] = near, far
                contexts.pooled[side, kind] = g(window.table, near, far)
            contexts.others[side, at], contexts.kinds[side, at] = other, kind
        contexts.others[side, size : size + GROUP] = 0  # `_add_rises` runs over into the boundary's unused G.
        work += contexts.rows[side] * size
    return work


@inline
def _fill_rises(window: Window, contexts: Contexts, side: int, kind: int, rises: np.ndarray) -> float:
    """The rise of G between this kind and itself or each later one. Returns the greatest."""
    near, far, pooled = contexts.near[side], contexts.far[side], contexts.pooled[side]
    its_near, its_far, its_pooled, most = near[kind], far[kind], pooled[kind], 0.0
    for later in range(np.uint64(kind), np.uint64(contexts.kinds[side, contexts.sizes[side] - 1] + 1)):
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
        others, kinds, size = contexts.others[side], contexts.kinds[side], contexts.sizes[side]
        ready_kind, most = np.int64(-1), 0.0
        for at in range(contexts.rows[side]):
            other, kind = np.int64(others[at]), np.int64(kinds[at])
            if other % parts != part:
                continue
            if kind != ready_kind:
                ready_kind, most = kind, _fill_rises(window, contexts, side, kind, rises)
            _add_rises(window.gains[other], others[at + 1 :], kinds[at + 1 :], size - at - 1, rises)
            window.bounds[other] -= 2 * most  # As in `lower_bound`. The merge resets the floor.
            near, far = contexts.near[side, kind], contexts.far[side, kind]
            add_gains(window, 1 - side, other, near, near + far, merged_row)
