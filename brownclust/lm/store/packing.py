"""Packs levels into a table, in one pass and a branch at a time. `layout` describes the result."""

import io
import operator
import shutil
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from brownclust.files.scratch import ScratchFile
from brownclust.lm.store.bits import LOAD_BYTES, Whole, bit_length, put
from brownclust.lm.store.layout import BLOCK, ENTRY, ENTRY_BYTES, ROW_BYTES, ROWS_AT, TOP_ENTRY_BYTES, Row
from brownclust.lm.store.levels import Level
from brownclust.lm.store.numbering import Numbering
from brownclust.lm.store.table import Table
from brownclust.runtime.jit import inline, kernel
from brownclust.runtime.machine import ordered_map

FINE = 20
"""The precision that changes no probability by more than about one part in a million."""
_PIECE = 1 << 16
"""So many nodes are packed at once, in the processor's cache."""
_DOUBLE_PRECISION = 52
_MOST_RECORD_BITS = 3 * 32
_Buffer = ScratchFile | io.BytesIO


class _Nodes(NamedTuple):
    """Consecutive nodes of one row. All are uint32."""

    words: np.ndarray
    weight_codes: np.ndarray
    context_codes: np.ndarray  # 0 for a node that is no context
    fanouts: np.ndarray


@inline
def _rounded(value: float, precision: int) -> float:
    """The nearest number with `precision` bits after its leading one."""
    dropped = _DOUBLE_PRECISION - precision
    bits = np.float64(value).view(np.int64) + (1 << (dropped - 1))
    return np.int64(bits >> dropped << dropped).view(np.float64)


@inline
def _repeats(level: Level, context: int, node: np.uint64) -> bool:
    """Whether a context and its one extension have the values of those before, as most do."""
    same_share = level.shares[node] == level.shares[node - np.uint64(1)]
    return same_share & (level.backoffs[context] == level.backoffs[context - 1])


@kernel
def _quantise(level: Level, precision: int, weights: np.ndarray, contexts: np.ndarray) -> None:
    """Fill in each n-gram's weight, and each context's backoff and scale.

    What is rounded is a share's ratio to the least in its context, and the odds against backing off. The
    scale then makes the shares and the backoff sum to one.
    """
    end = np.uint64(0)
    for context in range(level.fanouts.size):
        start, end = end, end + np.uint64(level.fanouts[context])
        if context and end - start == 1 == level.fanouts[context - 1] and _repeats(level, context, start):
            weights[start] = weights[start - np.uint64(1)]
            contexts[context, 0], contexts[context, 1] = contexts[context - 1, 0], contexts[context - 1, 1]
            continue
        least, mass = np.inf, 0.0
        for at in range(start, end):
            mass += level.shares[at]
            least = min(least, level.shares[at]) if level.shares[at] > 0 else least
        total = 0.0
        for at in range(start, end):
            weights[at] = _rounded(level.shares[at] / least, precision)
            total += weights[at]
        odds = _rounded(mass / level.backoffs[context], precision + 1)
        contexts[context, 0] = 1 / (1 + odds)
        contexts[context, 1] = odds / ((1 + odds) * total) if total else 1.0


@inline
def _greatest(values: np.ndarray, start: int) -> Whole:
    greatest = np.uint32(0)
    for at in range(BLOCK):
        greatest = max(greatest, values[np.uint64(start + at)])
    return np.int64(greatest)


@kernel
def _pack_words(words: np.ndarray, width: int) -> np.ndarray:
    """Of whole blocks, which fill whole uint64."""
    packed, end = np.empty(words.size * width // 64 + 1, np.uint64), (0, np.uint64(0))
    for word in words[: words.size if width else 0]:
        end = put(packed, end, word, width)
    return packed[:-1]


@inline
def _marks(nodes: _Nodes, start: int) -> tuple[int, int, int]:
    """Of a block: a bit for each context, the last context's offset, and the number of extensions."""
    marks = extensions = last_offset = 0
    for inside in range(BLOCK):
        is_context: Whole = np.int64(nodes.context_codes[np.uint64(start + inside)] != 0)
        marks |= is_context << inside
        last_offset = max(last_offset, extensions * is_context)
        extensions += nodes.fanouts[np.uint64(start + inside)]
    return marks, last_offset, extensions


@kernel
def _pack_records(nodes: _Nodes, written: int, first: int, directory: np.ndarray) -> np.ndarray:
    """The records of whole blocks, which follow `written` uint64. `first` is the nodes' first extension."""
    records, size = np.empty(nodes.words.size * _MOST_RECORD_BITS // 64 + 1, np.uint64), 0
    for block in range(directory.size):
        start, entry = block * BLOCK, directory[block]
        weight_bits = bit_length(_greatest(nodes.weight_codes, start))
        context_bits = bit_length(_greatest(nodes.context_codes, start))
        marks, last_offset, extensions = _marks(nodes, start) if context_bits else (0, 0, 0)
        offset_bits = bit_length(last_offset)
        entry.records = (written + size) << 24 | offset_bits << 16 | context_bits << 8 | weight_bits
        entry.contexts, entry.first = marks, first
        end, offset = (64 * size, np.uint64(0)), 0
        for at in range(np.uint64(start), np.uint64(start + BLOCK)):
            end = put(records, end, nodes.weight_codes[at], weight_bits)
            if marks:
                is_context = np.int64(nodes.context_codes[at] != 0)
                context = nodes.context_codes[at] | offset << context_bits
                end = put(records, end, context * is_context, (context_bits + offset_bits) * is_context)
                offset += nodes.fanouts[at]
        put(records, end, 0, 0)
        size, first = (end[0] + 63) // 64, first + extensions
    return records[:size]


@kernel
def _runs(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of equal rows starts, and each row's run."""
    values, width = rows.ravel(), rows.shape[1]
    changed, runs, starts = (
        np.empty(values.size, np.bool_),
        np.empty(len(rows), np.intp),
        np.empty(len(rows) + 1, np.intp),
    )
    changed[:width] = True
    later, flags = values[width:], changed[width:]
    for at in range(later.size):
        flags[at] = later[at] != values[at]
    count = np.uint64(0)
    for row in range(len(rows)):
        first = np.uint64(row * width)  # A row has one to three values.
        starts[count] = row
        count += np.uint64(
            changed[first] | changed[first + np.uint64(width >> 1)] | changed[first + np.uint64(width - 1)]
        )
        runs[row] = count - np.uint64(1)
    return starts[:count], runs


def _codes(codebook: Numbering, rows: np.ndarray) -> np.ndarray:
    """Most n-grams were seen once and have their neighbour's values, so only the changes are looked up."""
    starts, runs = _runs(rows)
    return codebook.add(rows.take(starts, axis=0)).take(runs)


def _buffer(spill: bool) -> _Buffer:
    return ScratchFile() if spill else io.BytesIO()


class _RowWriter:
    """The sections of one row, as they grow."""

    def __init__(self, word_bits: int, top: bool, neutral_backoff: float, spill: bool) -> None:
        self._word_bits, self._entry_bytes = word_bits, TOP_ENTRY_BYTES if top else ENTRY_BYTES
        self._words, self._records, self._directory = _buffer(spill), _buffer(spill), _buffer(spill)
        self._weights, self._contexts = Numbering(1), Numbering(3)
        self._weights.add(np.ones((1, 1), np.float32).view(np.uint32))  # The commonest takes no bits.
        self._contexts.add(np.array([[neutral_backoff, 1, 0]], np.float32).view(np.uint32))
        self._held = _Nodes(*np.empty((len(_Nodes._fields), 0), np.uint32))
        self._size = self._first = 0

    def add(self, words: np.ndarray, weights: np.ndarray | None, contexts: np.ndarray | None) -> None:
        """Unigrams have no weights, and the top order no contexts."""
        for start in range(0, words.size, _PIECE):
            piece = slice(start, start + _PIECE)
            weight_codes = context_codes = fanouts = np.zeros(words[piece].size, np.uint32)
            if weights is not None:
                weight_codes = _codes(self._weights, weights[piece].view(np.uint32).reshape(-1, 1))
            if contexts is not None:
                context_codes, fanouts = _codes(self._contexts, contexts[piece]), contexts[piece, 2]
            self._write(_Nodes(words[piece], weight_codes, context_codes, fanouts))
        self._size += words.size

    def _write(self, added: _Nodes) -> None:
        """Write whole blocks, and hold the rest."""
        arrays = [np.concatenate(pair) for pair in zip(self._held, added, strict=True)]
        directory = np.empty(arrays[0].size // BLOCK, ENTRY)
        nodes = _Nodes(*(array[: BLOCK * directory.size] for array in arrays))
        self._held = _Nodes(*(array[BLOCK * directory.size :].copy() for array in arrays))
        self._words.write(_pack_words(nodes.words, self._word_bits).data)
        self._records.write(_pack_records(nodes, self._records.tell() // 8, self._first, directory).data)
        self._directory.write(
            directory.view(np.uint8).reshape(-1, ENTRY_BYTES)[:, : self._entry_bytes].tobytes()
        )
        self._first += int(nodes.fanouts.sum())

    def move_to(self, stream: _Buffer) -> Row:
        """Append the sections to the table's bytes."""
        self._write(_Nodes(*np.zeros((len(_Nodes._fields), -self._size % BLOCK), np.uint32)))
        weights, contexts = (io.BytesIO(book.rows.tobytes()) for book in (self._weights, self._contexts))
        offsets = []
        for section in (self._words, weights, contexts, self._records, self._directory):
            offsets.append(stream.tell())
            with section:
                section.seek(0)
                shutil.copyfileobj(section, stream)
        return Row(self._size, self._word_bits, self._entry_bytes, *offsets)


class Packer:
    """Makes a table from branches. A branch is the levels that grow from a run of first symbols.

    `precision` is the number of bits kept of each value, or None to keep all. Probabilities sum to one at any
    precision. With `spill` the bytes are kept in temporary files. They do not depend on that, nor on where
    the branches are cut. A table that `backs_off` holds an ARPA file's logarithms, always as they are.
    """

    def __init__(
        self,
        symbols: int,
        order: int,
        precision: int | None = FINE,
        *,
        spill: bool = False,
        backs_off: bool = False,
        threads: int = 1,
    ) -> None:
        self._workers = threads if threads > 1 else 0
        self._precision = None if backs_off else precision
        self._symbols, self._spill, self._backs_off = symbols, spill, backs_off
        self._bigrams = np.empty(0, np.uint32), np.empty(0, np.float32)  # Words and weights, not yet written
        word_bits = [0] + [(symbols - 1).bit_length()] * (order - 1)  # A unigram's node is its symbol.
        self._rows = [
            _RowWriter(bits, row == order - 1, 0.0 if backs_off else 1.0, spill)
            for row, bits in enumerate(word_bits)
        ]

    def add(self, levels: Sequence[Level]) -> None:
        """The branch of the next `levels[0].fanouts.size` symbols."""
        if levels:
            self.add_bigrams(levels[0])
            self.add_longer(levels[1:])

    def add_bigrams(self, level: Level) -> None:
        """The first level of a branch. `add_longer` must then extend all of these bigrams."""
        weights, contexts = self._values(level)
        self._rows[0].add(np.zeros(level.fanouts.size, np.uint32), None, contexts)
        self._bigrams = level.words, weights
        if len(self._rows) == 2:
            self._rows[1].add(*self._bigrams, None)

    def add_longer(self, levels: Sequence[Level]) -> None:
        """The levels that grow from the next `levels[0].fanouts.size` bigrams, since a branch may be
        large."""
        if not levels:
            return
        (words, weights), size = self._bigrams, levels[0].fanouts.size
        self._bigrams = words[size:], weights[size:]
        words, weights = words[:size], weights[:size]
        jobs = []
        for row, level in zip(self._rows[1:-1], levels, strict=True):
            longer_weights, contexts = self._values(level)
            jobs.append(partial(row.add, words, weights, contexts))
            words, weights = level.words, longer_weights
        jobs.append(partial(self._rows[-1].add, words, weights, None))
        list(ordered_map(operator.call, jobs[::-1], self._workers))  # The longest are the most.

    def _values(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """The weights, and the bits of each context's (backoff, scale, fanout)."""
        weights, contexts = level.shares, np.empty((level.fanouts.size, 3), np.float32)
        if self._precision is None:
            contexts[:, 0], contexts[:, 1] = level.backoffs + np.float32(0), 1  # Adding turns −0 to 0.
        else:
            weights = np.empty(level.shares.size, np.float32)
            _quantise(level, self._precision, weights, contexts)
        contexts.view(np.uint32)[:, 2] = level.fanouts
        return weights, contexts.view(np.uint32)

    def finish(self, unigrams: np.ndarray) -> Table:
        """`unigrams` has each symbol's whole probability."""
        with _buffer(self._spill) as stream:
            stream.write(bytes(ROWS_AT + ROW_BYTES * len(self._rows)))
            rows = [row.move_to(stream) for row in self._rows]
            stream.write(bytes(LOAD_BYTES))
            rows[0] = rows[0]._replace(size=self._symbols)
            stream.seek(0)
            stream.write(np.array([len(rows), self._backs_off, *np.ravel(rows)], "<i8").data)
            if isinstance(stream, io.BytesIO):
                return Table(np.frombuffer(stream.getvalue(), np.uint8), unigrams)
            stream.flush()
            return Table(np.asarray(np.memmap(stream, np.uint8, "r")), unigrams)


def pack(
    unigrams: np.ndarray,
    levels: Sequence[Level],
    precision: int | None = FINE,
    *,
    backs_off: bool = False,
    threads: int = 1,
) -> Table:
    """The table of whole levels. See `Packer`."""
    packer = Packer(unigrams.size, len(levels) + 1, precision, backs_off=backs_off, threads=threads)
    packer.add(levels)
    return packer.finish(unigrams)
