"""A flat hash table that numbers byte strings in order of first appearance."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from brownclust.corpus.reading import FIRST_WORD
from brownclust.corpus.splitting import LINE_END
from brownclust.errors import BrownclustError
from brownclust.runtime.jit import inline, kernel

PADDING = b" " * 16
"""Must follow a text, since tokens are read 16 bytes at a time."""
MAX_WORDS = 1 << 30
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MIX, _MIX_MORE = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)


class _Table(NamedTuple):
    slots: np.ndarray  # (capacity, 3) uint64: a string's first 16 bytes, then length << 32 | id; 0 if free
    spelling: np.ndarray  # The strings in id order, each followed by a line end
    offsets: np.ndarray  # Where each id's string starts in `spelling`
    size: np.ndarray  # (1,): the next id


@intrinsic
def _load8(_context: Any, text: Any, at: Any) -> Any:
    """Eight bytes from any offset, as one little-endian integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        wide = context.get_value_type(types.uint64).as_pointer()
        return builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), wide), align=1)

    return types.uint64(text, types.int64), generate


@inline
def _piece(text: np.ndarray, at: int, end: int) -> np.uint64:
    return _load8(text, at) & _MASKS[np.uint64(max(0, min(8, end - at)))]


@kernel
def _intern(table: _Table, text: np.ndarray, starts: np.ndarray, ends: np.ndarray, ids: np.ndarray) -> int:
    """Give each token its id. Returns how many were done, which is fewer if the table must grow."""
    slots, spelling, offsets, size = table
    last = np.uint64(slots.shape[0] - 1)
    for token in range(starts.size):
        start, end = np.int64(starts[token]), np.int64(ends[token])
        length = end - start
        head, tail = _piece(text, start, end), _piece(text, start + 8, end)
        mixed = (head ^ (head >> _HALF)) * _MIX + (tail ^ (tail >> _HALF)) * _MIX_MORE
        for at in range(start + 16, end, 8):
            mixed = (mixed ^ (mixed >> _HALF) ^ _piece(text, at, end)) * _MIX
        slot = (mixed >> _HALF) & last
        while True:
            entry = slots[slot, 2]
            if (slots[slot, 0] == head) & (slots[slot, 1] == tail) & (entry >> _HALF == np.uint64(length)):
                same = True
                for at in range(16, length, 8):
                    known = offsets[entry & _LOW]
                    same &= _piece(text, start + at, end) == _piece(spelling, known + at, known + length)
                if same:
                    break
            elif entry == 0:
                new = size[0]
                known = offsets[new]
                if new + 1 >= offsets.size or known + length + 17 > spelling.size:
                    return token
                for at in range(length):
                    spelling[known + at] = text[start + at]
                spelling[known + length] = LINE_END
                offsets[new + 1] = known + length + 1
                size[0] = new + 1
                entry = np.uint64(length) << _HALF | np.uint64(new)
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
