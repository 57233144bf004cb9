"""Writes a table as an ARPA file: log10 probabilities and back-off weights."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.files.archive import pack_strings
from brownclust.lm.store.table import Table
from brownclust.runtime.jit import inline, kernel
from brownclust.runtime.machine import ordered_map

_RESERVED = re.compile(r"\\*(?:<s>|</s>|<unk>|<UNK>)")  # KenLM takes <UNK> for <unk>.
_CHUNK = 1 << 15
_DECIMALS = 7
_NUMBER_BYTES = 12
_NEVER = -99.0
_TAB, _LINE_END, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def escape(word: str) -> str:
    """A word spelled like one of ARPA's marks, or like such a word escaped, gets a backslash in front."""
    return "\\" + word if word[-1] == ">" and _RESERVED.fullmatch(word) else word


class _Names(NamedTuple):
    text: np.ndarray  # Each symbol's name and a line end; last comes the start mark's
    offsets: np.ndarray


class _Order(NamedTuple):
    """The n-grams of one length, from node `start` on."""

    start: int
    probabilities: np.ndarray
    suffixes: np.ndarray  # The node of each without its oldest id


@kernel
def _interpolate(table: Table, nodes: np.ndarray, parents: np.ndarray, lower: _Order, level: _Order) -> None:
    """Fill in these nodes' suffixes and whole probabilities."""
    for at in range(nodes.size):
        gram, parent = table.grams[nodes[at]], parents[at]
        suffix = np.int64(gram.word)
        if lower.start:
            context = lower.suffixes[parent - lower.start]
            suffix = np.int64(table.contexts[context].first)
            size = np.int64(table.contexts[context + 1].first) - suffix
            while size > 1:
                suffix += (size >> 1) * (table.grams[suffix + (size >> 1)].word <= gram.word)
                size -= size >> 1
        level.suffixes[nodes[at] - level.start] = suffix
        backed_off = table.contexts[parent].backoff * np.float64(lower.probabilities[suffix - lower.start])
        level.probabilities[nodes[at] - level.start] = gram.share + backed_off


@inline
def _put_logarithm(text: np.ndarray, at: int, value: float) -> int:
    """Write a number from -99 to 0, and return where it ends."""
    units = np.uint32(min(max(-value, 0.0), -_NEVER) * 10**_DECIMALS + 0.5)
    if not units:
        text[at] = _ZERO
        return at + 1
    end = at + 3 + _DECIMALS + (units >= 10 ** (_DECIMALS + 1))
    for place in range(end - 1, at, -1):
        if place == end - 1 - _DECIMALS:
            text[place] = _POINT
        else:
            text[place] = _ZERO + units % np.uint32(10)
            units = np.uint32(units // np.uint32(10))
    text[at] = _MINUS
    return end


@kernel
def _lines(names: _Names, columns: np.ndarray, scores: np.ndarray, backoffs: np.ndarray) -> np.ndarray:
    """A line for each n-gram, whose ids are `columns[:, i]`. A back-off weight of 1 is left out."""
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
        if backoffs[line]:
            text[at] = _TAB
            at = _put_logarithm(text, at + 1, backoffs[line])
        text[at] = _LINE_END
        at += 1
    return text[:at]


def _log_backoffs(table: Table, nodes: np.ndarray) -> np.ndarray:
    """Nodes of the top order share the last context, whose backoff is 1."""
    return np.log10(table.contexts["backoff"][np.minimum(nodes, table.contexts.size - 1)], dtype=np.float64)


def _unigram_lines(table: Table, names: _Names) -> np.ndarray:
    """BOUNDARY makes two lines: the end mark has its probability, and the start mark its back-off weight."""
    nodes = np.arange(table.symbols + 1, dtype=np.uint32)
    scores = np.append(np.log10(table.grams["share"][: table.symbols], dtype=np.float64), _NEVER)
    backoffs = np.append(_log_backoffs(table, nodes[:-1]), 0.0)
    backoffs[[BOUNDARY, -1]] = backoffs[[-1, BOUNDARY]]
    return _lines(names, nodes[None], scores, backoffs)


def _ngram_lines(
    table: Table, names: _Names, firsts: np.ndarray, lower: _Order, level: _Order, start: int
) -> np.ndarray:
    end = min(start + _CHUNK, level.start + level.suffixes.size)
    ancestors = [np.arange(start, end, dtype=np.uint32)]
    while ancestors[-1][0] >= table.symbols:
        low, high = np.searchsorted(firsts, ancestors[-1][[0, -1]], "right") - 1
        parents = low + np.searchsorted(firsts[low + 1 : high + 1], ancestors[-1], "right")
        ancestors.append(parents.astype(np.uint32))
    _interpolate(table, ancestors[0], ancestors[1], lower, level)
    columns = table.grams["word"][np.array(ancestors[::-1])]
    columns[0, columns[0] == BOUNDARY] = table.symbols
    scores = np.log10(level.probabilities[start - level.start : end - level.start], dtype=np.float64)
    return _lines(names, columns, scores, _log_backoffs(table, ancestors[0]))


def arpa_blocks(table: Table, words: Sequence[str], threads: int) -> Iterator[bytes]:
    """The file, in pieces. `words` name the symbols from FIRST_WORD on. Empty orders are left out."""
    text = pack_strings(["</s>", "<unk>", *words, "<s>"])
    names = _Names(text, np.concatenate([[0], np.flatnonzero(text == _LINE_END) + 1]))
    sizes = [size for size in np.diff(table.starts).tolist() if size]
    counts = "".join(f"ngram {length}={size + (length == 1)}\n" for length, size in enumerate(sizes, 1))
    yield f"\\data\\\n{counts}\n\\1-grams:\n".encode()
    yield _unigram_lines(table, names).tobytes()
    firsts = np.ascontiguousarray(table.contexts["first"])
    lower = _Order(0, table.grams["share"][: table.symbols].copy(), np.empty(0, np.uint32))
    for length, size in enumerate(sizes[1:], 2):
        yield f"\n\\{length}-grams:\n".encode()
        level = _Order(int(table.starts[length - 1]), np.empty(size, np.float32), np.empty(size, np.uint32))
        lines = partial(_ngram_lines, table, names, firsts, lower, level)
        for block in ordered_map(lines, range(level.start, level.start + size, _CHUNK), threads):
            yield block.tobytes()
        lower = level
    yield b"\n\\end\\\n"
