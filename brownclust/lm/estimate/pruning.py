"""Prunes a model to the n-grams that are worth most.

An n-gram's *worth* estimates the log-likelihood that a new text as long as the training text would lose
without it. That text would have it about n = occurrences − D(1) times. Pruned, its probability P falls to

    Q = (backoff(h) + share(h w)) · P(w | h')

and the context's other words gain what it loses. As in Stolcke's entropy pruning (1998), both are counted:

    worth = n · (log(P / Q) − (1 − Q / P))

An n-gram is worth at least as much as any other that it is the context or the suffix of, so that it stays as
long as that one does. As in revised Kneser pruning (Siivola, Hirsimäki and Virpioja 2007), a pruned n-gram
hands its adjusted count to its suffix, which must now predict what it did.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from brownclust.lm.estimate.kneser_ney import discounts_of, smoothed, smoothed_unigrams
from brownclust.lm.estimate.ngrams import (
    Census,
    CountedBranch,
    Counts,
    ShelvedCounts,
    Symbols,
    Workshop,
    concatenated,
    context_sums,
    joined,
    without_rare,
)
from brownclust.lm.estimate.shelf import Shelf
from brownclust.lm.store.levels import Level
from brownclust.lm.store.packing import pack
from brownclust.lm.store.table import Table
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import check_room

RANKING_BYTES = 50
"""The memory that a candidate takes while those of its model are ranked."""
_SAMPLED_WORTHS = 1 << 16


class _Ranked(NamedTuple):
    """What pruning needs to know of each n-gram of one length, besides its Counts."""

    suffixes: np.ndarray  # uint32: its suffix's node
    worths: np.ndarray  # float32


def _ngrams(branches: Iterable[CountedBranch]) -> int:
    return sum(level.words.size for branch in branches for level in branch.levels)


def _commonest(branches: Iterable[CountedBranch], most: int) -> list[Counts]:
    """The branches as one, pruned by the lowest of a rising series of counts that leaves `most` n-grams."""
    held: list[CountedBranch] = []
    threshold = ngrams = 0

    def pruned(branch: CountedBranch) -> CountedBranch:
        levels = without_rare(branch.levels, [threshold] * len(branch.levels))
        return branch._replace(levels=[Counts(*map(np.copy, level)) for level in levels])

    for branch in branches:
        held.append(pruned(branch))
        ngrams += _ngrams(held[-1:])
        while ngrams > most:
            threshold += 1 + threshold // 2
            held = list(map(pruned, held))
            ngrams = _ngrams(held)
        check_room(RANKING_BYTES * ngrams, "choosing n-grams for --size", "lower it, or give --prune")
    if not held:
        return []
    _, *longer = zip(*(branch.levels for branch in held), strict=True)
    return [joined([(branch.firsts, branch.levels[0]) for branch in held]), *map(concatenated, longer)]


@kernel
def _find_suffixes(level: Counts, shorter: Counts, context_suffixes: np.ndarray) -> np.ndarray:
    """The suffix of `h w` is the n-gram that extends the suffix of h by w."""
    ends, suffixes, at = np.cumsum(shorter.fanouts), np.empty_like(level.words), 0
    for context in range(level.fanouts.size):
        suffix = context_suffixes[context]
        for _ in range(level.fanouts[context]):
            found, size = np.int64(ends[suffix] - shorter.fanouts[suffix]), np.int64(shorter.fanouts[suffix])
            while size > 1:
                half = size >> 1
                found += half * (shorter.words[found + half] <= level.words[at])
                size -= half
            suffixes[at] = found
            at += 1
    return suffixes


@kernel
def _appraise(
    level: Level, occurrences: np.ndarray, discount: float, lower: np.ndarray, ranked: _Ranked
) -> np.ndarray:
    """Fill in the worths, given the whole probabilities of the level below. Returns this level's."""
    probabilities, at = np.empty_like(level.shares), 0
    for context in range(level.fanouts.size):
        backoff = np.float64(level.backoffs[context])
        for _ in range(level.fanouts[context]):
            share, below = level.shares[at], lower[ranked.suffixes[at]]
            probabilities[at] = whole = share + backoff * below
            left = (backoff + share) * below / whole
            ranked.worths[at] = max(0.0, (occurrences[at] - discount) * (left - 1 - np.log(left)))
            at += 1
    return probabilities


@kernel
def _pass_worth_down(fanouts: np.ndarray, ranked: _Ranked, shorter: np.ndarray) -> None:
    at = 0
    for context in range(fanouts.size):
        for _ in range(fanouts[context]):
            suffix, worth = ranked.suffixes[at], ranked.worths[at]
            shorter[context] = max(shorter[context], worth)
            shorter[suffix] = max(shorter[suffix], worth)
            at += 1


@kernel
def _handed_down(adjusted: np.ndarray, suffixes: np.ndarray, kept: np.ndarray, nodes: int) -> np.ndarray:
    """What each of the shorter n-grams gains. Its adjusted count already has 1 for each longer one."""
    gains = np.zeros(nodes, np.uint32)
    for at in range(adjusted.size):
        if adjusted[at] > 1 and not kept[at]:
            gains[suffixes[at]] += adjusted[at] - np.uint32(1)
    return gains


def _rank(levels: Sequence[Counts], unigrams: np.ndarray, discounts: Sequence[np.ndarray]) -> list[_Ranked]:
    """`levels` and `discounts` are from bigrams up, and `unigrams` are probabilities."""
    ranks: list[_Ranked] = []
    lower = unigrams
    for row, (counts, discount) in enumerate(zip(levels, discounts, strict=True)):
        suffixes = _find_suffixes(counts, levels[row - 1], ranks[-1].suffixes) if row else counts.words
        ranks.append(_Ranked(suffixes, np.empty(suffixes.size, np.float32)))
        lower = _appraise(smoothed(counts, discount), counts.occurrences, discount[1], lower, ranks[-1])
    for row in range(len(levels) - 1, 0, -1):
        _pass_worth_down(levels[row].fanouts, ranks[row], ranks[row - 1].worths)
    return ranks


class Candidates:
    """The n-grams from which a pruned model is chosen: the commonest, if there are more than `most`."""

    def __init__(self, text: Symbols, thresholds: Sequence[int], most: int, workshop: Workshop) -> None:
        census = Census(text, thresholds, workshop)
        levels = _commonest(census.branches(), most)
        self.symbols, self._unigrams = text.modelled, census.unigrams
        self._unigram_discount, *self._discounts = discounts_of(census)
        ranks = _rank(levels, self._smoothed_unigrams(census.unigrams), self._discounts)
        shelf = Shelf(workshop.allowance)
        self._levels = [ShelvedCounts(level, shelf) for level in levels]
        self._suffixes = [shelf.put(ranked.suffixes) for ranked in ranks]
        self._worths = [shelf.put(ranked.worths) for ranked in ranks]
        self.ngrams = sum(level.words.size for level in levels)
        step = 1 + self.ngrams // _SAMPLED_WORTHS
        self.sample = np.concatenate([np.empty(0, np.float32), *(ranked.worths[::step] for ranked in ranks)])
        """The worths of some of the n-grams."""

    def _smoothed_unigrams(self, adjusted: np.ndarray) -> np.ndarray:
        return smoothed_unigrams(adjusted, self.symbols, self._unigram_discount)

    def table(self, least_worth: float, precision: int) -> Table:
        """The model of all unigrams, and the longer n-grams that are worth this much."""
        kept = [np.ones(self.symbols, bool), *(worths.get() >= least_worth for worths in self._worths)]
        levels, gains = [], np.zeros(kept[-1].size, np.uint32)
        for row in reversed(range(len(self._levels))):
            counts = self._levels[row].get()
            totals = counts.totals + context_sums(counts.fanouts, gains)
            counts = counts._replace(adjusted=counts.adjusted + gains, totals=totals)
            gains = _handed_down(counts.adjusted, self._suffixes[row].get(), kept[row + 1], totals.size)
            levels.append(smoothed(counts.only(kept[row], kept[row + 1]), self._discounts[row]))
        unigrams = self._unigrams + np.pad(gains, (0, self._unigrams.size - gains.size))
        return pack(self._smoothed_unigrams(unigrams), levels[::-1], precision)
