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
_LANES = 32
BARRED = np.float32(-1e38)
"""The score of a slot that must not be chosen."""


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
        here = np.float32(logs[at])
        bend = _BEND - abs(here - rest)
        bend = bend if bend > 0 else np.float32(0)
        scores[at] += weight * ((here if here > rest else rest) + _CURVE * bend * bend)


_add_row = step(_add_row, fastmath=True)


@step
def add_estimates(logs: np.ndarray, scratch: Scratch, own: int, count: int) -> None:
    """Add to the scores `move_gains`, without its corner, for what is gathered in `scratch.cells`."""
    cells, scores, size = scratch.cells, scratch.scores, logs.shape[2]
    for side in range(2):
        rows, waiting, ones = logs[1 - side], 0, scratch.ones
        for other in cells.slots[side, : cells.sizes[side]]:
            if cells.counts[side, other] > 1:
                _add_row(scores, rows[other], cells.counts[side, other], 1.0)
            elif waiting < 3:
                ones[waiting] = other
                waiting += 1
            else:
                _add_four_ones(scores, rows[ones[0]], rows[ones[1]], rows[ones[2]], rows[other])
                waiting = 0
        for other in ones[:waiting]:
            _add_row(scores, rows[other], np.int64(1), 1.0)
    if count:
        _add_row(
            scratch.scores, logs[0, size], count, -2.0
        )  # A class's row and column have about the same sum.
    if own:
        _add_row(scores, logs[1, size], own, 1.0)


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
