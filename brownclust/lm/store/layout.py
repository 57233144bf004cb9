"""Where things are in a table's bytes, and how kernels read one node. `levels` defines the terms.

The bytes start with a header of int64: the order, whether the table backs off, and then a `Row` for each
length of n-gram. A row has five sections:

- words: each node's last symbol, in just enough bits. A context's extensions lie together, sorted.
- weights: a codebook of float32. A node's share is its weight times its context's scale. Within a context
  Kneser-Ney's shares are in the ratios of discounted counts, so a few weights serve all contexts.
- contexts: a codebook of (backoff, scale, fanout).
- records: for each block of 64 nodes, their codes for weights; and then, only for the nodes that are
  contexts, a code for the context and where its extensions start. Each block has its own three widths for
  these.
- directory: for each block, where its records start and their widths; and then, below the top order, a bit
  for each node that is a context, and the block's first extension.
"""

from typing import NamedTuple

import numpy as np

from brownclust.lm.store.bits import choose, count_ones, field, load, load_float, prefetch
from brownclust.runtime.jit import inline

BLOCK_BITS = 6
BLOCK = 1 << BLOCK_BITS
ORDER_AT, BACKS_OFF_AT, ROWS_AT = 0, 8, 16
ENTRY = np.dtype([("records", "<i8"), ("contexts", "<i8"), ("first", "<u4")])
"""A block in the directory. `records` has an offset in uint64, above three widths of a byte each."""
ENTRY_BYTES, TOP_ENTRY_BYTES = ENTRY.itemsize, 8
WEIGHT_BYTES, CONTEXT_BYTES = 4, 12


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
    """The bits at which a node's records start, and their widths."""

    weight: int
    weight_bits: int
    context: int
    context_bits: int
    offset_bits: int


class Context(NamedTuple):
    """Its extensions are the `fanout` nodes from `first` on."""

    backoff: float
    scale: float
    first: int
    fanout: int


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
def word_of(data: np.ndarray, row: Row, node: int) -> int:
    return field(data, 8 * row.words + node * row.word_bits, row.word_bits)


@inline
def prefetch_word(data: np.ndarray, row: Row, node: int) -> None:
    prefetch(data, (8 * row.words + node * row.word_bits) >> 3)


@inline
def halved(data: np.ndarray, row: Row, symbol: int, first: int, count: int) -> tuple[int, int]:
    """One step of a binary search among `count` nodes."""
    half = count >> 1
    return choose(word_of(data, row, first + half) <= symbol, first + half, first), count - half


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
    entry, inside = entry_of(row, node), node & (BLOCK - 1)
    records = load(data, entry)
    weight_bits, context_bits, offset_bits = records & 63, (records >> 8) & 63, (records >> 16) & 63
    start = 8 * row.records + 64 * (records >> 24)
    contexts_before = count_ones(load(data, entry + 8) & ((1 << inside) - 1))
    context = start + BLOCK * weight_bits + contexts_before * (context_bits + offset_bits)
    return Address(start + inside * weight_bits, weight_bits, context, context_bits, offset_bits)


@inline
def weight_at(data: np.ndarray, row: Row, address: Address) -> np.float32:
    return load_float(data, row.weights + WEIGHT_BYTES * field(data, address.weight, address.weight_bits))


@inline
def context_at(data: np.ndarray, row: Row, node: int, address: Address) -> Context:
    """Of a node below the top order. One that is no context gets code 0, which changes no probability."""
    code = field(data, address.context, address.context_bits) * is_context(data, row, node)
    offset = field(data, address.context + address.context_bits, address.offset_bits)
    first = np.int64(np.uint32(load(data, entry_of(row, node) + 16))) + offset
    at = row.contexts + CONTEXT_BYTES * code
    return Context(
        load_float(data, at), load_float(data, at + 4), first, np.int64(np.uint32(load(data, at + 8)))
    )
