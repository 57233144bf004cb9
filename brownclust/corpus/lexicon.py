"""A flat hash table that numbers byte strings in order of first appearance."""

from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import FIRST_WORD
from brownclust.corpus.splitting import LINE_END
from brownclust.corpus.wide_loads import STRETCH, load_eight, prefetch
from brownclust.errors import BrownclustError
from brownclust.runtime.jit import inline, lean

PADDING = b" " * STRETCH
"""Must follow a text, which is read many bytes at a time."""
_INLINE_BYTES = 16
_GROUP = 32  # Tokens whose slots are fetched together, so that their cache misses overlap
MAX_WORDS = 1 << 30
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MIX, _MIX_MORE = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)


class _Table(NamedTuple):
    slots: np.ndarray  # (capacity, 3) uint64: a string's first 16 bytes, then length << 32 | id; 0 if free
    spelling: np.ndarray  # The strings in id order, each followed by a line end
    offsets: np.ndarray  # Where each id's string starts in `spelling`
    size: np.ndarray  # (1,): the next id


@inline
def _piece(text: np.ndarray, at: int, end: int) -> np.uint64:
    """Up to eight bytes from `at`, with zeros from `end` on."""
    return load_eight(text, at) & _MASKS[np.uint64(max(0, min(8, end - at)))]


@inline
def _hash(text: np.ndarray, start: int, end: int) -> np.uint64:
    head, tail = _piece(text, start, end), _piece(text, start + 8, end)
    mixed = (head ^ (head >> _HALF)) * _MIX + (tail ^ (tail >> _HALF)) * _MIX_MORE
    for at in range(start + _INLINE_BYTES, end, 8):
        mixed = (mixed ^ (mixed >> _HALF) ^ _piece(text, at, end)) * _MIX
    return mixed >> _HALF


@inline
def _same_rest(table: _Table, known: np.uint64, text: np.ndarray, start: int, end: int) -> bool:
    """Whether a long token is the string with the id `known`, past the bytes that its slot holds."""
    shift, same = table.offsets[known] - start, True
    for at in range(start + _INLINE_BYTES, end, 8):
        same &= _piece(text, at, end) == _piece(table.spelling, at + shift, end + shift)
    return same


@inline
def _append(table: _Table, text: np.ndarray, start: int, end: int) -> int:
    """Give a new string the next id and return it, or −1 if there is no room."""
    new = table.size[0]
    at = table.offsets[new]
    if new + 1 >= table.offsets.size or at + end - start + _INLINE_BYTES >= table.spelling.size:
        return -1
    for source in range(start, end):
        table.spelling[at] = text[source]
        at += 1
    table.spelling[at] = LINE_END
    table.offsets[new + 1] = at + 1
    table.size[0] = new + 1
    return new


@lean
def _intern(table: _Table, text: np.ndarray, starts: np.ndarray, ends: np.ndarray, ids: np.ndarray) -> int:
    """Give each token its id. Returns how many were done, which is fewer if the table must grow."""
    slots, last = table.slots, np.uint64(len(table.slots) - 1)
    for first in range(0, starts.size, _GROUP):
        group = range(np.uint64(first), np.uint64(min(first + _GROUP, starts.size)))
        for token in group:  # Until it is found, a token's id holds its first slot.
            ids[token] = _hash(text, starts[token], ends[token]) & last
            prefetch(slots, 3 * np.int64(ids[token]) + 1)
        for token in group:
            start, end, slot = starts[token], ends[token], np.uint64(ids[token])
            head, tail = _piece(text, start, end), _piece(text, start + 8, end)
            length = np.uint64(end - start)
            while True:
                entry = slots[slot, 2]
                if (slots[slot, 0] == head) & (slots[slot, 1] == tail) & (entry >> _HALF == length):
                    if length <= _INLINE_BYTES or _same_rest(table, entry & _LOW, text, start, end):
                        break
                elif entry == 0:
                    new = _append(table, text, start, end)
                    if new < 0:
                        return int(np.int64(token))
                    entry = length << _HALF | np.uint64(new)
                    slots[slot, 0], slots[slot, 1], slots[slot, 2] = head, tail, entry
                    break
                slot = (slot + np.uint64(1)) & last
            ids[token] = entry & _LOW
    return starts.size


class Lexicon:
    """Byte strings and their ids. A line end is BOUNDARY, and no token is ever POOL."""

    def __init__(self) -> None:
        spelling = np.frombuffer(b"\n\n \n" + PADDING, np.uint8).copy()
        self._table = _Table(
            np.empty((0, 3), np.uint64), spelling, np.array([0, 2, 4]), np.array([FIRST_WORD])
        )
        self._grow(0)

    def __len__(self) -> int:
        """One more than the greatest id."""
        return int(self._table.size[0])

    def spelling(self, first: int = FIRST_WORD) -> bytes:
        """The strings from id `first` on, each followed by a line end."""
        return self._table.spelling[self._table.offsets[first] : self._table.offsets[len(self)]].tobytes()

    def intern(self, text: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The uint32 id of each `text[start:end]`, numbering new strings as they come."""
        ids = np.empty(starts.size, np.uint32)
        done = 0
        while (done := done + _intern(self._table, text, starts[done:], ends[done:], ids[done:])) < ids.size:
            self._grow(int(ends[done] - starts[done]))
        return ids

    def _grow(self, length: int) -> None:
        """Rebuild with room for as many strings again, one of them `length` bytes long."""
        size, old = len(self), self._table
        if size > MAX_WORDS:
            raise BrownclustError(f"over {MAX_WORDS:,} distinct words; pass --tokenize or --fold-digits")
        capacity = max(1 << 16, 1 << (4 * size - 1).bit_length())
        self._table = _Table(
            np.zeros((capacity, 3), np.uint64),
            np.empty(4 * int(old.offsets[size]) + length + 16 * capacity, np.uint8),
            np.zeros(capacity // 2, np.int64),
            np.zeros(1, np.int64),
        )
        _intern(
            self._table,
            old.spelling,
            old.offsets[:size],
            old.offsets[1 : size + 1] - 1,
            np.empty(size, np.uint32),
        )
