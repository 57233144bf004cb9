"""Finds all the n-grams of a text that a table holds. `levels` defines the terms.

A *place* is a position in the text, and a *hit* an n-gram that was found to end there. Each hit is the
context of the next place, where it *leads* to a search for an n-gram one longer. So the table is read row by
row.

Scoring waits mostly for memory. Many places therefore take each step together, in a short loop without
branches, which prefetches what the next step will read.
"""

from typing import Any, NamedTuple

import numpy as np

from brownclust.corpus.wide_loads import load_eight, prefetch
from brownclust.lm.store.bits import LOAD_BYTES, Whole, bit_length, choose, load, load_float
from brownclust.lm.store.layout import (
    BACKS_OFF_AT,
    CONTEXT_BYTES,
    ENTRY_BYTES,
    ORDER_AT,
    Address,
    Context,
    Row,
    address_of,
    context_at,
    entry_of,
    record_at,
    row_of,
    word_bit,
)
from brownclust.runtime.jit import inline, step

ABSENT = np.uint32(0xFFFFFFFF)
STRETCH = 2048
"""So many places' matches stay in the processor's cache."""
ROOT = np.dtype([("share", "f4"), ("backoff", "f4"), ("scale", "f4"), ("first", "u4"), ("fanout", "u4")])
"""A unigram's probability, and what it is as a `Context`."""
_HIT = np.dtype([("place", "u4"), ("node", "u4"), ("scale", "f4")])
"""The scale is that of the n-gram's context."""
_READING = np.dtype([("bit", "i8"), ("widths", "i8"), ("first", "i8"), ("weight", "i8"), ("context", "i8")])
"""A hit's `Address`, and then its `Record`."""
_LEAD = np.dtype([("place", "u4"), ("scale", "f4"), ("first", "u4"), ("last", "u4"), ("steps", "u4")])
"""The nodes among which a place's symbol may be, and the steps that finding it takes: 0 if there is none."""
_SEARCH = np.dtype([("bit", "i8"), ("last_bit", "i8"), ("symbol", "u4"), ("lead", "u4"), ("node", "u4")])
"""A binary search under way, between the words at two bits."""
_MOST_STEPS, _CACHED_STEPS = 33, 4
_BATCH = 256
_LAST_FIELD_BYTES, _RECORD_BYTES = 4, 3  # The second is a record's usual size.
_FEW = 48
"""So many words lie in about two lines of the cache, and are prefetched whole."""


class Matches(NamedTuple):
    """What a table holds for each place in a text. Each is (order, T); row n has n symbols of context."""

    nodes: np.ndarray  # uint32: the n-gram that ends here, or ABSENT
    shares: np.ndarray  # float32: its share
    backoffs: np.ndarray  # float32: its context's backoff; 0 in row 0
    fanouts: np.ndarray  # uint32: how many distinct symbols have followed its context; 0 in row 0


class Room(NamedTuple):
    """What a look-up works in."""

    hits: np.ndarray  # Those of the row at hand
    ranks: np.ndarray  # For each place: how many extensions of its context precede its latest hit
    readings: np.ndarray  # These three are for one batch of hits
    leads: np.ndarray
    searches: np.ndarray
    ends: np.ndarray  # For each number of steps: how many searches take at least so many


@inline
def make_room(order: int, size: int) -> tuple[Matches, Room]:
    """For up to `size` places. The matches have one more, which gets the contexts after the last."""
    shape, batch = (2, order, size + 1), min(size, _BATCH)
    wholes, reals = np.empty(shape, np.uint32), np.empty(shape, np.float32)
    room = Room(
        np.empty(size + 1, _HIT),
        np.empty(size + 1, np.uint32),
        np.empty(batch, _READING),
        np.empty(batch, _LEAD),
        np.empty(batch, _SEARCH),
        np.empty(_MOST_STEPS + 1, np.uint32),
    )
    return Matches(wholes[0], reals[0], reals[1], wholes[1]), room


@inline
def _fetch(data: np.ndarray, first: int, further: int) -> None:
    """Prefetch for loads at a byte and at one a little further, which may be in the next line of the
    cache."""
    prefetch(data, first)
    prefetch(data, first + further + LOAD_BYTES - 1)


@inline
def _start(roots: np.ndarray, ids: np.ndarray, found: Matches, backs_off: bool) -> None:
    """Every unigram is a hit, and nothing longer is until it is found."""
    for row in range(len(found.nodes)):
        unseen = np.float32(row > 0 and not backs_off)
        for place in range(ids.size + 1):
            found.nodes[row, place], found.shares[row, place] = ABSENT, 0
            found.backoffs[row, place], found.fanouts[row, place] = unseen, 0
    for symbol in ids:
        prefetch(roots, np.int64(symbol))
    for place in range(ids.size):
        found.nodes[0, place], found.shares[0, place] = ids[place], roots[ids[place]].share


@inline
def _lead(data: np.ndarray, row: Row, lead: Any, place: int, context: Context, rank: int) -> None:
    """Prepare to search among a context's extensions, which are in `row`.

    They are among those of its suffix. So the symbol's `rank` there is the most that it can be here, and if
    it was not there (−1) it is not looked for.
    """
    last = choose(rank < context.fanout, rank, context.fanout - 1)
    lead.place, lead.scale, lead.first, lead.last = place, context.scale, context.first, context.first + last
    lead.steps = bit_length(choose(last < 0, 0, 2 * last + 1))
    if_few, first_stride = last < _FEW, (1 << np.int64(lead.steps)) >> 2
    near, far = choose(if_few, 0, first_stride), choose(if_few, last, first_stride)
    start = choose(last < 0, 0, word_bit(row, context.first + near) >> 3)
    _fetch(data, start, choose(last < 0, 0, (far - near) * row.word_bits >> 3))


@inline
def _follow_unigrams(
    data: np.ndarray, roots: np.ndarray, ids: np.ndarray, start: int, found: Matches, leads: np.ndarray
) -> None:
    """Make the leads of the places from `start` on. Among the unigrams, a symbol's rank is the symbol."""
    bigrams, backoffs, fanouts = row_of(data, 1), found.backoffs[1], found.fanouts[1]
    for at in range(leads.size):
        root, place = roots[ids[np.uint64(start + at)]], np.uint64(start + at + 1)
        backoffs[place], fanouts[place] = root.backoff, root.fanout
        context = Context(root.backoff, root.scale, np.int64(root.first), np.int64(root.fanout))
        _lead(data, bigrams, leads[at], place, context, np.int64(ids[place]) if place < ids.size else -1)


@inline
def _read_hits(
    data: np.ndarray, row: Row, hits: np.ndarray, readings: np.ndarray, shares: np.ndarray
) -> None:
    """Go from the directory through the records to the codebooks, and fill in the hits' shares."""
    for at in range(hits.size):
        _fetch(data, entry_of(row, np.int64(hits[at].node)), ENTRY_BYTES - _LAST_FIELD_BYTES)
    for at in range(hits.size):
        reading = readings[at]
        reading.bit, reading.widths, reading.first = address_of(data, row, np.int64(hits[at].node))
        _fetch(data, reading.bit >> 3, _RECORD_BYTES)
    for at in range(hits.size):
        reading = readings[at]
        address = Address(reading.bit, reading.widths, reading.first)
        reading.weight, reading.context, reading.first = record_at(data, row, address)
        _fetch(data, reading.context, CONTEXT_BYTES - _LAST_FIELD_BYTES)
    for at in range(hits.size):
        shares[hits[at].place] = load_float(data, readings[at].weight) * hits[at].scale


@inline
def _follow_hits(data: np.ndarray, row: int, hits: np.ndarray, found: Matches, room: Room) -> None:
    """Make the leads of hits that have been read."""
    longer, backoffs, fanouts = row_of(data, row + 1), found.backoffs[row + 1], found.fanouts[row + 1]
    for at in range(hits.size):
        reading, place = room.readings[at], np.uint32(hits[at].place + 1)
        context = context_at(data, reading.context, reading.first)
        backoffs[place], fanouts[place] = context.backoff, context.fanout
        rank = choose(found.nodes[row, place] != ABSENT, np.int64(room.ranks[place]), -1)
        _lead(data, longer, room.leads[at], place, context, rank)


@inline
def _open_searches(data: np.ndarray, row: Row, ids: np.ndarray, leads: np.ndarray, room: Room) -> None:
    """Sort the searches by their steps, most first, so that those still running are always the first."""
    ends, searches, total = room.ends, room.searches, 0
    ends[:] = 0
    for at in range(leads.size):
        ends[leads[at].steps] += 1
    for steps in range(_MOST_STEPS, -1, -1):
        ends[steps], total = total, total + ends[steps]
    for at in range(leads.size):
        searches[ends[leads[at].steps]].lead = at
        ends[leads[at].steps] += 1
    limit = np.uint64(8 * (data.size - LOAD_BYTES))  # Checked here, so that no step of a search need be.
    for at in range(ends[1]):
        search = searches[at]
        lead = leads[search.lead]
        search.bit = min(np.uint64(word_bit(row, lead.first)), limit)
        search.last_bit = min(np.uint64(word_bit(row, lead.last)), limit)
        search.symbol = ids[lead.place]


@inline
def _word_at(data: np.ndarray, row: Row, bit: int) -> Whole:
    return (np.int64(load_eight(data, bit >> 3)) >> (bit & 7)) & ((1 << row.word_bits) - 1)


@inline
def _stepped(data: np.ndarray, row: Row, search: Any, bit: int, stride: int) -> int:
    """A stride further on, unless the word there is greater than the symbol sought."""
    probe = min(bit + stride, search.last_bit)
    return choose(_word_at(data, row, probe) <= search.symbol, probe, bit)


@inline
def _narrow(data: np.ndarray, row: Row, room: Room) -> None:
    """Take the searches in step, by strides that halve, until what is left of each is in the cache."""
    for steps in range(np.int64(room.leads[room.searches[0].lead].steps), _CACHED_STEPS, -1):
        stride = row.word_bits << (steps - 2)
        for at in range(room.ends[steps]):
            search = room.searches[at]
            search.bit = bit = _stepped(data, row, search, search.bit, stride)
            prefetch(data, min(bit + (stride >> 1), search.last_bit) >> 3)


@inline
def _conclude(data: np.ndarray, row: Row, room: Room) -> None:
    """Take each search to its node, or to ABSENT. Its last step is to see whether the word is the one."""
    words_a_bit = 1 / row.word_bits  # Multiplying is quicker than dividing.
    for steps in range(_CACHED_STEPS, 0, -1):
        for at in range(room.ends[steps + 1] if steps < _CACHED_STEPS else np.uint32(0), room.ends[steps]):
            search = room.searches[at]
            bit, stride = search.bit, row.word_bits << steps >> 2
            for _ in range(steps - 1):
                bit, stride = _stepped(data, row, search, bit, stride), stride >> 1
            node = np.int64((bit - word_bit(row, 0)) * words_a_bit + 0.5)
            search.node = choose(_word_at(data, row, bit) == search.symbol, node, np.int64(ABSENT))


@inline
def _keep_hits(nodes: np.ndarray, room: Room, kept: int) -> Whole:
    """Add the searches that found their symbols to the `kept` hits of a row. Returns the new number."""
    searches = room.searches
    end = np.uint64(kept)
    for at in range(room.ends[1]):
        node, lead, hit = searches[at].node, room.leads[searches[at].lead], room.hits[end]
        nodes[lead.place], room.ranks[lead.place] = node, node - lead.first
        hit.place, hit.node, hit.scale = lead.place, node, lead.scale
        end += np.uint64(node != ABSENT)
    return np.int64(end)


@step
def match(data: np.ndarray, roots: np.ndarray, ids: np.ndarray, found: Matches, room: Room) -> None:
    """Fill in the matches of `ids`. Rows past the table's order match nothing."""
    _start(roots, ids, found, load(data, BACKS_OFF_AT) != 0)
    count, top = ids.size, min(load(data, ORDER_AT), len(found.nodes)) - 1
    for row in range(top + 1 if top else 0):
        longer, kept = row_of(data, row + 1), 0
        for start in range(0, count, _BATCH):
            hits = room.hits[start : min(start + _BATCH, count)]
            if row:
                _read_hits(data, row_of(data, row), hits, room.readings, found.shares[row])
            if row == top:
                continue
            leads = room.leads[: hits.size]
            if row:
                _follow_hits(data, row, hits, found, room)
            else:
                _follow_unigrams(data, roots, ids, start, found, leads)
            _open_searches(data, longer, ids, leads, room)
            _narrow(data, longer, room)
            _conclude(data, longer, room)
            kept = _keep_hits(found.nodes[row + 1], room, kept)
        count = kept
