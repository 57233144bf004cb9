"""An n-gram model as a packed trie, and the probabilities that it gives a text. `levels` defines the
terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brownclust.lm.store.bits import load
from brownclust.lm.store.layout import BACKS_OFF_AT, ORDER_AT, ROW_BYTES, ROWS_AT, context_of, row_of
from brownclust.lm.store.matching import ABSENT as ABSENT
from brownclust.lm.store.matching import ROOT, STRETCH, Matches, make_room, match
from brownclust.runtime.jit import inline, kernel, lean

LOG_10 = np.log(10)


@lean
def _unpack_roots(data: np.ndarray, roots: np.ndarray) -> None:
    for symbol in range(roots.size):
        root = roots[symbol]
        root.backoff, root.scale, root.first, root.fanout = context_of(data, row_of(data, 0), symbol)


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

    @cached_property
    def roots(self) -> np.ndarray:
        """ROOT for each symbol. Every look-up starts with these, so they are kept unpacked."""
        roots = np.zeros(self.symbols, ROOT)
        roots["share"] = self.unigrams
        if self.order > 1:
            _unpack_roots(self.data, roots)
        return roots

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


@kernel
def _look_up(data: np.ndarray, roots: np.ndarray, ids: np.ndarray, order: int) -> Matches:
    found, room = make_room(order, ids.size)
    match(data, roots, ids, found, room)
    return found


def look_up(table: Table, ids: np.ndarray, order: int | None = None) -> Matches:
    """`ids` is uint32, and below the table's symbols. The first of them has no context."""
    found = _look_up(table.data, table.roots, ids, order or table.order)
    return Matches(*(np.ascontiguousarray(array[:, :-1]) for array in found))


@inline
def _combine(found: Matches, skipped: int, backs_off: bool, probabilities: np.ndarray) -> None:
    """From the shortest context to the longest, for the places after the first `skipped`."""
    for row in range(len(found.nodes)):
        shares, backoffs = found.shares[row, skipped:], found.backoffs[row, skipped:]
        if backs_off:
            nodes = found.nodes[row, skipped:]
            for at in range(probabilities.size):
                probabilities[at] = shares[at] if nodes[at] != ABSENT else backoffs[at] + probabilities[at]
        else:
            for at in range(probabilities.size):
                probabilities[at] = shares[at] + backoffs[at] * probabilities[at]
    if backs_off:
        for at in range(probabilities.size):
            probabilities[at] = np.exp(LOG_10 * probabilities[at])


@kernel
def _interpolate(data: np.ndarray, roots: np.ndarray, ids: np.ndarray, order: int) -> np.ndarray:
    probabilities = np.zeros(ids.size)
    found, room = make_room(order, min(ids.size, STRETCH + order))
    for start in range(0, ids.size, STRETCH):
        history = min(start, order - 1)
        match(data, roots, ids[start - history : start + STRETCH], found, room)
        _combine(found, history, load(data, BACKS_OFF_AT) != 0, probabilities[start : start + STRETCH])
    return probabilities


def interpolate(table: Table, ids: np.ndarray, order: int | None = None) -> np.ndarray:
    """(T,) float64: each id's probability after those before it. A lower `order` looks less far back."""
    return _interpolate(table.data, table.roots, ids, order or table.order)
