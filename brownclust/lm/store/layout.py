"""Where things are in a table's bytes, and how kernels read one node. `levels` defines the terms.

The bytes start with a header of int64: the order, whether the table backs off, and then a `Row` for each
length of n-gram. A row has five sections:

- words: each node's last symbol, in just enough bits. A context's extensions lie together, sorted.
- weights: a codebook of float32. A node's share is its weight times its context's scale. Within a context
  Kneser-Ney's shares are in the ratios of discounted counts, so a few weights serve all contexts.
- contexts: a codebook of (backoff, scale, fanout).
- records: for each node, the code of its weight; and then, only if it is a context, the code of that and
  where its extensions start. Each block of 64 nodes has its own three widths for these.
- directory: for each block, where its records start and their widths; and then, below the top order, a bit
  for each node that is a context, and the block's first extension.
"""

from typing import NamedTuple

import numpy as np

from brownclust.lm.store.bits import Whole, choose, count_ones, field, load, load_float
from brownclust.runtime.jit import inline

BLOCK_BITS = 6
BLOCK = 1 << BLOCK_BITS
ORDER_AT, BACKS_OFF_AT, ROWS_AT = 0, 8, 16
ENTRY = np.dtype([("records", "<i8"), ("contexts", "<i8"), ("first", "<u4")])
"""A block in the directory. `records` has an offset in uint64, above three widths of a byte each."""
ENTRY_BYTES, TOP_ENTRY_BYTES = ENTRY.itemsize, 8
WEIGHT_BYTES, CONTEXT_BYTES = 4, 12
_WIDTH, _UINT32 = 0x3F, 0xFFFFFFFF  # Masks


class Row(NamedTuple):
    """The n-grams of one length. The sections are given by their offsets in bytes."""

    size: int
    word_bits: int
    entry_bytes: int
    words: int
    weights: int
    contexts: int
    records: int
    directory: int


ROW_BYTES = 8 * len(Row._fields)


class Address(NamedTuple):
    """Where a node's record is."""

    bit: int
    widths: int  # A byte each for the weight's code, the context's code and the offset
    first: int  # The first extension of the node's block, to which the offset is added


class Record(NamedTuple):
    weight: int  # Where it is in the codebook, in the table's bytes
    context: int  # Likewise
    first: int


class Context(NamedTuple):
    """Its extensions are the `fanout` nodes from `first` on."""

    backoff: np.float32
    scale: np.float32
    first: Whole
    fanout: Whole


@inline
def row_of(data: np.ndarray, row: int) -> Row:
    """Row n has the n-grams with n symbols of context."""
    at = ROWS_AT + row * ROW_BYTES
    size, word_bits, entry_bytes = load(data, at), load(data, at + 8) & 63, load(data, at + 16)
    words, weights, contexts = load(data, at + 24), load(data, at + 32), load(data, at + 40)
    return Row(
        size, word_bits, entry_bytes, words, weights, contexts, load(data, at + 48), load(data, at + 56)
    )


@inline
def word_bit(row: Row, node: int) -> int:
    return 8 * row.words + node * row.word_bits


@inline
def word_of(data: np.ndarray, row: Row, node: int) -> int:
    return field(data, word_bit(row, node), row.word_bits)


@inline
def entry_of(row: Row, node: int) -> int:
    """The offset of the node's block in the directory."""
    return row.directory + (node >> BLOCK_BITS) * row.entry_bytes


@inline
def is_context(data: np.ndarray, row: Row, node: int) -> int:
    """1 if the node, which is below the top order, has an extension or a backoff; else 0."""
    return (load(data, entry_of(row, node) + 8) >> (node & (BLOCK - 1))) & 1


@inline
def address_of(data: np.ndarray, row: Row, node: int) -> Address:
    """A node that is no context gets no width for one. It so has code 0, which changes no probability."""
    entry, inside = entry_of(row, node), node & (BLOCK - 1)
    records, marks = load(data, entry), load(data, entry + 8)
    weight_bits, context_bits = records & _WIDTH, ((records >> 8) & _WIDTH) + ((records >> 16) & _WIDTH)
    before = inside * weight_bits + count_ones(marks & ((1 << inside) - 1)) * context_bits
    widths = choose((marks >> inside) & 1 != 0, records, weight_bits)
    return Address(8 * row.records + 64 * (records >> 24) + before, widths, load(data, entry + 16) & _UINT32)


@inline
def record_at(data: np.ndarray, row: Row, address: Address) -> Record:
    bit, widths, first = address
    weight_bits, context_bits, offset_bits = widths & _WIDTH, (widths >> 8) & _WIDTH, (widths >> 16) & _WIDTH
    weight = field(data, bit, weight_bits)
    context = field(data, bit + weight_bits, context_bits)
    offset = field(data, bit + weight_bits + context_bits, offset_bits)
    return Record(row.weights + WEIGHT_BYTES * weight, row.contexts + CONTEXT_BYTES * context, first + offset)


@inline
def context_at(data: np.ndarray, at: int, first: int) -> Context:
    floats, fanout = load(data, at), load(data, at + 8) & _UINT32
    backoff, scale = np.int32(floats).view(np.float32), np.int32(floats >> 32).view(np.float32)
    return Context(backoff, scale, first, fanout)


@inline
def context_of(data: np.ndarray, row: Row, node: int) -> Context:
    record = record_at(data, row, address_of(data, row, node))
    return context_at(data, record.context, record.first)


@inline
def weight_of(data: np.ndarray, row: Row, node: int) -> np.float32:
    return load_float(data, record_at(data, row, address_of(data, row, node)).weight)
