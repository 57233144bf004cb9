"""Makes a table from n-grams as ARPA has them: in any order, and each with its whole probability.

A pruned model may lack an n-gram's context or suffix. Such a *blank* is added, with the probability that
backing off gives it and a backoff of 1, so that no score changes.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.lm.store.levels import Level
from brownclust.lm.store.numbering import Numbering
from brownclust.lm.store.packing import pack
from brownclust.lm.store.table import Table
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import ordered_map


class RepeatedError(Exception):
    """The n-gram of these `symbols` was given twice."""

    def __init__(self, symbols: list[int]) -> None:
        self.symbols = symbols


@kernel
def gathered(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Unlike `take`, makes no 64-bit copy of the places."""
    result = np.empty(places.size, values.dtype)
    for at in range(places.size):
        result[at] = values[places[at]]
    return result


@kernel
def _sort_by(keys: np.ndarray, order: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`order`, sorted stably by the `keys` that go with it, which are used up. Counts each key."""
    for key in keys:
        counts[key] += 1
    cursors, total = np.empty_like(counts), 0
    for key in range(counts.size):
        cursors[key], total = total, total + counts[key]
    for at in range(keys.size):
        key = keys[at]
        keys[at] = cursors[key]
        cursors[key] += 1
    result = np.empty_like(order)
    for at in range(keys.size):
        result[keys[at]] = order[at]
    return result


class _Column:
    """An array that grows."""

    def __init__(self, dtype: type, room: int) -> None:
        self._room: np.ndarray = np.empty(room, dtype)
        self.values = self._room[:0]

    def extend(self, values: np.ndarray) -> None:
        start, end = self.values.size, self.values.size + values.size
        if end > self._room.size:
            self._room = np.concatenate([self.values, np.empty(values.size + end // 2, self._room.dtype)])
        self._room[start:end] = values
        self.values = self._room[:end]


class _Grams:
    """The n-grams of one length, numbered as they come. The blanks come last."""

    def __init__(self, length: int, room: int, longest: bool) -> None:
        """Nothing is looked up among the `longest`, and they have no backoffs."""
        self.numbering = Numbering(length, 0 if longest else room)
        self.scores, self.backoffs = _Column(np.float32, room), _Column(np.float32, 0 if longest else room)
        self.words, self.contexts = _Column(np.uint32, room), _Column(np.uint32, room)
        self.blank_suffixes = _Column(np.uint32, 0)

    def fill_blanks(self, shorter_scores: np.ndarray, shorter_backoffs: np.ndarray) -> None:
        contexts = self.contexts.values[self.scores.values.size :]
        self.scores.extend(shorter_backoffs[contexts] + shorter_scores[self.blank_suffixes.values])
        self.backoffs.extend(np.zeros(contexts.size, np.float32))

    def sorted(self, shorter: np.ndarray, symbols: int) -> tuple[np.ndarray, np.ndarray]:
        """The number of each node, given those of the length below; and the fanouts of those."""
        nodes, fanouts = np.empty_like(shorter), np.zeros_like(shorter)
        nodes[shorter] = np.arange(shorter.size, dtype=np.uint32)
        words, contexts = self.words.values, gathered(nodes, self.contexts.values)
        order = np.arange(words.size, dtype=np.uint32)
        if np.count_nonzero(words[1:] < words[:-1]):
            order = _sort_by(words.copy(), order, np.zeros(symbols, np.uint32))
            contexts = gathered(contexts, order)
        return _sort_by(contexts, order, fanouts), fanouts


class Collector:
    """Takes the n-grams of each length in turn, from two up. All values are log10, as float32.

    `sizes` says how many n-grams of each of those lengths to expect.
    """

    def __init__(self, unigrams: np.ndarray, backoffs: np.ndarray, sizes: Sequence[int]) -> None:
        self._unigrams, self._backoffs = unigrams, backoffs
        longest = len(sizes) + 1
        self._grams = {
            length: _Grams(length, size, length == longest) for length, size in enumerate(sizes, 2)
        }

    def add(self, rows: np.ndarray, scores: np.ndarray, backoffs: np.ndarray) -> None:
        """`rows` is (N, length) uint32. BOUNDARY is the start mark at the start, and else the end mark."""
        grams = self._grams[rows.shape[1]]
        if rows.shape[1] + 1 in self._grams:
            known = len(grams.numbering)
            numbers = grams.numbering.add(rows)
            if len(grams.numbering) < known + len(rows):
                raise RepeatedError(rows[np.argmax(numbers != known + np.arange(len(rows)))].tolist())
            grams.backoffs.extend(np.where(rows[:, -1] == BOUNDARY, np.float32(0), backoffs))
        grams.scores.extend(scores)
        self._link(rows)

    def _link(self, rows: np.ndarray) -> np.ndarray:
        """Note these n-grams' contexts, adding what is missing below them. Returns their suffixes'
        numbers."""
        length = rows.shape[1]
        contexts, suffixes = rows[:, 0], rows[:, 1]
        if length > 2:
            shorter = self._grams[length - 1]
            known = len(shorter.numbering)
            contexts, suffixes = shorter.numbering.add(rows), shorter.numbering.add(rows, first=1)
            if len(shorter.numbering) > known:
                shorter.blank_suffixes.extend(self._link(shorter.numbering.rows[known:]))
        self._grams[length].words.extend(rows[:, -1])
        self._grams[length].contexts.extend(contexts)
        return suffixes

    def _unsorted_levels(self) -> Iterator[tuple[Level, np.ndarray, np.ndarray]]:
        """Each level, still in order of number but for its fanouts; and the numbers of its contexts and
        nodes."""
        scores, backoffs = self._unigrams, self._backoffs
        shorter = np.arange(scores.size, dtype=np.uint32)
        for grams in self._grams.values():
            del grams.numbering
        for length in list(self._grams):
            grams = self._grams.pop(length)
            grams.fill_blanks(scores, backoffs)
            order, fanouts = grams.sorted(shorter, self._unigrams.size)
            yield Level(fanouts, backoffs, grams.words.values, grams.scores.values), shorter, order
            scores, backoffs, shorter = grams.scores.values, grams.backoffs.values, order

    def finish(self, threads: int = 1) -> Table:
        levels = list(ordered_map(_in_order, self._unsorted_levels(), threads - 1))
        _refuse_repeats(levels)
        return pack(self._unigrams, levels, backs_off=True, threads=threads)


def _in_order(unsorted: tuple[Level, np.ndarray, np.ndarray]) -> Level:
    (fanouts, backoffs, words, scores), contexts, nodes = unsorted
    return Level(fanouts, gathered(backoffs, contexts), gathered(words, nodes), gathered(scores, nodes))


def _refuse_repeats(levels: list[Level]) -> None:
    """Among the longest n-grams, which only sorting brings together."""
    if not levels:
        return
    words, contexts = levels[-1].words, levels[-1].contexts()
    if (repeats := np.flatnonzero((words[1:] == words[:-1]) & (contexts[1:] == contexts[:-1]))).size:
        node = int(repeats[0])
        symbols: list[int] = []
        for level in reversed(levels):
            symbols.insert(0, int(level.words[node]))
            node = int(level.contexts()[node])
        raise RepeatedError([node, *symbols])
