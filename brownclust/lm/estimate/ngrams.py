"""Counts the n-grams of a stream of ids, with Kneser-Ney's adjusted counts.

The text is a ring of sentences, each closed by BOUNDARY, which is the start mark where an n-gram begins
with it and the end mark otherwise. Every place in the ring starts one window of `order` ids. Windows are
dealt into branches by their first id, and a branch is small enough to be sorted and counted in the cache,
with no reference to any other.
"""

import mmap
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import ordered_map

_BRANCH_WINDOWS = 1 << 17
_STEP = 1 << 23
_ENDED = np.uint32(0xFFFFFFFF)


class Level(NamedTuple):
    """A branch's distinct n-grams of one length, in sorted order. All are uint32."""

    words: np.ndarray  # Each one's last id
    counts: np.ndarray  # Distinct ids before it; or its occurrences, at the top order and after a start mark
    fanouts: np.ndarray  # For each n-gram of the level below: how many of these extend it


class _Windows(NamedTuple):
    """A branch's windows, sorted."""

    before: np.ndarray  # The id before each
    nodes: np.ndarray  # The n-gram that each has matched so far, or _ENDED once past an end mark


@kernel
def _tally(ids: np.ndarray, tally: np.ndarray) -> None:
    for symbol in ids:
        tally[symbol] += 1


def occurrences(text: np.ndarray, symbols: int) -> np.ndarray:
    """(symbols,) int64. Unlike `np.bincount`, makes no 64-bit copy of the text."""
    tally = np.zeros(symbols, np.int64)
    _tally(text, tally)
    return tally


@kernel
def _deal(
    text: np.ndarray, start: int, branch_of: np.ndarray, cursors: np.ndarray, places: np.ndarray
) -> None:
    for place in range(start, min(start + _STEP, text.size)):
        branch = branch_of[text[np.uint64(place)]]
        places[cursors[branch]] = place
        cursors[branch] += np.uint64(1)


def _branch_places(text: np.ndarray, symbols: int) -> list[np.ndarray]:
    """Where each branch's windows start. A branch is a run of ids; a frequent id has one to itself."""
    tally, size = occurrences(text, symbols), max(_BRANCH_WINDOWS, symbols)
    starts = np.cumsum(tally) - tally
    opens = (np.diff(starts // size, prepend=-1) > 0) | (tally >= size)
    cursors, places = starts[opens].astype(np.uint64), np.empty(text.size, np.uint32)
    branch_of = (np.cumsum(opens) - 1).astype(np.uint32)
    for start in range(0, text.size, _STEP):
        _deal(text, start, branch_of, cursors, places)
    return [places[start:end] for start, end in pairwise([*starts[opens], text.size]) if end > start]


@kernel
def _gather(text: np.ndarray, places: np.ndarray, columns: np.ndarray) -> None:
    """Row 0 gets the id before each window, and row n its nth id."""
    for window in range(places.size):
        first = np.int64(places[window]) - 1
        if 0 <= first <= text.size - len(columns):
            for column in range(len(columns)):
                columns[column, window] = text[np.uint64(first + column)]
        else:
            for column in range(len(columns)):
                columns[column, window] = text[(first + column) % text.size]


@kernel
def _permute(column: np.ndarray, ranks: np.ndarray, result: np.ndarray) -> None:
    for at in range(ranks.size):
        result[at] = column[ranks[at]]


@kernel
def _sort_by(digits: np.ndarray, ranks: np.ndarray, cursors: np.ndarray, result: np.ndarray) -> None:
    """One stable pass of a radix sort whose digits are whole ids. `digits` is used up.

    Each loop makes one random access, so that none waits for the address of an earlier store.
    """
    cursors[:] = 0
    for symbol in digits:
        cursors[symbol] += 1
    total = 0
    for symbol in range(cursors.size):
        total, cursors[symbol] = total + cursors[symbol], total
    for at in range(digits.size):
        symbol = digits[at]
        digits[at] = cursors[symbol]
        cursors[symbol] += 1
    for at in range(digits.size):
        result[digits[at]] = ranks[at]


@kernel
def _extend(
    windows: _Windows, column: np.ndarray, plain: int, closing: int, last_after: np.ndarray, level: Level
) -> int:
    """Lengthen every window's n-gram by its id in `column`. Returns the number of distinct n-grams.

    The first `plain` windows count as occurrences. `last_after[s]` is the last n-gram seen after the id s.
    A window stops at the id `closing`.
    """
    size = count = np.uint32(0)
    last_context, last_word = _ENDED, _ENDED
    for window in range(column.size):
        context, word, before = windows.nodes[window], column[window], windows.before[window]
        if context == _ENDED:
            continue
        new = np.uint32((context != last_context) | (word != last_word))
        size = np.uint32(size + new)
        count = np.uint32(count * (np.uint32(1) - new) + ((last_after[before] != size) | (window < plain)))
        node = np.uint32(size - np.uint32(1))
        level.words[node], level.counts[node] = word, count
        level.fanouts[context] += new
        last_after[before] = size
        windows.nodes[window] = _ENDED if word == closing else node
        last_context, last_word = context, word
    return int(size)


def _sorted_windows(text: np.ndarray, places: np.ndarray, symbols: int, order: int) -> list[np.ndarray]:
    """The rows of `_gather`, with the windows in sorted order."""
    room, cursors = np.empty((order + 4, places.size), np.uint32), np.empty(symbols, np.uint32)
    _gather(text, places, room[:-3])
    *columns, digits, ranks, spare = room
    ranks[:] = np.arange(places.size, dtype=np.uint32)
    for column in columns[:0:-1]:
        if column.min() < column.max():
            _permute(column, ranks, digits)
            _sort_by(digits, ranks, cursors, spare)
            ranks, spare = spare, ranks
    for at, column in enumerate(columns):
        _permute(column, ranks, spare)
        columns[at], spare = spare, column
    return columns


def _count_branch(text: np.ndarray, places: np.ndarray, symbols: int, order: int) -> list[Level]:
    before, *columns = _sorted_windows(text, places, symbols, order)
    windows = _Windows(before, np.zeros(places.size, np.uint32))
    openings = int(np.searchsorted(columns[0], np.uint32(BOUNDARY), "right"))
    # Unlike the heap's, mapped memory surely goes back to the system once the branch is dropped.
    room = np.frombuffer(mmap.mmap(-1, 12 * order * places.size, access=mmap.ACCESS_COPY), np.uint32)
    counts, levels, size = np.empty_like(before), [], 1
    for length, column in enumerate(columns, 1):
        fanouts, room = room[:size], room[size:]
        plain = places.size if length == order else openings if length > 1 else 0
        closing = BOUNDARY if length > 1 else -1
        last_after = np.zeros(symbols, np.uint32)
        size = _extend(windows, column, plain, closing, last_after, Level(room, counts, fanouts))
        room[size : 2 * size] = counts[:size]
        levels.append(Level(room[:size], room[size : 2 * size], fanouts))
        room = room[2 * size :]
    return levels


def count_ngrams(
    text: np.ndarray, symbols: int, order: int, threads: int
) -> Iterator[tuple[int, list[Level]]]:
    """Each branch in order of id: its number of windows, and its levels from unigrams up.

    `text` is uint32 ids below `symbols`, ends with BOUNDARY, and has no empty sentence.
    """
    return ordered_map(
        lambda places: (places.size, _count_branch(text, places, symbols, order)),
        _branch_places(text, symbols),
        threads if threads > 1 else 0,
    )
