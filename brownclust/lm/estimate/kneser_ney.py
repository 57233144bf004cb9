"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998, section 3), as KenLM estimates it.

With a(·) the adjusted counts and D(a) the discount of their order for a count of 1, 2, or 3 and more:

    share(h w) = (a(h w) − D(a(h w))) / Σ_x a(h x)        backoff(h) = Σ_x D(a(h x)) / Σ_x a(h x)

Unigrams back off to the uniform distribution, which is all that an id never seen gets.
"""

from collections.abc import Callable

import numpy as np

from brownclust.errors import BrownclustError
from brownclust.lm.estimate.ngrams import Level, count_ngrams
from brownclust.lm.store.packing import pack
from brownclust.lm.store.table import ABSENT, Table
from brownclust.lm.store.version_1 import levels_of
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import check_room, ordered_map

GRAM = np.dtype([("word", "<u4"), ("share", "<f4")])
CONTEXT = np.dtype([("first", "<u4"), ("backoff", "<f4")])
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
MAX_NGRAMS = int(ABSENT) - 1


@kernel
def _add_counts_of_counts(counts: np.ndarray, totals: np.ndarray) -> None:
    for count in range(1, 5):
        total = 0
        for at in range(counts.size):
            total += counts[at] == np.uint32(count)
        totals[count] += total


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


@kernel
def _smooth(level: Level, discount: np.ndarray, first: int, grams: np.ndarray, contexts: np.ndarray) -> None:
    """Fill in a level's `grams`, which start at node `first`, and the `contexts` that they extend."""
    start = np.uint64(0)
    for context in range(level.fanouts.size):
        end = start + np.uint64(level.fanouts[context])
        total = taken = 0.0
        for at in range(start, end):
            total += level.counts[at]
            taken += discount[min(level.counts[at], np.uint32(3))]
        scale = 1 / total
        for at in range(start, end):
            count = level.counts[at]
            grams[at].word = level.words[at]
            grams[at].share = (count - discount[min(count, np.uint32(3))]) * scale
        contexts[context].first = np.uint64(first) + start
        contexts[context].backoff = taken * scale if end > start else 1.0
        start = end


def _smooth_unigrams(levels: list[Level], discount: np.ndarray, grams: np.ndarray) -> None:
    counts = np.zeros(grams.size, np.uint32)
    for level in levels:
        counts[level.words] = level.counts
    root = np.empty(1, CONTEXT)
    ids = np.arange(grams.size, dtype=np.uint32)
    _smooth(Level(ids, counts, np.array([grams.size], np.uint32)), discount, 0, grams, root)
    grams["share"] += root["backoff"][0] / grams.size


def _spread_unigrams(branches: list[list[Level]], symbols: int) -> None:
    """Make the branches' bigrams hang from every id, seen or not, so that unigram w can be node w."""
    firsts = [0, *(int(levels[0].words[0]) for levels in branches[1:]), symbols]
    for levels, first, end in zip(branches, firsts, firsts[1:], strict=False):
        fanouts = np.zeros(end - first, np.uint32)
        fanouts[levels[0].words - first] = levels[1].fanouts
        levels[1] = levels[1]._replace(fanouts=fanouts)


def _counted(
    text: np.ndarray, symbols: int, order: int, threads: int, report: Callable[[int], None]
) -> tuple[list[list[Level]], list[np.ndarray]]:
    """The branches, and each order's discounts."""
    branches, totals = [], np.zeros((order, 5), np.int64)
    done = ngrams = 0
    for windows, levels in count_ngrams(text, symbols, order, threads):
        branches.append(levels)
        for level, row in zip(levels, totals, strict=True):
            _add_counts_of_counts(level.counts, row)
            ngrams += level.words.size
        if symbols + ngrams > MAX_NGRAMS:
            raise BrownclustError(f"over {MAX_NGRAMS:,} distinct n-grams; lower --order or give less text")
        check_room(
            2 * text.nbytes + 12 * ngrams, f"an order-{order} model", "lower --order or give less text"
        )
        report(done := done + windows)
    return branches, [discounts(row) for row in totals]


def estimate(
    text: np.ndarray,
    symbols: int,
    order: int,
    threads: int = 1,
    report: Callable[[int], None] = lambda done: None,
) -> Table:
    """The model of uint32 ids below `symbols`, with BOUNDARY after each sentence and no sentence empty.

    `report` is told how many ids have been counted.
    """
    branches, discount = _counted(text, symbols, order, threads, report)
    if order > 1:
        _spread_unigrams(branches, symbols)
    sizes = np.array([[level.words.size for level in levels] for levels in branches])
    if order > 1:
        sizes[:, 0] = [levels[1].fanouts.size for levels in branches]
    starts = np.cumsum([0, symbols, *sizes.sum(0)[1:]])
    firsts = starts[:-1] + np.cumsum(sizes, 0) - sizes
    grams, contexts = np.empty(starts[-1], GRAM), np.empty(starts[-2] + 1, CONTEXT)
    contexts[-1] = (starts[-1], 1.0)
    _smooth_unigrams([levels[0] for levels in branches], discount[0], grams[:symbols])

    def smooth(branch: int) -> None:
        levels, branches[branch] = branches[branch], []
        for row in range(1, order):
            first, context = firsts[branch, row], firsts[branch, row - 1]
            _smooth(levels[row], discount[row], first, grams[first:], contexts[context:])

    # Last first, so that the counts' memory goes back to the system as fast as the table's is taken.
    for _ in ordered_map(smooth, reversed(range(len(branches))), threads if threads > 1 else 0):
        pass
    return pack(*levels_of(grams, contexts, starts))
