"""A quick estimate, in single precision, of what a word or a class gains by joining each class."""

import math
from typing import NamedTuple

import numpy as np

from brownclust.clustering.exchange.partition import Partition
from brownclust.clustering.graph import AFTER, Cells, new_cells
from brownclust.clustering.information import f
from brownclust.clustering.team import Team, even_cuts
from brownclust.runtime.jit import inline, lean, step

_STEPS_PER_NAT = 1024
"""Logarithms are kept as 16-bit integers, so that more of them fit the cache."""
_BEND = np.float32(3.4 * _STEPS_PER_NAT)
_CURVE = np.float32(0.75 * _STEPS_PER_NAT / _BEND**2)
"""log(eᵃ + eᵇ) is near max(a, b) + _CURVE (_BEND − |a − b|)² while a and b are within _BEND of each other."""
_LANES = 32


class Scratch(NamedTuple):
    cells: Cells
    scores: np.ndarray  # (K, rounded up to whole lanes) float32
    tops: np.ndarray  # (_LANES,) float32
    lanes: np.ndarray  # (2, _LANES) int32: each lane's best slot, and its rank


def new_scratch(slots: int) -> Scratch:
    scores = np.full(slots + -slots % _LANES, -np.inf, np.float32)
    return Scratch(new_cells(slots), scores, np.empty(_LANES, np.float32), np.zeros((2, _LANES), np.int32))


@inline
def _log_steps(table: np.ndarray, count: int) -> int:
    """g(1, count), which is near log(e · count + 1)."""
    rise = f(table, count + 1) - f(table, count) if count + 1 < table.size else math.log(count) + 1
    return int(rise * _STEPS_PER_NAT)


@lean
def _fill_logs(partition: Partition, logs: np.ndarray, first: int, end: int) -> None:
    """`logs[side]` follows `counts[side]`, with a last row for the totals or for the diagonal."""
    table, size = partition.table, partition.sizes.size
    for slot in range(first, end):
        for side in range(2):
            counts, row = partition.counts[side, slot], logs[side, slot]
            for other in range(size):
                row[other] = _log_steps(table, counts[other])
        logs[0, size, slot] = _log_steps(table, partition.totals[AFTER, slot])
        logs[1, size, slot] = _log_steps(table, partition.counts[AFTER, slot, slot])


def log_counts(partition: Partition, team: Team) -> np.ndarray:
    """(2, K+1, K) uint16: all that the estimate needs of a partition."""
    size = partition.sizes.size
    logs = np.empty((2, size + 1, size), np.uint16)
    team.each(
        lambda rows: _fill_logs(partition, logs, rows.start, rows.stop),
        even_cuts(np.ones(size), team.threads),
    )
    return logs


def _add_row(scores: np.ndarray, logs: np.ndarray, count: int, times: float) -> None:
    """Add `times` · g(count, n) for each n of a row: count · log(e · n + count) is near enough."""
    weight = np.float32(times * count / _STEPS_PER_NAT)
    if count == 1:
        for at in range(logs.size):
            scores[at] += weight * np.float32(logs[at])
        return
    rest = np.float32(math.log(count - 1) * _STEPS_PER_NAT)
    for at in range(logs.size):
        here = np.float32(logs[at])
        bend = _BEND - abs(here - rest)
        bend = bend if bend > 0 else np.float32(0)
        scores[at] += weight * ((here if here > rest else rest) + _CURVE * bend * bend)


_add_row = step(_add_row, fastmath=True)


@step
def add_estimates(logs: np.ndarray, scratch: Scratch, own: int, count: int) -> None:
    """Add to the scores `move_gains`, without its corner, for what is gathered in `scratch.cells`."""
    cells, size = scratch.cells, logs.shape[2]
    for side in range(2):
        for other in cells.slots[side, : cells.sizes[side]]:
            _add_row(scratch.scores, logs[1 - side, other], cells.counts[side, other], 1.0)
    if count:
        _add_row(
            scratch.scores, logs[0, size], count, -2.0
        )  # A class's row and column have about the same sum.
    if own:
        _add_row(scratch.scores, logs[1, size], own, 1.0)


@step
def choose_best(scratch: Scratch, choices: np.ndarray) -> None:
    """Fill `choices` with slots of high score, the highest first.

    Slots are dealt into lanes, and only each lane's best competes. That needs no branch, and so vectorises.
    """
    tops, slots, ranks = scratch.tops, scratch.lanes[0], scratch.lanes[1]
    for lane in range(tops.size):
        tops[lane], ranks[lane] = -np.inf, 0
    for first in range(0, scratch.scores.size, tops.size):
        scores = scratch.scores[first:]
        for lane in range(tops.size):
            score, top, slot = scores[lane], tops[lane], slots[lane]
            slots[lane] = np.int32(first + lane) if score > top else slot
            tops[lane] = score if score > top else top
    for rival in range(tops.size):
        top = tops[rival]
        for lane in range(tops.size):
            ranks[lane] += (top > tops[lane]) | ((top == tops[lane]) & (np.int32(rival) < np.int32(lane)))
    for lane in range(tops.size):
        if ranks[lane] < choices.size:
            choices[ranks[lane]] = slots[lane]
