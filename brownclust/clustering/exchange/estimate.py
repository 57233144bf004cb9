"""A quick estimate, in single precision, of what a word or a class gains by joining each class."""

import math
from typing import NamedTuple

import numpy as np

from brownclust.clustering.exchange.partition import Partition
from brownclust.clustering.graph import AFTER, Cells, new_cells
from brownclust.clustering.information import f
from brownclust.clustering.team import Team, even_cuts
from brownclust.runtime.jit import inline, lean, step

_STEPS_PER_NAT = 256
"""Logarithms are kept as 16-bit integers, which can be added four at a time without overflow."""
_BEND = np.float32(3.4 * _STEPS_PER_NAT)
_CURVE = np.float32(0.75 * _STEPS_PER_NAT / _BEND**2)
"""log(eᵃ + eᵇ) is near max(a, b) + _CURVE (_BEND − |a − b|)² while a and b are within _BEND of each other."""
_SPARSE = 16
"""A row with at most one count in this many is quicker to take count by count than as a vector."""
_LANES = 32
BARRED = np.float32(-1e38)
"""The score of a slot that must not be chosen."""


class Logs(NamedTuple):
    """All that the estimate needs of a partition: g(1, n) for each count n, in steps."""

    rows: (
        np.ndarray
    )  # (2, K, K) uint16, as `Partition.counts`; but a sparse row has only those at its `slots`
    slots: np.ndarray  # (2, K, K / _SPARSE) uint16: where a sparse row's counts are not zero
    filled: np.ndarray  # (2, K) int64: how many of each row's counts are not zero
    totals: np.ndarray  # (K,) uint16
    loops: np.ndarray  # (K,) uint16: for each class after itself


class Scratch(NamedTuple):
    cells: Cells
    scores: np.ndarray  # (K, rounded up to whole lanes) float32
    keys: np.ndarray  # The same, for `choose_best`
    ranks: np.ndarray  # (_LANES,) int32
    ones: np.ndarray  # (3,) uint32: slots with a count of 1, waiting for a fourth


def new_scratch(slots: int) -> Scratch:
    scores = np.full(slots + -slots % _LANES, BARRED)
    return Scratch(
        new_cells(slots), scores, scores.copy(), np.zeros(_LANES, np.int32), np.zeros(3, np.uint32)
    )


@inline
def _log_steps(table: np.ndarray, count: int) -> int:
    """g(1, count), which is near log(e · count + 1)."""
    rise = f(table, count + 1) - f(table, count) if count + 1 < table.size else math.log(count) + 1
    return int(rise * _STEPS_PER_NAT)


@lean
def _fill_logs(partition: Partition, logs: Logs, first: int, end: int) -> None:
    table, size = partition.table, partition.sizes.size
    for slot in range(first, end):
        logs.totals[slot] = _log_steps(table, partition.totals[AFTER, slot])
        logs.loops[slot] = _log_steps(table, partition.counts[AFTER, slot, slot])
        for side in range(2):
            counts, row, filled = partition.counts[side, slot], logs.rows[side, slot], 0
            for other in range(size):
                filled += counts[other] > 0
            logs.filled[side, slot] = filled
            if filled > logs.slots.shape[2]:
                for other in range(size):
                    row[other] = _log_steps(table, counts[other])
                continue
            at = 0
            for other in range(size):
                if counts[other]:
                    logs.slots[side, slot, at], row[at] = other, _log_steps(table, counts[other])
                    at += 1


def log_counts(partition: Partition, team: Team) -> Logs:
    size = partition.sizes.size
    rows, slots = np.empty((2, size, size), np.uint16), np.empty((2, size, size // _SPARSE), np.uint16)
    logs = Logs(
        rows, slots, np.empty((2, size), np.int64), np.empty(size, np.uint16), np.empty(size, np.uint16)
    )
    jobs = even_cuts(np.ones(size), team.threads)
    team.each(lambda job: _fill_logs(partition, logs, job.start, job.stop), jobs)
    return logs


@inline
def _log_sum(one: np.float32, other: np.float32) -> np.float32:
    """log(eᵃ + eᵇ) of two logarithms in steps, roughly."""
    bend = _BEND - abs(one - other)
    bend = bend if bend > 0 else np.float32(0)
    return (one if one > other else other) + _CURVE * bend * bend


@step
def _add_four_ones(scores: np.ndarray, a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> None:
    """Add g(1, n) for each n of four rows. Most of a word's counts are 1."""
    for at in range(a.size):
        scores[at] += np.float32(1 / _STEPS_PER_NAT) * np.float32(np.uint16(a[at] + b[at] + c[at] + d[at]))


def _add_row(scores: np.ndarray, logs: np.ndarray, count: int, times: float) -> None:
    """Add `times` · g(count, n) for each n of a row: count · log(e · n + count) is near enough."""
    weight = np.float32(times * count / _STEPS_PER_NAT)
    if count == 1:
        for at in range(logs.size):
            scores[at] += weight * np.float32(logs[at])
        return
    rest = np.float32(math.log(count - 1) * _STEPS_PER_NAT)
    for at in range(logs.size):
        scores[at] += weight * _log_sum(np.float32(logs[at]), rest)


_add_row = step(_add_row, fastmath=True)


@inline
def _add_sparse_row(scores: np.ndarray, logs: np.ndarray, slots: np.ndarray, count: int) -> None:
    """The same as `_add_row`, less what that adds where n is zero."""
    weight = np.float32(count / _STEPS_PER_NAT)
    if count == 1:
        for at in range(slots.size):
            scores[slots[at]] += weight * np.float32(logs[at])
        return
    rest = np.float32(math.log(count - 1) * _STEPS_PER_NAT)
    at_zero = _log_sum(np.float32(0), rest)
    for at in range(slots.size):
        scores[slots[at]] += weight * (_log_sum(np.float32(logs[at]), rest) - at_zero)


@step
def add_estimates(logs: Logs, scratch: Scratch, own: int, count: int) -> None:
    """Add to the scores `move_gains`, without its corner, for what is gathered in `scratch.cells`."""
    cells, scores, ones = scratch.cells, scratch.scores, scratch.ones
    for side in range(2):
        rows, slots, waiting = logs.rows[1 - side], logs.slots[1 - side], 0
        for other in cells.slots[side, : cells.sizes[side]]:
            pairs, filled = cells.counts[side, other], logs.filled[1 - side, other]
            if filled <= slots.shape[1]:
                _add_sparse_row(scores, rows[other], slots[other, :filled], pairs)
            elif pairs > 1:
                _add_row(scores, rows[other], pairs, 1.0)
            elif waiting < ones.size:
                ones[waiting] = other
                waiting += 1
            else:
                _add_four_ones(scores, rows[ones[0]], rows[ones[1]], rows[ones[2]], rows[other])
                waiting = 0
        for other in ones[:waiting]:
            _add_row(scores, rows[other], cells.counts[side, other], 1.0)
    if count:
        _add_row(scores, logs.totals, count, -2.0)  # A class's row and column have about the same sum.
    if own:
        _add_row(scores, logs.loops, own, 1.0)


@step
def choose_best(scratch: Scratch, choices: np.ndarray) -> None:
    """Fill `choices` with slots of high score, the highest first.

    Slots are dealt into lanes, and only each lane's best competes. That needs no branch, and so vectorises.
    A score's last bits are given over to its slot's number in the lane, so that the two travel together.
    """
    keys, ranks = scratch.keys, scratch.ranks
    score_bits, key_bits = scratch.scores.view(np.int32), keys.view(np.int32)
    mask = 0
    while mask * _LANES < keys.size:
        mask = 2 * mask + 1
    for slot in range(keys.size):
        key_bits[slot] = score_bits[slot] & ~mask | np.uint32(slot) // np.uint32(_LANES)

    size = keys.size
    while size > _LANES:  # Fold the upper half of every lane onto the lower.
        half = (size // _LANES + 1) // 2 * _LANES
        upper, size = keys[half:size], half
        for at in range(upper.size):
            keys[at] = upper[at] if upper[at] > keys[at] else keys[at]

    ranks[:] = 0
    for rival in range(ranks.size):
        top = keys[rival]
        for lane in range(ranks.size):
            ranks[lane] += (top > keys[lane]) | ((top == keys[lane]) & (np.int32(rival) < np.int32(lane)))
    for lane in range(ranks.size):
        if ranks[lane] < choices.size:
            choices[ranks[lane]] = (key_bits[lane] & mask) * _LANES + lane
