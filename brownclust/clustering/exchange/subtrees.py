"""The tree below the classes: each is halved again and again, down to single words."""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import Cells, Graph, gather, new_cells
from brownclust.clustering.information import f_table, g
from brownclust.clustering.objective import slots_of
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import lean, step
from brownclust.runtime.progress import Progress, paced, silent

_PASSES = 4
_LEAST_SHARE = 4
"""Each half keeps at least a quarter of its words, so V words need at most 2.4 log₂ V bits."""


class _Halves(NamedTuple):
    slots: np.ndarray  # (S,) int32: the contexts are the classes
    bits: np.ndarray  # (S,) uint8: each word's half
    counts: np.ndarray  # (2, 2, K+1) int64: by half, side and context; the last is the total
    cells: Cells
    table: np.ndarray


@step
def _shift(halves: _Halves, bit: int, sign: int) -> None:
    cells = halves.cells
    for side in range(2):
        counts = halves.counts[bit, side]
        for slot in cells.slots[side, : cells.sizes[side]]:
            counts[slot] += sign * cells.counts[side, slot]
            counts[-1] += sign * cells.counts[side, slot]


@step
def _gain(halves: _Halves, bit: int) -> float:
    cells, gain = halves.cells, 0.0
    for side in range(2):
        counts, total = halves.counts[bit, side], 0
        for slot in cells.slots[side, : cells.sizes[side]]:
            gain += g(halves.table, cells.counts[side, slot], counts[slot])
            total += cells.counts[side, slot]
        gain -= g(halves.table, total, counts[-1])
    return gain


@lean
def _halve(graph: Graph, halves: _Halves, words: np.ndarray, ends: np.ndarray, start: int) -> None:
    """Split each group of words in two by exchange, starting from alternate words."""
    for end in ends:
        group, start = words[start:end], end
        ones, least = group.size // 2, max(1, group.size // _LEAST_SHARE)
        for at in range(group.size):
            halves.bits[group[at]] = at % 2
        if group.size < 3:
            continue
        halves.counts[:] = 0
        for number in range(1 + _PASSES):  # The first pass only counts.
            moved = number == 0
            for word in group:
                bit = old = 1 if halves.bits[word] else 0
                gather(graph, word, halves.slots, halves.cells)
                if number:
                    _shift(halves, old, np.int64(-1))
                    if (ones if old else group.size - ones) > least and _gain(halves, 1 - old) > _gain(
                        halves, old
                    ) + 1e-9:
                        bit, ones, moved = 1 - old, ones + 1 - 2 * old, True
                _shift(halves, bit, np.int64(1))
                halves.bits[word] = bit
            if not moved:
                break


def balanced_suffixes(graph: Graph, labels: np.ndarray, progress: Progress = silent) -> list[str]:
    """For each word, the bits that tell it from the rest of its class."""
    slots = slots_of(labels)
    size, table = int(slots.max()) + 1, f_table(int(graph.unigrams.sum()))
    halves = _Halves(
        slots, np.zeros(slots.size, np.uint8), np.zeros((2, 2, size + 1), np.int64), new_cells(size), table
    )
    words, groups, levels = FIRST_WORD + np.arange(labels.size), labels.astype(np.int64), []
    while True:
        order = np.argsort(groups, kind="stable")
        sizes = np.unique(groups, return_counts=True)[1]
        words, sizes = words[order][np.repeat(sizes > 1, sizes)], sizes[sizes > 1]
        if not words.size:
            break
        ends = np.cumsum(sizes)
        for first, last in paced(0, ends.size):
            _halve(graph, halves, words, ends[first:last], int(ends[first] - sizes[first]))
            progress("splitting classes", labels.size - words.size, labels.size)
        levels.append(np.zeros(labels.size, np.uint8))
        levels[-1][words - FIRST_WORD] = ord("0") + halves.bits[words]
        groups = 2 * np.repeat(np.arange(sizes.size), sizes) + halves.bits[words]
    if not levels:
        return [""] * labels.size
    return [bits.decode() for bits in np.stack(levels, 1).view(f"S{len(levels)}").ravel().tolist()]
