"""Finds all the n-grams of a text that a table holds. `levels` defines the terms.

A *place* is a position in the text, and a *hit* an n-gram that was found to end there. Each hit is the
context of the next place, where it *leads* to a search for an n-gram one longer. So the table is read row by
row.

Scoring waits mostly for memory. Many places therefore take each step together, in a short loop without
branches, which prefetches what the next step will read.
"""

from typing import NamedTuple

import numpy as np

from brownclust.corpus.wide_loads import prefetch
from brownclust.lm.store.bits import bit_length, choose, field, load, load_float
from brownclust.lm.store.layout import (
    BACKS_OFF_AT,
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
STRETCH = 1024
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
_MOST_STEPS = 33
_BATCH, _RUN = 512, 8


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
def _start(roots: np.ndarray, ids: np.ndarray, found: Matches, backs_off: bool) -> None:
    """Every unigram is a hit, and nothing longer is until it is found."""
    for row in range(len(found.nodes)):
        unseen = np.float32(row > 0 and not backs_off)
        for place in range(ids.size + 1):
            found.nodes[row, place], found.shares[row, place] = ABSENT, 0
            found.backoffs[row, place], found.fanouts[row, place] = unseen, 0
    for place in range(ids.size):
        found.nodes[0, place], found.shares[0, place] = ids[place], roots[ids[place]].share


@inline
def _lead(data: np.ndarray, row: Row, lead: np.void, place: int, context: Context, rank: int) -> None:
    """Prepare to search among a context's extensions, which are in `row`.

    They are among those of its suffix. So the symbol's `rank` there is the most that it can be here, and if
    it was not there (−1) it is not looked for.
    """
    last = choose(rank < context.fanout, rank, context.fanout - 1)
    lead.place, lead.scale, lead.first, lead.last = place, context.scale, context.first, context.first + last
    lead.steps = bit_length(choose(last < 0, 0, 2 * last + 1))
    for quartile in (last >> 2, last - (last >> 2)):
        prefetch(data, choose(last < 0, 0, word_bit(row, context.first + quartile) >> 3))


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
def _run(start: int, size: int) -> range:
    """What there is of the run from `start` on."""
    return range(np.uint64(min(max(start, 0), size)), np.uint64(min(max(start + _RUN, 0), size)))


@inline
def _follow_hits(data: np.ndarray, row: int, hits: np.ndarray, found: Matches, room: Room) -> None:
    """Fill in the hits' shares and, below the top order, make their leads.

    The way goes from the directory through the record to the codebooks. Each step is a run behind the one
    before, which is time enough for memory to answer.
    """
    here, longer, readings = row_of(data, row), row_of(data, row + 1), room.readings
    leading = hits.size if row + 1 < min(load(data, ORDER_AT), len(found.nodes)) else 0
    for start in range(0, hits.size + 3 * _RUN, _RUN):
        for at in _run(start, hits.size):
            prefetch(data, entry_of(here, np.int64(hits[at].node)))
        for at in _run(start - 2 * _RUN, hits.size):
            reading = readings[at]
            address = Address(reading.bit, reading.widths, reading.first)
            reading.weight, reading.context, reading.first = record_at(data, here, address)
            prefetch(data, reading.context)
        for at in _run(start - _RUN, hits.size):
            reading = readings[at]
            reading.bit, reading.widths, reading.first = address_of(data, here, np.int64(hits[at].node))
            prefetch(data, reading.bit >> 3)
        for at in _run(start - 3 * _RUN, hits.size):
            found.shares[row, hits[at].place] = load_float(data, readings[at].weight) * hits[at].scale
        for at in _run(start - 3 * _RUN, leading):
            context, place = (
                context_at(data, readings[at].context, readings[at].first),
                np.uint32(hits[at].place + 1),
            )
            found.backoffs[row + 1, place], found.fanouts[row + 1, place] = context.backoff, context.fanout
            rank = choose(found.nodes[row, place] != ABSENT, np.int64(room.ranks[place]), -1)
            _lead(data, longer, room.leads[at], place, context, rank)


@inline
def _open_searches(row: Row, ids: np.ndarray, leads: np.ndarray, room: Room) -> None:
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
    for at in range(ends[1]):
        search = searches[at]
        lead = leads[search.lead]
        search.bit, search.last_bit = word_bit(row, lead.first), word_bit(row, lead.last)
        search.symbol = ids[lead.place]


@inline
def _bisect(data: np.ndarray, row: Row, room: Room) -> None:
    """Narrow each search to the last word that is not greater than its symbol, by strides that halve."""
    searches, width = room.searches, row.word_bits
    for steps in range(np.int64(room.leads[searches[0].lead].steps), 1, -1):
        stride = width << (steps - 2)
        for at in range(room.ends[steps]):
            search = searches[at]
            probe = min(search.bit + stride, search.last_bit)
            bit = choose(field(data, probe, width) <= search.symbol, probe, search.bit)
            prefetch(data, (bit + (stride >> 1)) >> 3)
            search.bit = bit


@inline
def _keep_hits(data: np.ndarray, row: Row, nodes: np.ndarray, room: Room, kept: int) -> int:
    """Add the searches that found their symbols to the `kept` hits of a row. Returns the new number."""
    searches, words_a_bit = room.searches, 1 / row.word_bits  # Multiplying is quicker than dividing.
    for at in range(room.ends[1]):
        search = searches[at]
        node = np.int64((search.bit - word_bit(row, 0)) * words_a_bit + 0.5)
        search.node = choose(field(data, search.bit, row.word_bits) == search.symbol, node, np.int64(ABSENT))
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
            size = min(_BATCH, count - start)
            if row:
                _follow_hits(data, row, room.hits[start : start + size], found, room)
            else:
                _follow_unigrams(data, roots, ids, start, found, room.leads[:size])
            if row < top:
                _open_searches(longer, ids, room.leads[:size], room)
                _bisect(data, longer, room)
                kept = _keep_hits(data, longer, found.nodes[row + 1], room, kept)
        count = kept
