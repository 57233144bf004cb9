"""Cuts a text into windows, deals those into branches, and sorts a branch.

Every place in the text starts one *window*: the next `order` symbols, and the symbol before them. A *branch*
is all the windows that start with a run of symbols; a frequent symbol has several, parted by the second
symbol. A branch can wait on disk, and then be sorted and counted in the cache with no reference to any other.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.lm.estimate.shelf import Shelf, Shelved
from brownclust.runtime.jit import kernel

_BRANCH_WINDOWS = 1 << 17
_MOST_BRANCHES = 1 << 11
_PIECE_WINDOWS = 1 << 12
"""How many windows a branch gets at a time, on average: enough to be worth a read from disk."""
_RANK_BITS = 16
_KEY_BITS = 64


class Field(NamedTuple):
    """Where one symbol of every window is, when the windows are the columns of an array of uint64 keys."""

    row: int
    shift: np.uint64
    mask: np.uint64


class KeyLayout(NamedTuple):
    """A window's symbols from first to last and then the symbol before, packed from the high bits down."""

    order: int
    bits: int

    @property
    def per_row(self) -> int:
        return _KEY_BITS // self.bits

    @property
    def rows(self) -> int:
        return self.order // self.per_row + 1

    def field(self, position: int) -> Field:
        """Positions count from 0, and position `order` is the symbol before."""
        row = position // self.per_row
        last = min((row + 1) * self.per_row - 1, self.order)
        return Field(row, np.uint64((last - position) * self.bits), np.uint64((1 << self.bits) - 1))


class Branch(NamedTuple):
    firsts: range
    """The symbols that its windows may start with."""
    pieces: list[Shelved]
    """Each is (rows, windows) uint64."""


class _Routes(NamedTuple):
    """A window's branch is `bases[first] + parts[first] · ranks[second]`. Each array is by symbol."""

    bases: np.ndarray
    parts: np.ndarray
    ranks: np.ndarray  # The share of the text that lower symbols have, in units of 2^−_RANK_BITS


def _branches(occurrences: np.ndarray) -> tuple[list[Branch], _Routes]:
    """Empty branches of about equal size to come, and the way to them."""
    total, symbols = int(occurrences.sum()), occurrences.size
    size = max(_BRANCH_WINDOWS, symbols, total // _MOST_BRANCHES)  # Sorting has a cost for each symbol too.
    earlier = np.cumsum(occurrences) - occurrences
    parts = np.maximum(1, -(-occurrences // size))
    opens = (np.diff(earlier // size, prepend=-1) > 0) | (parts > 1)
    starts = np.flatnonzero(opens).tolist()
    branches = [
        Branch(range(start, end), [])
        for start, end in zip(starts, [*starts[1:], symbols], strict=True)
        for _ in range(parts[start])
    ]
    bases = np.cumsum(opens * parts) - parts
    ranks = (earlier << _RANK_BITS) // (total + 1)
    return branches, _Routes(bases.astype(np.uint16), parts.astype(np.uint16), ranks.astype(np.uint16))


def _stretches(blocks: Iterable[np.ndarray], order: int, windows: int) -> Iterator[np.ndarray]:
    """The text in stretches of about this many windows, which overlap by `order` symbols."""
    held = [np.full(2, BOUNDARY, np.uint32)]  # The text's last BOUNDARY serves as its first start mark.
    for block in blocks:
        held.append(block)
        if sum(map(len, held)) > windows + order:
            stretch = np.concatenate(held)
            held = [stretch[-order:].copy()]
            yield stretch
    yield np.concatenate([*held, np.full(order - 2, BOUNDARY, np.uint32)])


@kernel
def _route(stretch: np.ndarray, routes: _Routes, targets: np.ndarray, ends: np.ndarray) -> None:
    """Find each window's place when they are grouped by branch, and where each group ends."""
    firsts, seconds = stretch[1:], stretch[2:]
    for window in range(targets.size):
        first = firsts[window]
        part = np.uint64(routes.parts[first]) * routes.ranks[seconds[window]] >> np.uint64(_RANK_BITS)
        targets[window] = routes.bases[first] + part
    _places_by_digit(targets, ends)


@kernel
def _places_by_digit(digits: np.ndarray, ends: np.ndarray) -> None:
    """Replace each digit by its place in a stable sort. `ends[d]` becomes the end of the digits d."""
    ends[:] = 0
    for digit in digits:
        ends[digit] += 1
    total = 0
    for digit in range(ends.size):
        total, ends[digit] = total + ends[digit], total
    for at in range(digits.size):
        digit = digits[at]
        digits[at] = ends[digit]
        ends[digit] += 1


@kernel
def _pack_row(
    stretch: np.ndarray, layout: KeyLayout, first: int, targets: np.ndarray, row: np.ndarray
) -> None:
    """Write the keys that start at the windows' position `first`. One key slides along the stretch."""
    per_row, bits = _KEY_BITS // layout.bits, np.uint64(layout.bits)
    length = min(per_row, layout.order - first)
    mask = key = np.uint64(0)
    for at in range(first, first + length):
        mask = mask << bits | (np.uint64(1) << bits) - np.uint64(1)
        key = key << bits | stretch[at]
    newest = stretch[first + length :]
    for window in range(targets.size):
        key = (key << bits | newest[window]) & mask
        row[targets[window]] = key if length == per_row else key << bits | stretch[window]


def deal(
    blocks: Iterable[np.ndarray], occurrences: np.ndarray, layout: KeyLayout, shelf: Shelf
) -> list[Branch]:
    """The windows of a text, for an order of 2 or more. `occurrences` says how often it has each symbol."""
    branches, routes = _branches(occurrences)
    ends = np.empty(len(branches), np.uint32)
    for stretch in _stretches(blocks, layout.order, _PIECE_WINDOWS * len(branches)):
        targets = np.empty(stretch.size - layout.order, np.uint32)
        _route(stretch, routes, targets, ends)
        keys = np.empty((layout.rows, targets.size), np.uint64)
        for number, row in enumerate(keys):
            _pack_row(stretch, layout, number * layout.per_row, targets, row)
        for branch, piece in zip(branches, np.split(keys, ends[:-1], axis=1), strict=True):
            if piece.size:
                branch.pieces.append(shelf.put(piece))
    return branches


@kernel
def read_field(keys: np.ndarray, field: Field, symbols: np.ndarray) -> None:
    row = keys[field.row]
    for window in range(symbols.size):
        symbols[window] = row[window] >> field.shift & field.mask


@kernel
def _move(keys: np.ndarray, targets: np.ndarray, moved: np.ndarray) -> None:
    for row in range(len(keys)):
        for window in range(targets.size):
            moved[row, targets[window]] = keys[row, window]


def take_sorted(branch: Branch, layout: KeyLayout, symbols: int) -> np.ndarray:
    """The branch's windows in order of their symbols. This empties the branch."""
    keys = np.concatenate(
        [np.empty((layout.rows, 0), np.uint64), *(piece.get() for piece in branch.pieces)], 1
    )
    branch.pieces.clear()
    if layout.rows == 1:
        keys.sort()
        return keys
    # A radix sort whose digits are whole symbols. Each of its loops makes one random access, so that none
    # waits for the address of an earlier store.
    spare, digits, ends = (
        np.empty_like(keys),
        np.empty(keys.shape[1], np.uint32),
        np.empty(symbols, np.uint32),
    )
    first_varying = 0 if len(branch.firsts) > 1 else 1
    for position in reversed(range(first_varying, layout.order)):
        read_field(keys, layout.field(position), digits)
        _places_by_digit(digits, ends)
        _move(keys, digits, spare)
        keys, spare = spare, keys
    return keys
