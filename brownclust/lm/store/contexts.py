"""A table, one context at a time: the next symbol's score, every symbol's, and the extensions themselves."""

import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem

from brownclust.lm.store.bits import choose, load
from brownclust.lm.store.layout import (
    BACKS_OFF_AT,
    ORDER_AT,
    context_of,
    is_context,
    row_of,
    weight_of,
    word_of,
)
from brownclust.lm.store.levels import Level
from brownclust.lm.store.matching import ABSENT, make_room, match
from brownclust.lm.store.table import LOG_10, Table
from brownclust.runtime.jit import inline, kernel, lean

_ABSENT = int(ABSENT)


@lean
def advance(
    data: np.ndarray, unigrams: np.ndarray, state: tuple[int, ...], symbol: int
) -> tuple[float, tuple[int, ...], int]:
    """One symbol's log10 probability, the next state, and the length of the n-gram matched.

    A state has the nodes of the last symbol, of the last two and so on, or ABSENT where those are no context.
    """
    backs_off = load(data, BACKS_OFF_AT) != 0
    value, after, length = np.float64(unigrams[symbol]), state, 1
    here, node = row_of(data, 0), symbol
    for row in range(len(state)):
        after = tuple_setitem(
            after, row, node if node != _ABSENT and is_context(data, here, node) else _ABSENT
        )
        longer, suffix_found, node = row_of(data, row + 1), node != _ABSENT, _ABSENT
        if state[row] != _ABSENT:
            context = context_of(data, here, state[row])
            value = value + context.backoff if backs_off else value * context.backoff
            first, count = context.first, context.fanout * suffix_found
            while count > 1:
                half = count >> 1
                first = choose(word_of(data, longer, first + half) <= symbol, first + half, first)
                count -= half
            if count and word_of(data, longer, first) == symbol:
                share = np.float64(weight_of(data, longer, first) * context.scale)
                value, node, length = share if backs_off else value + share, first, length + 1
        here = longer
    return value if backs_off else np.log10(value), after, length


@kernel
def _extensions(data: np.ndarray, row: int, start: int, end: int) -> Level:
    here, longer = row_of(data, row), row_of(data, row + 1)
    fanouts, backoffs = np.empty(end - start, np.uint32), np.empty(end - start, np.float32)
    scales, firsts, size = np.empty_like(backoffs), np.empty_like(fanouts), 0
    for at in range(end - start):
        context = context_of(data, here, start + at)
        backoffs[at], scales[at], firsts[at] = context.backoff, context.scale, context.first
        fanouts[at] = max(0, min(context.fanout, longer.size - size, data.size * 8 - size))
        size += fanouts[at]
    words, shares, size = np.empty(size, np.uint32), np.empty(size, np.float32), 0
    last_symbol = row_of(data, 0).size - 1
    for at in range(end - start):
        for node in range(np.int64(firsts[at]), np.int64(firsts[at]) + fanouts[at]):
            words[size] = min(word_of(data, longer, node), last_symbol)
            shares[size] = weight_of(data, longer, node) * scales[at]
            size += 1
    return Level(fanouts, backoffs, words, shares)


@inline
def _plain(value: float, is_logarithm: bool) -> float:
    return np.exp(LOG_10 * value) if is_logarithm else np.float64(value)


@kernel
def spread(data: np.ndarray, roots: np.ndarray, history: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """(symbols,) float64: each symbol's probability after `history`, with row n's part times `scales[n]`."""
    last, backs_off = history.size, load(data, BACKS_OFF_AT) != 0
    found, room = make_room(min(load(data, ORDER_AT), scales.size), last)
    match(data, roots, history, found, room)
    reaches = np.ones(len(found.nodes))  # For each row: the product of the longer contexts' backoffs
    for row in range(reaches.size - 1, 0, -1):
        reaches[row - 1] = reaches[row] * _plain(found.backoffs[row, last], backs_off)
    total, scale = np.empty(roots.size), scales[0] * reaches[0]
    for symbol in range(total.size):
        total[symbol] = scale * _plain(roots[symbol].share, backs_off)
    for row in range(1, reaches.size):
        if found.fanouts[row, last]:
            node, scale = np.int64(found.nodes[row - 1, last - 1]), scales[row] * reaches[row]
            _, _, words, shares = _extensions(data, row - 1, node, node + 1)
            for at in range(words.size):
                shorter = 0.0 if backs_off else total[words[at]]
                total[words[at]] = shorter + scale * _plain(shares[at], backs_off)
    return total


def extensions(table: Table, length: int, start: int, end: int) -> Level:
    """The part of a level that extends the nodes of a length from `start` to before `end`."""
    return _extensions(table.data, length - 1, start, end)


def unpack(table: Table) -> list[Level]:
    return [extensions(table, length, 0, size) for length, size in enumerate(table.sizes[:-1], 1)]
