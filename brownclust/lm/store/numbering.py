"""A flat hash table that numbers rows of integers in order of first appearance."""

import numpy as np

from brownclust.corpus.wide_loads import prefetch
from brownclust.runtime.jit import inline, kernel

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)
_BATCH = 128
_LEAST_ROOM, _GROWTH = 1 << 10, 3


@inline
def _hash(rows: np.ndarray, at: int, columns: range) -> np.uint64:
    """32 bits."""
    mixed = np.uint64(0)
    for column in columns:
        mixed = ((mixed >> _HALF) ^ mixed ^ np.uint64(rows[at, column])) * _MIX
    return mixed >> _HALF


@inline
def _home(slots: np.ndarray, digest: np.uint64) -> np.uint64:
    return (digest * np.uint64(slots.size >> 1)) >> (_HALF - np.uint64(1))


@kernel
def _number(
    slots: np.ndarray, known: np.ndarray, size: int, rows: np.ndarray, first: int, numbers: np.ndarray
) -> int:
    """Number rows until `known`, which has `size` so far, is full. Returns how many were done.

    A slot holds a row's hash above its number plus one. A batch's slots and rows are fetched before any is
    needed, so that the cache misses overlap.
    """
    digests, width = np.empty(_BATCH, np.uint64), known.shape[1]
    columns = range(np.uint64(first), np.uint64(first + width))
    for start in range(0, len(rows), _BATCH):
        count = min(_BATCH, len(rows) - start)
        for at in range(count):
            digests[at] = _hash(rows, np.uint64(start + at), columns)
            prefetch(slots, np.int64(_home(slots, digests[at])))
        for at in range(count):
            entry = slots[_home(slots, digests[at])]
            prefetch(known, (np.int64(entry & _LOW) - 1) * width * (entry >> _HALF == digests[at]))
        for at in range(count):
            slot = _home(slots, digests[at])
            while slots[slot]:
                if slots[slot] >> _HALF == digests[at]:
                    number, same = (slots[slot] & _LOW) - np.uint64(1), True
                    for column in range(width):
                        same &= (
                            known[number, column] == rows[np.uint64(start + at), np.uint64(first + column)]
                        )
                    if same:
                        break
                slot = slot + np.uint64(1) if slot + np.uint64(1) < slots.size else np.uint64(0)
            if not slots[slot]:
                if size == len(known):
                    return start + at
                for column in range(width):
                    known[size, column] = rows[np.uint64(start + at), np.uint64(first + column)]
                size += 1
                slots[slot] = digests[at] << _HALF | np.uint64(size)
            numbers[start + at] = (slots[slot] & _LOW) - np.uint64(1)
    return len(rows)


class Numbering:
    """Distinct rows of `width` uint32. It grows as needed, but is quicker if told the `room` it will need."""

    def __init__(self, width: int, room: int = 0) -> None:
        self._known, self._size = np.empty((0, width), np.uint32), 0
        self._grow(max(room, _LEAST_ROOM))

    def __len__(self) -> int:
        return self._size

    @property
    def rows(self) -> np.ndarray:
        """In the order of their numbers."""
        return self._known[: self._size]

    def add(self, rows: np.ndarray, first: int = 0) -> np.ndarray:
        """The uint32 number of each row, or of its part from the `first` column on if it is wider."""
        rows, numbers, done = np.ascontiguousarray(rows), np.empty(len(rows), np.uint32), 0
        while True:
            done += _number(self._slots, self._known, self._size, rows[done:], first, numbers[done:])
            if done == len(rows):
                self._size = max(self._size, int(numbers.max()) + 1 if done else 0)
                return numbers
            self._size = len(self._known)
            self._grow(_GROWTH * self._size)

    def _grow(self, room: int) -> None:
        rows = self.rows
        self._slots = np.zeros(2 * room, np.uint64)
        self._known = np.empty((room, rows.shape[1]), np.uint32)
        _number(self._slots, self._known, 0, rows, 0, np.empty(len(rows), np.uint32))
