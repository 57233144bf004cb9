"""An n-gram model as a packed trie, and the look-ups in it. `levels` defines the terms.

A *place* is a position in a text. Scoring is bound by the time that memory takes to answer, so a batch of
places is taken through each step together, and what the next step will read is prefetched.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from brownclust.lm.store.bits import choose, load, prefetch
from brownclust.lm.store.layout import (
    BACKS_OFF_AT,
    ORDER_AT,
    ROW_BYTES,
    ROWS_AT,
    Row,
    address_of,
    context_at,
    entry_of,
    halved,
    prefetch_word,
    row_of,
    weight_at,
    word_of,
)
from brownclust.runtime.jit import inline, kernel, step

ABSENT = np.uint32(0xFFFFFFFF)
_BATCH = 256
_STRETCH = 2048
"""So many places' matches stay in the processor's cache."""
LOG_10 = np.log(10)


@dataclass(frozen=True, eq=False)
class Table:
    data: np.ndarray
    """uint8, as `layout` describes."""
    unigrams: np.ndarray
    """float32: each symbol's whole probability."""

    def __post_init__(self) -> None:
        for name, dtype in (("data", np.uint8), ("unigrams", np.float32)):
            array = np.asarray(getattr(self, name), dtype).view()
            array.setflags(write=False)  # As a mapped array is, so that one compiled kernel serves both.
            object.__setattr__(self, name, array)

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, np.ndarray]]:
        return Table, (self.data, self.unigrams)

    def _header(self, at: int) -> int:
        return int.from_bytes(self.data[at : at + 8].tobytes(), "little")

    @cached_property
    def order(self) -> int:
        return self._header(ORDER_AT)

    @cached_property
    def backs_off(self) -> bool:
        """Whether the values are an ARPA file's. They are then log10, and an n-gram's share is its whole
        probability: the backoff applies only to the symbols that do not extend the context."""
        return bool(self._header(BACKS_OFF_AT))

    @property
    def symbols(self) -> int:
        return self.unigrams.size

    @property
    def sizes(self) -> list[int]:
        """The number of n-grams of each length."""
        return [self._header(ROWS_AT + row * ROW_BYTES) for row in range(self.order)]

    @property
    def ngrams(self) -> int:
        return sum(self.sizes)

    @property
    def nbytes(self) -> int:
        return self.data.nbytes + self.unigrams.nbytes


class Matches(NamedTuple):
    """What a table holds for each place in a text. Each is (order, T); row n is about n symbols of
    context."""

    nodes: np.ndarray  # uint32: the n-gram that ends here, or ABSENT
    shares: np.ndarray  # float32: its share
    backoffs: np.ndarray  # float32: its context's backoff; 0 in row 0
    fanouts: np.ndarray  # uint32: how many distinct symbols have followed its context; 0 in row 0


class _Hits(NamedTuple):
    """The n-grams found in one row, in order of place."""

    places: np.ndarray
    nodes: np.ndarray
    scales: np.ndarray  # Of their contexts


class _Searches(NamedTuple):
    """A batch of searches, each for a place's symbol among the extensions of its context."""

    places: np.ndarray
    firsts: np.ndarray  # The context's first extension
    scales: np.ndarray
    nodes: np.ndarray  # The result: the last extension whose symbol is not greater
    running: np.ndarray  # (batch, 4): the search, its symbol, and the first and number of the nodes left


class Room(NamedTuple):
    """What a look-up works in."""

    hits: _Hits
    searches: _Searches
    ranks: np.ndarray  # For each place: how many extensions of its context precede its latest hit


@inline
def make_room(order: int, size: int) -> tuple[Matches, Room]:
    """For up to `size` places."""
    shape, batch = (order, size + 1), min(size, _BATCH) + 1  # Branch-free code writes one past the end.
    wholes, reals = np.empty((2, *shape), np.uint32), np.empty((2, *shape), np.float32)
    lists, scales = np.empty((6, size + 1), np.uint32), np.empty((2, size + 1), np.float32)
    hits = _Hits(lists[0], lists[1], scales[0])
    searches = _Searches(lists[2], lists[3], scales[1], lists[4], np.empty((batch, 4), np.uint32))
    return Matches(wholes[0], reals[0], reals[1], wholes[1]), Room(hits, searches, lists[5])


@inline
def _prefetch_records(data: np.ndarray, row: Row, nodes: np.ndarray) -> None:
    for node in nodes:
        prefetch(data, entry_of(row, np.int64(node)))
    for node in nodes:
        address = address_of(data, row, np.int64(node))
        prefetch(data, address.weight >> 3)
        prefetch(data, address.context >> 3)


@inline
def _open_searches(
    data: np.ndarray, row: int, ids: np.ndarray, found: Matches, room: Room, batch: range
) -> int:
    """Read a batch of hits: their shares, and what they are as contexts of the next places. Returns the
    number of searches that those places need.

    The extensions of a context are among those of its suffix. So a symbol that did not extend the suffix is
    not looked for, and the rank of one that did bounds where it can be.
    """
    hits, searches, ranks = room
    here, longer = row_of(data, row), row_of(data, row + 1)
    symbols, size = row_of(data, 0).size, np.uint64(0)
    for hit in batch:
        node, place = np.int64(hits.nodes[hit]), hits.places[hit]
        address = address_of(data, here, node)
        if row:
            found.shares[row, place] = weight_at(data, here, address) * hits.scales[hit]
        context, after = context_at(data, here, node, address), np.uint32(place + 1)
        found.backoffs[row + 1, after], found.fanouts[row + 1, after] = context.backoff, context.fanout
        rank, choices = np.int64(ranks[after]), np.int64(found.fanouts[row, after]) if row else symbols
        low, high = max(0, context.fanout - (choices - rank)), min(context.fanout, rank + 1)
        searches.places[size], searches.firsts[size], searches.scales[size] = (
            after,
            context.first,
            context.scale,
        )
        wanted = (found.nodes[row, after] != ABSENT) & (low < high)
        symbol = ids[min(np.uint64(after), np.uint64(ids.size - 1))]
        _put_search(
            searches.running, size, (np.int64(size), np.int64(symbol), context.first + low, high - low)
        )
        prefetch_word(data, longer, choose(wanted, context.first + low + ((high - low) >> 1), 0))
        size += np.uint64(wanted)
    return np.int64(size)


@inline
def _put_search(running: np.ndarray, at: np.uint64, search: tuple[int, int, int, int]) -> None:
    running[at, 0], running[at, 1], running[at, 2], running[at, 3] = search


@inline
def _bisect(data: np.ndarray, row: Row, searches: _Searches, size: int) -> None:
    """Narrow each search to one node. They advance in step, and drop out as they end."""
    running = searches.running
    while size:
        left = np.uint64(0)
        for at in range(size):
            search, symbol = running[at, 0], np.int64(running[at, 1])
            first, count = halved(data, row, symbol, np.int64(running[at, 2]), np.int64(running[at, 3]))
            prefetch_word(data, row, first + (count >> 1))
            searches.nodes[search] = first
            _put_search(running, left, (np.int64(search), symbol, first, count))
            left += np.uint64(count > 1)
        size = np.int64(left)


@inline
def _keep_hits(
    data: np.ndarray, row: int, ids: np.ndarray, found: Matches, room: Room, size: int, kept: int
) -> int:
    """Add the searches that found their symbols to the `kept` hits of a row. Returns the new number."""
    hits, searches, ranks = room
    here, at = row_of(data, row), np.uint64(kept)
    for search in range(size):
        place, node = searches.places[search], searches.nodes[search]
        hit = word_of(data, here, np.int64(node)) == ids[place]
        found.nodes[row, place] = choose(hit, np.int64(node), np.int64(ABSENT))
        ranks[place] = node - searches.firsts[search]
        hits.places[at], hits.nodes[at], hits.scales[at] = place, node, searches.scales[search]
        at += np.uint64(hit)
    return np.int64(at)


@inline
def _start(unigrams: np.ndarray, ids: np.ndarray, found: Matches, room: Room, backs_off: bool) -> None:
    """Every unigram is a hit, and nothing longer is until it is found."""
    for row in range(len(found.nodes)):
        unseen = np.float32(row > 0 and not backs_off)
        for place in range(ids.size + 1):
            found.nodes[row, place], found.shares[row, place] = ABSENT, 0
            found.backoffs[row, place], found.fanouts[row, place] = unseen, 0
    for place in range(ids.size):
        room.hits.places[place] = place
        room.hits.nodes[place] = room.ranks[place] = found.nodes[0, place] = ids[place]
    for place in range(ids.size):
        found.shares[0, place] = unigrams[ids[place]]


@step
def match(data: np.ndarray, unigrams: np.ndarray, ids: np.ndarray, found: Matches, room: Room) -> None:
    """Fill in the matches of `ids`. Rows past the table's order match nothing."""
    _start(unigrams, ids, found, room, load(data, BACKS_OFF_AT) != 0)
    hits, count, top = room.hits, ids.size, min(load(data, ORDER_AT), len(found.nodes)) - 1
    for row in range(top + 1):
        here, kept = row_of(data, row), 0
        for start in range(0, count, _BATCH):
            batch = range(np.uint64(start), np.uint64(min(start + _BATCH, count)))
            if row:
                _prefetch_records(data, here, hits.nodes[batch.start : batch.stop])
            if row < top:
                size = _open_searches(data, row, ids, found, room, batch)
                _bisect(data, row_of(data, row + 1), room.searches, size)
                kept = _keep_hits(data, row + 1, ids, found, room, size, kept)
            elif row:
                for hit in batch:
                    weight = weight_at(data, here, address_of(data, here, np.int64(hits.nodes[hit])))
                    found.shares[row, hits.places[hit]] = weight * hits.scales[hit]
        count = kept


@kernel
def _look_up(data: np.ndarray, unigrams: np.ndarray, ids: np.ndarray, order: int) -> Matches:
    found, room = make_room(order, ids.size)
    match(data, unigrams, ids, found, room)
    return found


def look_up(table: Table, ids: np.ndarray, order: int | None = None) -> Matches:
    """`ids` is uint32, and below the table's symbols. The first of them has no context."""
    found = _look_up(table.data, table.unigrams, ids, order or table.order)
    return Matches(*(np.ascontiguousarray(array[:, :-1]) for array in found))


@inline
def _combine(found: Matches, skipped: int, backs_off: bool, probabilities: np.ndarray) -> None:
    """From the shortest context to the longest, for the places after the first `skipped`."""
    for row in range(len(found.nodes)):
        nodes, shares, backoffs = (
            found.nodes[row, skipped:],
            found.shares[row, skipped:],
            found.backoffs[row, skipped:],
        )
        if backs_off:
            for at in range(probabilities.size):
                probabilities[at] = shares[at] if nodes[at] != ABSENT else backoffs[at] + probabilities[at]
        else:
            for at in range(probabilities.size):
                probabilities[at] = shares[at] + backoffs[at] * probabilities[at]
    if backs_off:
        for at in range(probabilities.size):
            probabilities[at] = np.exp(LOG_10 * probabilities[at])


@kernel
def _interpolate(data: np.ndarray, unigrams: np.ndarray, ids: np.ndarray, order: int) -> np.ndarray:
    probabilities = np.zeros(ids.size)
    found, room = make_room(order, min(ids.size, _STRETCH + order))
    for start in range(0, ids.size, _STRETCH):
        history = min(start, order - 1)
        match(data, unigrams, ids[start - history : start + _STRETCH], found, room)
        _combine(found, history, load(data, BACKS_OFF_AT) != 0, probabilities[start : start + _STRETCH])
    return probabilities


def interpolate(table: Table, ids: np.ndarray, order: int | None = None) -> np.ndarray:
    """(T,) float64: each id's probability after those before it. A lower `order` looks less far back."""
    return _interpolate(table.data, table.unigrams, ids, order or table.order)
