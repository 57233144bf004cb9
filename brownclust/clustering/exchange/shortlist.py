"""Each word's likeliest classes, by a quick single-precision estimate of the gain of moving it there."""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.exchange.partition import Partition
from brownclust.clustering.graph import AFTER, Cells, Graph, gather, new_cells
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean, step
from brownclust.runtime.machine import ordered_map

WIDTH = 8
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
    ready: np.ndarray  # (2, 2K+3, K): g(1, rows) and g(2, rows), since most of a word's counts are 1 or 2


def _add_estimate(count: float, sign: float, row: np.ndarray, logs: np.ndarray, scores: np.ndarray) -> None:
    """Add sign · g(count, row), as low log(high/low) + (low+high) log(1 + low/high): nothing cancels."""
    x, weight, log_x = np.float32(count), np.float32(sign), np.float32(np.log(count))
    for at in range(scores.size):
        low, high = (row[at], x) if row[at] < x else (x, row[at])
        z = low / (high + high + low)
        square = z * z
        series = _SERIES[0] + square * (_SERIES[1] + square * (_SERIES[2] + square * _SERIES[3]))
        scores[at] += weight * (low * abs(logs[at] - log_x) + (low + high) * z * series)


_add_estimate = step(_add_estimate, fastmath={"contract"})


@lean
def _fill_ready(snapshot: _Snapshot) -> None:
    for count in range(1, len(snapshot.ready) + 1):
        for row in range(len(snapshot.rows)):
            _add_estimate(
                float(count), 1.0, snapshot.rows[row], snapshot.logs[row], snapshot.ready[count - 1, row]
            )


@inline
def _add_g(snapshot: _Snapshot, count: int, sign: float, row: int, scores: np.ndarray) -> None:
    if count > len(snapshot.ready):
        _add_estimate(float(count), sign, snapshot.rows[row], snapshot.logs[row], scores)
    elif count > 0:
        ready = snapshot.ready[count - 1, row]
        for at in range(scores.size):
            scores[at] += np.float32(sign) * ready[at]


@lean
def _fill(
    graph: Graph, snapshot: _Snapshot, words: np.ndarray, lists: Shortlists, cells: Cells, work: np.ndarray
) -> None:
    scores, best = work[0], work[1]
    size, width = scores.size, lists.choices.shape[1]
    for word in words:
        own = gather(graph, word, snapshot.slots, cells)
        scores[:] = 0
        for side in range(2):
            total = own
            for other in cells.slots[side, : cells.sizes[side]]:
                total += cells.counts[side, other]
                _add_g(snapshot, cells.counts[side, other], 1.0, (1 - side) * size + other, scores)
            _add_g(snapshot, total, -1.0, 2 * size + side, scores)
        _add_g(snapshot, own, 1.0, 2 * size + 2, scores)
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
    snapshot = _Snapshot(
        partition.slots, rows, np.log(np.maximum(rows, 1)), np.zeros((2, *rows.shape), np.float32)
    )
    _fill_ready(snapshot)
    work = np.cumsum(
        size * (4 + np.minimum(graph.starts[AFTER, words + 1] - graph.starts[AFTER, words], size))
    )
    share = min(_CHUNK_WORK, int(work[-1]) // 8 + 1)
    chunks = np.split(words, np.searchsorted(work, np.arange(share, work[-1], share)))

    def fill(chunk: np.ndarray) -> None:
        _fill(graph, snapshot, chunk, lists, new_cells(size), np.empty((2, size), np.float32))

    for _ in ordered_map(fill, chunks, threads):
        pass
