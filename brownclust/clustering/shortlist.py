"""Each word's likeliest classes, by a quick single-precision estimate of the gain of moving it there."""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.graph import AFTER, Cells, Graph, gather, new_cells
from brownclust.clustering.partition import Partition
from brownclust.corpus.options import FIRST_WORD
from brownclust.jit import lean
from brownclust.machine import ordered_map

WIDTH = 16
_CHUNK_WORK = 1 << 26
# log((1+z)/(1−z)) / z as a polynomial in z², for z up to 1/3.
_SERIES = tuple(np.float32(term) for term in (1.9999998, 0.66674, 0.39667, 0.33370))


class Shortlists(NamedTuple):
    choices: np.ndarray  # (S, W) uint16: each word's slots to try
    lengths: np.ndarray  # (S,) uint8: how many of those are still worth trying


class _Snapshot(NamedTuple):
    """The partition's rows of counts: K for each side, the two rows of totals, and the diagonal."""

    slots: np.ndarray
    rows: np.ndarray  # (2K+3, K) float32
    logs: np.ndarray  # Their logarithms, with 0 for 0


def _add_g(count: float, sign: float, row: np.ndarray, logs: np.ndarray, scores: np.ndarray) -> None:
    """Add sign · g(count, row), as low · log(high/low) + (low+high) · log(1 + low/high), which cannot cancel."""
    x, weight, log_x = np.float32(count), np.float32(sign), np.float32(np.log(count))
    for at in range(scores.size):
        low, high = (row[at], x) if row[at] < x else (x, row[at])
        z = low / (high + high + low)
        square = z * z
        series = _SERIES[0] + square * (_SERIES[1] + square * (_SERIES[2] + square * _SERIES[3]))
        scores[at] += weight * (low * abs(logs[at] - log_x) + (low + high) * z * series)


_add_g = lean(_add_g, fastmath={"contract"})


@lean
def _fill(
    graph: Graph, snapshot: _Snapshot, words: np.ndarray, lists: Shortlists, cells: Cells, work: np.ndarray
) -> None:
    rows, logs, scores, best = snapshot.rows, snapshot.logs, work[0], work[1]
    size, width = scores.size, lists.choices.shape[1]
    for word in words:
        own = gather(graph, word, snapshot.slots, cells)
        scores[:] = 0
        for side in range(2):
            total = own
            for other in cells.slots[side, : cells.sizes[side]]:
                total += cells.counts[side, other]
                row = (1 - side) * size + other
                _add_g(float(cells.counts[side, other]), 1.0, rows[row], logs[row], scores)
            if total:
                _add_g(float(total), -1.0, rows[2 * size + side], logs[2 * size + side], scores)
        if own:
            _add_g(float(own), 1.0, rows[2 * size + 2], logs[2 * size + 2], scores)
        scores[snapshot.slots[word]] = np.inf  # A word's own class is always on its list.
        choices = lists.choices[word]
        best[:width] = -np.inf
        for slot in range(FIRST_WORD, size):
            if scores[slot] > best[width - 1]:
                at = width - 1
                while at > 0 and scores[slot] > best[at - 1]:
                    best[at], choices[at] = best[at - 1], choices[at - 1]
                    at -= 1
                best[at], choices[at] = scores[slot], slot
        lists.lengths[word] = width


def new_shortlists(symbols: int, classes: int) -> Shortlists:
    return Shortlists(np.zeros((symbols, min(WIDTH, classes)), np.uint16), np.zeros(symbols, np.uint8))


def refresh(graph: Graph, partition: Partition, words: np.ndarray, lists: Shortlists, threads: int) -> None:
    """Score these words against every class. Nothing moves meanwhile, so the threads cannot matter."""
    size = partition.sizes.size
    parts = [*partition.counts, partition.totals, np.diagonal(partition.counts[AFTER])]
    rows = np.vstack(parts, dtype=np.float32, casting="unsafe")
    snapshot = _Snapshot(partition.slots, rows, np.log(np.maximum(rows, 1)))
    work = np.cumsum(
        size * (4 + np.minimum(graph.starts[AFTER, words + 1] - graph.starts[AFTER, words], size))
    )
    step = min(_CHUNK_WORK, int(work[-1]) // 8 + 1)
    chunks = np.split(words, np.searchsorted(work, np.arange(step, work[-1], step)))

    def fill(chunk: np.ndarray) -> None:
        _fill(graph, snapshot, chunk, lists, new_cells(size), np.empty((2, size), np.float32))

    for _ in ordered_map(fill, chunks, threads):
        pass
