"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998, section 3), as KenLM estimates it.

With a(·) the adjusted counts and D(a) the discount of their order for a count of 1, 2, or 3 and more:

    share(h w) = (a(h w) − D(a(h w))) / Σ_x a(h x)        backoff(h) = 1 − Σ_x share(h x)

A pruned n-gram stays in the first sum and leaves the second, so its share goes to its context's backoff.
Unigrams back off to the uniform distribution, which is all that a symbol never seen gets.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from brownclust.lm.estimate.ngrams import (
    Census,
    Counts,
    ShelvedCounts,
    Symbols,
    Workshop,
    counts_of_counts,
    joined,
)
from brownclust.lm.estimate.shelf import Shelf
from brownclust.lm.store.levels import Level
from brownclust.lm.store.packing import FINE, Packer
from brownclust.lm.store.table import Table
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import ordered_map

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
_PACKING_BYTES = 8
"""About the memory that an n-gram takes while its table is packed."""


def discounts(totals: np.ndarray) -> np.ndarray:
    """D(0) to D(3), given how many n-grams have each adjusted count up to 4 (their equation 26).

    Class text and tiny text often have too few rare n-grams for that, and get fixed discounts.
    """
    if totals[1:4].all():
        counts, ratio = np.arange(1, 4), totals[1] / (totals[1] + 2 * totals[2])
        estimates = counts - (counts + 1) * ratio * totals[2:5] / totals[1:4]
        if (estimates > 0).all():
            return np.array([0.0, *estimates])
    return np.array(FALLBACK_DISCOUNTS)


def discounts_of(census: Census) -> list[np.ndarray]:
    """For each length from unigrams up."""
    return [discounts(row) for row in (counts_of_counts(census.unigrams.astype(np.uint32)), *census.tallies)]


@kernel
def _smooth(counts: Counts, discount: np.ndarray, level: Level) -> None:
    end = np.uint64(0)
    for context in range(counts.fanouts.size):
        start, end = end, end + counts.fanouts[context]
        total, shared = np.float64(max(counts.totals[context], np.uint32(1))), 0.0
        scale = 1 / total
        for at in range(start, end):
            discounted = counts.adjusted[at] - discount[min(counts.adjusted[at], np.uint32(3))]
            level.shares[at] = discounted * scale
            shared += discounted
        level.backoffs[context] = (total - shared) * scale


def smoothed(counts: Counts, discount: np.ndarray) -> Level:
    backoffs, shares = np.empty(counts.fanouts.size, np.float32), np.empty(counts.words.size, np.float32)
    level = Level(counts.fanouts, backoffs, counts.words, shares)
    _smooth(counts, discount, level)
    return level


def smoothed_unigrams(adjusted: np.ndarray, modelled: int, discount: np.ndarray) -> np.ndarray:
    """The whole probability of each symbol below `modelled`."""
    shares = (adjusted - discount[np.minimum(adjusted, 3)])[:modelled] / adjusted.sum()
    return (shares + (1 - shares.sum()) / modelled).astype(np.float32)


class _WaitingBranch(NamedTuple):
    """A counted branch, until the discounts are known."""

    firsts: range
    levels: list[ShelvedCounts]


def _packing_steps(waiting: deque[_WaitingBranch]) -> Iterator[tuple[Counts | None, _WaitingBranch]]:
    """Takes each branch. The first of those that share their first symbols comes with the bigrams of all."""
    taken = (waiting.popleft() for _ in range(len(waiting)))
    for firsts, group in groupby(taken, lambda branch: branch.firsts):
        leader, *others = branches = list(group)
        yield joined([(firsts, branch.levels[0].get()) for branch in branches]), leader
        for branch in others:
            yield None, branch


def estimate(text: Symbols, thresholds: Sequence[int], workshop: Workshop, precision: int = FINE) -> Table:
    """The model without the n-grams that occur no more than `thresholds` times, from bigrams up."""
    census, shelf = Census(text, thresholds, workshop), Shelf(workshop.allowance)
    waiting = deque(
        _WaitingBranch(firsts, [ShelvedCounts(counts, shelf) for counts in levels])
        for firsts, levels in census.branches()
    )
    unigram_discount, *discount = discounts_of(census)

    def smooth(step: tuple[Counts | None, _WaitingBranch]) -> tuple[Level | None, list[Level]]:
        bigrams, branch = step
        longer = [smoothed(branch.levels[row].get(), discount[row]) for row in range(1, len(thresholds))]
        return None if bigrams is None else smoothed(bigrams, discount[0]), longer

    spill = not workshop.allowance.take(_PACKING_BYTES * census.kept)
    packer, steps = Packer(text.modelled, len(thresholds) + 1, precision, spill=spill), len(waiting)
    levels = ordered_map(smooth, _packing_steps(waiting), min(workshop.workers, 1))
    for done, (bigrams, longer) in enumerate(levels, 1):
        if bigrams is not None:
            packer.add_bigrams(bigrams)
        packer.add_longer(longer)
        workshop.progress("packing n-grams", done, steps)
    return packer.finish(smoothed_unigrams(census.unigrams, text.modelled, unigram_discount))
