"""Counts the n-grams of a text, with Kneser-Ney's adjusted counts, and leaves out the rare ones.

Each sentence is closed by BOUNDARY, which is the start mark where an n-gram begins with it, and the end mark
otherwise. An n-gram's *adjusted count* is the number of distinct symbols seen before it; at the top order and
after a start mark it is its number of occurrences.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.errors import BrownclustError
from brownclust.lm.estimate.shelf import Allowance, Shelf
from brownclust.lm.estimate.windows import Branch, KeyLayout, deal, read_field, take_sorted
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import ordered_map
from brownclust.runtime.progress import Progress

MAX_NGRAMS = (1 << 32) - 2
TALLIED = 5
"""The discounts depend on how many n-grams have each adjusted count below this."""
_ENDED = np.uint32(0xFFFFFFFF)


class Symbols(NamedTuple):
    """A text as the symbols of one model: its words' ids, or their classes."""

    blocks: Iterable[np.ndarray]
    """uint32, with BOUNDARY after each sentence and no sentence empty."""
    occurrences: np.ndarray
    """int64: how often the text has each symbol."""
    modelled: int
    """Symbols from this one on are outside the vocabulary: the n-grams that hold one are pruned."""


class Counts(NamedTuple):
    """Distinct n-grams of one length in sorted order, and the contexts that they extend. All are uint32."""

    fanouts: np.ndarray  # For each context: how many of these n-grams extend it
    totals: np.ndarray  # For each context: the sum of its n-grams' adjusted counts, the pruned ones included
    words: np.ndarray  # Each n-gram's last symbol
    adjusted: np.ndarray
    occurrences: np.ndarray

    def only(self, contexts: np.ndarray, ngrams: np.ndarray) -> "Counts":
        """Keep what these two masks say. The context of an n-gram that is kept must be kept."""
        kept_contexts, kept = np.flatnonzero(contexts), np.flatnonzero(ngrams)
        return Counts(
            context_sums(self.fanouts, ngrams).take(kept_contexts),
            self.totals.take(kept_contexts),
            *(array.take(kept) for array in (self.words, self.adjusted, self.occurrences)),
        )


class ShelvedCounts:
    """Counts that wait to be smoothed. That needs no occurrences, so they are not kept."""

    def __init__(self, counts: Counts, shelf: Shelf) -> None:
        arrays = (counts.fanouts, counts.totals, counts.words, counts.adjusted)
        self._arrays = [shelf.put(array) for array in arrays]

    def get(self) -> Counts:
        fanouts, totals, words, adjusted = (array.get() for array in self._arrays)
        return Counts(fanouts, totals, words, adjusted, occurrences=adjusted)


class CountedBranch(NamedTuple):
    firsts: range
    """The contexts of its bigrams. Neighbouring branches have the same, or none in common."""
    levels: list[Counts]
    """From bigrams up."""


@kernel
def add_tally(symbols: np.ndarray, tally: np.ndarray) -> None:
    """Unlike `np.bincount`, makes no 64-bit copy of the symbols."""
    for symbol in symbols:
        tally[symbol] += 1


@kernel
def context_sums(fanouts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of each context's values. Running totals spare a loop whose length cannot be predicted."""
    running, total = np.zeros(values.size + 1, np.uint32), 0
    for at in range(values.size):
        total += values[at]
        running[at + 1] = total
    sums, end = np.empty_like(fanouts), np.uint64(0)
    for context in range(fanouts.size):
        start, end = end, end + fanouts[context]
        sums[context] = running[end] - running[start]
    return sums


@kernel
def counts_of_counts(adjusted: np.ndarray) -> np.ndarray:
    totals = np.zeros(TALLIED, np.int64)
    for count in range(1, TALLIED):
        total = np.uint32(0)
        for at in range(adjusted.size):
            total = np.uint32(total + (adjusted[at] == np.uint32(count)))
        totals[count] = total
    return totals


class _Windows(NamedTuple):
    """A branch's windows in sorted order, as their n-grams grow. All are uint32."""

    before: np.ndarray  # The symbol before each
    nodes: np.ndarray  # The n-gram that each has matched so far, or _ENDED once past an end mark
    words: np.ndarray  # The symbol that comes next in each


@kernel
def _extend(windows: _Windows, plain: int, last_after: np.ndarray, level: Counts) -> int:
    """Lengthen every window's n-gram by one symbol. Returns the number of distinct n-grams.

    The first `plain` windows count as occurrences. `last_after[s]` is the last n-gram seen after s.
    """
    size = adjusted = occurrences = np.uint32(0)
    last_context = last_word = _ENDED
    for window in range(windows.nodes.size):
        context, word, before = windows.nodes[window], windows.words[window], windows.before[window]
        if context == _ENDED:
            continue
        same = np.uint32((context == last_context) & (word == last_word))
        size = np.uint32(size + np.uint32(1) - same)
        counted = True
        if window >= plain:
            counted = last_after[before] != size
            last_after[before] = size
        adjusted = np.uint32(adjusted * same + counted)
        occurrences = np.uint32(occurrences * same + np.uint32(1))
        node = np.uint32(size - np.uint32(1))
        level.words[node], level.adjusted[node], level.occurrences[node] = word, adjusted, occurrences
        level.fanouts[context] += np.uint32(1) - same
        windows.nodes[window] = node | _ENDED * np.uint32(word == BOUNDARY)
        last_context, last_word = context, word
    return int(size)


def _count_branch(branch: Branch, layout: KeyLayout, symbols: int) -> list[Counts]:
    keys = take_sorted(branch, layout, symbols)
    windows = _Windows(*np.empty((len(_Windows._fields), keys.shape[1]), np.uint32))
    read_field(keys, layout.field(layout.order), windows.before)
    read_field(keys, layout.field(0), windows.nodes)
    openings = int(np.searchsorted(windows.nodes, np.uint32(BOUNDARY), "right"))
    windows.nodes[:] -= np.uint32(branch.firsts.start)
    levels, contexts = [], len(branch.firsts)
    for position in range(1, layout.order):
        read_field(keys, layout.field(position), windows.words)
        fanouts, ngrams = np.zeros(contexts, np.uint32), np.empty((3, keys.shape[1]), np.uint32)
        plain = keys.shape[1] if position == layout.order - 1 else openings
        contexts = _extend(windows, plain, np.zeros(symbols, np.uint32), Counts(fanouts, fanouts, *ngrams))
        words, adjusted, occurrences = ngrams[:, :contexts]
        levels.append(Counts(fanouts, context_sums(fanouts, adjusted), words, adjusted, occurrences))
    return levels


def without_rare(levels: Sequence[Counts], thresholds: Sequence[int]) -> list[Counts]:
    """Less the n-grams that occur no more often than their level's threshold. Thresholds must not fall."""
    pruned, contexts = [], np.ones(levels[0].fanouts.size, bool)
    for level, threshold in zip(levels, thresholds, strict=True):
        ngrams = level.occurrences > threshold
        pruned.append(level.only(contexts, ngrams) if threshold else level)
        contexts = ngrams
    return pruned


def _within_vocabulary(branch: CountedBranch, modelled: int) -> CountedBranch:
    firsts = branch.firsts
    pruned, contexts = [], np.arange(firsts.start, firsts.stop) < modelled
    for level in branch.levels:
        ngrams = np.repeat(contexts, level.fanouts) & (level.words < modelled)
        pruned.append(level.only(contexts, ngrams))
        contexts = ngrams
    return CountedBranch(range(firsts.start, min(firsts.stop, modelled)), pruned)


class Workshop(NamedTuple):
    """The means with which a model is counted. They never change it."""

    allowance: Allowance
    threads: int
    progress: Progress

    @property
    def workers(self) -> int:
        """For `ordered_map`."""
        return self.threads if self.threads > 1 else 0


class Census:
    """Counts a text's n-grams. The attributes are complete once `branches` has ended."""

    def __init__(self, text: Symbols, thresholds: Sequence[int], workshop: Workshop) -> None:
        """`thresholds` are for `without_rare`, one for each length from bigrams up."""
        self._text, self._thresholds, self._workshop = text, thresholds, workshop
        self.unigrams = np.zeros_like(text.occurrences) if thresholds else text.occurrences
        """Each symbol's adjusted count."""
        self.tallies = np.zeros((len(thresholds), TALLIED), np.int64)
        """From bigrams up: how many n-grams have each adjusted count."""
        self.kept = text.modelled
        """How many n-grams are left after pruning."""

    def branches(self) -> Iterator[CountedBranch]:
        """In order of symbol. A model of unigrams has none."""
        if not self._thresholds:
            return
        text, workshop = self._text, self._workshop
        symbols = text.occurrences.size
        layout = KeyLayout(len(self._thresholds) + 1, (symbols - 1).bit_length())
        dealt = deal(text.blocks, text.occurrences, layout, Shelf(workshop.allowance))

        def count(branch: Branch) -> tuple[CountedBranch, np.ndarray, list[np.ndarray]]:
            levels = _count_branch(branch, layout, symbols)
            counted = CountedBranch(branch.firsts, without_rare(levels, self._thresholds))
            if text.modelled < symbols:
                counted = _within_vocabulary(counted, text.modelled)
            return counted, levels[0].words, [counts_of_counts(level.adjusted) for level in levels]

        for done, (branch, bigram_ends, tallies) in enumerate(ordered_map(count, dealt, workshop.workers), 1):
            add_tally(bigram_ends, self.unigrams)
            self.tallies += tallies
            self.kept += sum(level.words.size for level in branch.levels)
            if self.kept > MAX_NGRAMS:
                raise BrownclustError(
                    f"over {MAX_NGRAMS:,} distinct n-grams; give --prune or a lower --order"
                )
            workshop.progress("counting n-grams", done, len(dealt))
            if branch.firsts:
                yield branch


def joined(parts: Sequence[tuple[range, Counts]]) -> Counts:
    """The bigrams of neighbouring branches as one, given each one's `firsts`."""
    start, stop = parts[0][0].start, parts[-1][0].stop
    fanouts, totals = np.zeros(stop - start, np.uint32), np.zeros(stop - start, np.uint32)
    for firsts, bigrams in parts:
        fanouts[firsts.start - start : firsts.stop - start] += bigrams.fanouts
        totals[firsts.start - start : firsts.stop - start] += bigrams.totals
    return concatenated([bigrams for _, bigrams in parts])._replace(fanouts=fanouts, totals=totals)


def concatenated(parts: Iterable[Counts]) -> Counts:
    """Neighbouring branches' n-grams of one length above two, as one."""
    return Counts(*map(np.concatenate, zip(*parts, strict=True)))
