"""Writes a table as an ARPA file: log10 probabilities and back-off weights."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.files.archive import pack_strings
from brownclust.lm.store.arpa_lines import NEVER
from brownclust.lm.store.contexts import extensions
from brownclust.lm.store.levels import Level
from brownclust.lm.store.table import Table
from brownclust.runtime.jit import inline, kernel
from brownclust.runtime.machine import ordered_map

_RESERVED = re.compile(r"\\*(?:<s>|</s>|<unk>|<UNK>)")  # KenLM takes <UNK> for <unk>.
_CHUNK = 1 << 15
_DECIMALS = 7
_NUMBER_BYTES = 12
_MOST = 100.0
_TAB, _LINE_END, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def escape(word: str) -> str:
    """A word spelled like one of ARPA's marks, or like such a word escaped, gets a backslash in front."""
    return "\\" + word if word[-1] == ">" and _RESERVED.fullmatch(word) else word


def unescape(name: str) -> str:
    """The inverse of `escape`."""
    return name[1:] if name[0] == "\\" and _RESERVED.fullmatch(name) else name


class _Names(NamedTuple):
    text: np.ndarray  # Each symbol's name and a line end; last comes the start mark's
    offsets: np.ndarray


class _Order(NamedTuple):
    """The n-grams of one length."""

    words: np.ndarray
    firsts: np.ndarray  # For each n-gram of the length below, and one more: its first extension
    probabilities: np.ndarray
    suffixes: np.ndarray  # The node of each one's suffix


@kernel
def _interpolate(level: Level, start: int, contexts: np.ndarray, lower: _Order, upper: _Order) -> None:
    """Fill in the suffixes and whole probabilities of the nodes from `start` on, which have these
    contexts."""
    for node in range(start, start + contexts.size):
        context, word = contexts[node - start], level.words[node]
        suffix = np.int64(word)
        if lower.firsts.size:
            shorter = lower.suffixes[context]
            suffix = np.int64(lower.firsts[shorter])
            size = np.int64(lower.firsts[shorter + 1]) - suffix
            while size > 1:
                suffix += (size >> 1) * (lower.words[suffix + (size >> 1)] <= word)
                size -= size >> 1
        upper.suffixes[node] = suffix
        backed_off = level.backoffs[context] * np.float64(lower.probabilities[suffix])
        upper.probabilities[node] = level.shares[node] + backed_off


@inline
def _put_logarithm(text: np.ndarray, at: int, value: float) -> int:
    """Write a number, limited to ±100, and return where it ends."""
    units = np.uint32(min(abs(value), _MOST) * 10**_DECIMALS + 0.5)
    if not units:
        text[at] = _ZERO
        return at + 1
    text[at] = _MINUS
    at += value < 0
    end = at + 2 + _DECIMALS + (units >= 10 ** (_DECIMALS + 1)) + (units >= 10 ** (_DECIMALS + 2))
    for place in range(end - 1, at - 1, -1):
        if place == end - 1 - _DECIMALS:
            text[place] = _POINT
        else:
            text[place] = _ZERO + units % np.uint32(10)
            units = np.uint32(units // np.uint32(10))
    return end


@kernel
def _lines(names: _Names, columns: np.ndarray, scores: np.ndarray, backoffs: np.ndarray) -> np.ndarray:
    """A line for each n-gram, whose ids are `columns[:, i]`.

    A backoff of 1 is left out, but not a unigram's: pyctcdecode takes only those that have one for words.
    """
    size = (2 * _NUMBER_BYTES + 2) * scores.size
    for symbol in columns.ravel():
        size += names.offsets[symbol + 1] - names.offsets[symbol]
    text, at = np.empty(size, np.uint8), 0
    for line in range(scores.size):
        at = _put_logarithm(text, at, scores[line])
        for column in range(len(columns)):
            text[at] = _SPACE if column else _TAB
            symbol = columns[column, line]
            for place in range(names.offsets[symbol], names.offsets[symbol + 1] - 1):
                at += 1
                text[at] = names.text[place]
            at += 1
        if backoffs[line] or len(columns) == 1:
            text[at] = _TAB
            at = _put_logarithm(text, at + 1, backoffs[line])
        text[at] = _LINE_END
        at += 1
    return text[:at]


def _log10(table: Table, values: np.ndarray) -> np.ndarray:
    return values.astype(np.float64) if table.backs_off else np.log10(values, dtype=np.float64)


def _log_backoffs(table: Table, length: int, start: int, end: int) -> np.ndarray:
    if length == table.order:
        return np.zeros(end - start)
    return _log10(table, extensions(table, length, start, end).backoffs)


def _unigram_lines(table: Table, names: _Names) -> np.ndarray:
    """BOUNDARY makes two lines: the end mark has its probability, and the start mark its back-off weight."""
    nodes = np.arange(table.symbols + 1, dtype=np.uint32)
    scores = np.append(_log10(table, table.unigrams), NEVER)
    backoffs = np.append(_log_backoffs(table, 1, 0, table.symbols), 0.0)
    backoffs[[BOUNDARY, -1]] = backoffs[[-1, BOUNDARY]]
    return _lines(names, nodes[None], scores, backoffs)


def _contexts(firsts: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Of nodes in rising order."""
    low, high = np.searchsorted(firsts, nodes[[0, -1]], "right") - 1
    return (low + np.searchsorted(firsts[low + 1 : high + 1], nodes, "right")).astype(np.uint32)


def _ngram_lines(table: Table, names: _Names, level: Level, orders: list[_Order], start: int) -> np.ndarray:
    """A chunk of `level`, which is the last of the `orders` so far."""
    end = min(start + _CHUNK, level.words.size)
    ancestors = [np.arange(start, end, dtype=np.uint32)]
    for order in orders[:0:-1]:
        ancestors.insert(0, _contexts(order.firsts, ancestors[0]))
    columns = np.array([order.words[nodes] for order, nodes in zip(orders, ancestors, strict=True)])
    columns[0, columns[0] == BOUNDARY] = table.symbols
    if not table.backs_off:
        _interpolate(level, start, ancestors[-2], orders[-2], orders[-1])
    scores = _log10(table, (level.shares if table.backs_off else orders[-1].probabilities)[start:end])
    return _lines(names, columns, scores, _log_backoffs(table, len(orders), start, end))


def arpa_blocks(table: Table, words: Sequence[str], threads: int) -> Iterator[bytes]:
    """The file, in pieces. `words` name the symbols from FIRST_WORD on.

    Empty orders are left out, unless they came from an ARPA file: the backoffs below them then count.
    """
    text = pack_strings(["</s>", "<unk>", *words, "<s>"])
    names = _Names(text, np.concatenate([[0], np.flatnonzero(text == _LINE_END) + 1]))
    sizes = [size for size in table.sizes if size or table.backs_off]
    counts = "".join(f"ngram {length}={size + (length == 1)}\n" for length, size in enumerate(sizes, 1))
    yield f"\\data\\\n{counts}\n\\1-grams:\n".encode()
    yield _unigram_lines(table, names).tobytes()
    none = np.empty(0, np.uint32)
    orders = [_Order(np.arange(table.symbols, dtype=np.uint32), none, table.unigrams.copy(), none)]
    for length, size in enumerate(sizes[1:], 2):
        yield f"\n\\{length}-grams:\n".encode()
        level = extensions(table, length - 1, 0, sizes[length - 2])
        firsts = np.insert(np.cumsum(level.fanouts, dtype=np.uint32), 0, 0)
        orders.append(_Order(level.words, firsts, np.empty(size, np.float32), np.empty(size, np.uint32)))
        lines = partial(_ngram_lines, table, names, level, orders)
        for block in ordered_map(lines, range(0, size, _CHUNK), threads):
            yield block.tobytes()
    yield b"\n\\end\\\n"
