"""An n-gram model as a trie in two flat arrays, and look-ups in it.

With h a context and h' that context less its oldest id, P(w | h) = share(h w) + backoff(h) · P(w | h').
An n-gram never seen has share 0, and a context never seen has backoff 1.
"""

from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import inline, kernel, lean

GRAM = np.dtype([("word", "<u4"), ("share", "<f4")])
CONTEXT = np.dtype([("first", "<u4"), ("backoff", "<f4")])
ABSENT = np.uint32(0xFFFFFFFF)
_BATCH = 512
_ONE = np.uint64(1)


class Table(NamedTuple):
    """Nodes are n-grams, numbered by length and then in sorted order. Unigram w is node w."""

    grams: np.ndarray
    """GRAM for each node: its last id, and its share. A unigram's share is its whole probability."""
    contexts: np.ndarray
    """CONTEXT for each node below the top order, and one more. The nodes that extend node i by one id run
    from `first[i]` to `first[i + 1]`."""
    starts: np.ndarray
    """(order + 1,) int64: the first node of each length, and then the number of nodes."""

    @property
    def order(self) -> int:
        return self.starts.size - 1

    @property
    def symbols(self) -> int:
        return int(self.starts[1])

    def extensions(self, node: int) -> np.ndarray:
        """The GRAMs that follow a context."""
        return self.grams[self.contexts["first"][node] : self.contexts["first"][node + 1]]


class Matches(NamedTuple):
    """What a table holds for each place in a text. Each is (order, T); row n is about n ids of context."""

    nodes: np.ndarray  # uint32: the n-gram that ends here, or ABSENT
    shares: np.ndarray  # float32: its share
    backoffs: np.ndarray  # float32: its context's backoff; 0 in row 0
    fanouts: np.ndarray  # uint32: how many distinct ids have followed its context; 0 in row 0


@inline
def _read_contexts(table: Table, found: Matches, row: int, places: range, firsts: np.ndarray) -> None:
    limit = np.uint64(table.grams.size)
    for place in places:
        context = np.uint64(found.nodes[row - 1, place - _ONE])
        known = np.uint64(context + _ONE < np.uint64(table.contexts.size))
        context *= known
        first = np.uint64(table.contexts[context].first)
        last = min(np.uint64(table.contexts[context + known].first), limit)
        found.backoffs[row, place] = table.contexts[context].backoff * np.float32(known) + np.float32(
            _ONE - known
        )
        found.fanouts[row, place] = max(first, last) - first
        firsts[place] = first


@inline
def _bisect(grams: np.ndarray, searches: np.ndarray, size: np.uint64, firsts: np.ndarray) -> None:
    """Narrow each (place, id, first node, nodes) to one node, left in `firsts[place]`.

    The searches advance in step, so that their cache misses overlap.
    """
    while size:
        for at in range(size):
            first, half = np.uint64(searches[at, 2]), np.uint64(searches[at, 3] >> 1)
            searches[at, 2] = first + half * np.uint64(grams[first + half].word <= searches[at, 1])
        count, size = size, np.uint64(0)
        for at in range(count):
            place, word, first, nodes = searches[at, 0], searches[at, 1], searches[at, 2], searches[at, 3]
            firsts[place] = first
            size = _enlist(searches, size, (place, word, first, np.uint32(nodes - (nodes >> 1))))


@inline
def _enlist(searches: np.ndarray, size: np.uint64, search: tuple[np.uint32, ...]) -> np.uint64:
    """Append a search, unless it is down to one node."""
    searches[size, 0], searches[size, 1], searches[size, 2], searches[size, 3] = search
    return size + np.uint64(search[3] > 1)


@lean
def _match(table: Table, ids: np.ndarray, found: Matches, firsts: np.ndarray, searches: np.ndarray) -> None:
    for start in range(1, ids.size, _BATCH):
        places = range(np.uint64(start), np.uint64(min(start + _BATCH, ids.size)))
        for row in range(1, len(found.nodes)):
            _read_contexts(table, found, row, places, firsts)
            size = np.uint64(0)
            for place in places:  # An n-gram can exist only if it does without its oldest id.
                nodes = np.uint32(found.fanouts[row, place] * (found.nodes[row - 1, place] != ABSENT))
                firsts[place] *= np.uint32(nodes > 0)
                size = _enlist(searches, size, (np.uint32(place), ids[place], firsts[place], nodes))
            _bisect(table.grams, searches, size, firsts)
            for place in places:
                node = firsts[place]
                hit = (table.grams[node].word == ids[place]) & (node > 0)
                found.nodes[row, place] = node | ABSENT * np.uint32(not hit)
                found.shares[row, place] = table.grams[node].share * np.float32(hit)


@kernel
def look_up(table: Table, ids: np.ndarray) -> Matches:
    """`ids` is uint32, and below the table's symbols. The first of them has no context."""
    shape = (table.starts.size - 1, ids.size)
    found = Matches(
        np.full(shape, ABSENT),
        np.zeros(shape, np.float32),
        np.ones(shape, np.float32),
        np.zeros(shape, np.uint32),
    )
    for place in range(ids.size):
        found.nodes[0, place], found.shares[0, place] = ids[place], table.grams[ids[place]].share
        found.backoffs[0, place] = 0
    _match(table, ids, found, np.empty_like(ids), np.empty((_BATCH, 4), np.uint32))
    return found


@kernel
def interpolate(table: Table, ids: np.ndarray) -> np.ndarray:
    """(T,) float64: each id's probability after those before it."""
    found, probabilities = look_up(table, ids), np.zeros(ids.size)
    for row in range(len(found.shares)):
        for place in range(probabilities.size):
            probabilities[place] = (
                found.shares[row, place] + found.backoffs[row, place] * probabilities[place]
            )
    return probabilities
