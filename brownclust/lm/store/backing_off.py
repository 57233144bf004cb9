"""Makes a table from n-grams as ARPA has them: in any order, and each with its whole probability.

A pruned model may lack an n-gram's context or suffix. Such a *blank* is added, with the probability that
backing off gives it and a backoff of 1, so that no score changes.
"""

from collections.abc import Sequence

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.lm.store.levels import Level
from brownclust.lm.store.numbering import Numbering
from brownclust.lm.store.packing import pack
from brownclust.lm.store.table import Table
from brownclust.runtime.jit import kernel


class RepeatedError(Exception):
    """The n-gram of these `symbols` was given twice."""

    def __init__(self, symbols: list[int]) -> None:
        self.symbols = symbols


@kernel
def _sorted_by(keys: np.ndarray, order: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`order`, sorted stably by `keys`, which go with it. Fills in how often each key occurs."""
    for key in keys:
        counts[key] += 1
    cursors, total = np.empty_like(counts), 0
    for key in range(counts.size):
        cursors[key], total = total, total + counts[key]
    places, result = np.empty_like(order), np.empty_like(order)
    for at in range(keys.size):
        places[at] = cursors[keys[at]]
        cursors[keys[at]] += 1
    for at in range(keys.size):
        result[places[at]] = order[at]
    return result


class _Grams:
    """The n-grams of one length, numbered as they come. Each list holds pieces of one array."""

    def __init__(self, length: int, room: int) -> None:
        self.numbering = Numbering(length, room)
        self.scores, self.backoffs = [np.empty(0, np.float32)], [np.empty(0, np.float32)]
        self.words, self.contexts = [np.empty(0, np.uint32)], [np.empty(0, np.uint32)]
        self.blank_suffixes = [np.empty(0, np.uint32)]


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    """Empties the list, to free its memory."""
    whole = np.concatenate(pieces)
    pieces.clear()
    return whole


class Collector:
    """Takes the n-grams of each length in turn, from two up. All values are log10, as float32.

    `sizes` says how many n-grams of each of those lengths to expect.
    """

    def __init__(self, unigrams: np.ndarray, backoffs: np.ndarray, sizes: Sequence[int]) -> None:
        self._unigrams, self._backoffs = unigrams, backoffs
        rooms = [*sizes[:-1], 0] if sizes else []  # Nothing is looked up among the longest.
        self._grams = {length: _Grams(length, room) for length, room in enumerate(rooms, 2)}

    def add(self, rows: np.ndarray, scores: np.ndarray, backoffs: np.ndarray) -> None:
        """`rows` is (N, length) uint32. BOUNDARY is the start mark at the start, and else the end mark."""
        grams = self._grams[rows.shape[1]]
        if rows.shape[1] + 1 in self._grams:
            known = len(grams.numbering)
            numbers = grams.numbering.add(rows)
            if len(grams.numbering) < known + len(rows):
                raise RepeatedError(rows[np.argmax(numbers != known + np.arange(len(rows)))].tolist())
            grams.backoffs.append(np.where(rows[:, -1] == BOUNDARY, np.float32(0), backoffs))
        grams.scores.append(scores)
        self._link(rows)

    def _link(self, rows: np.ndarray) -> np.ndarray:
        """Note these n-grams' contexts, adding what is missing below them. Returns their suffixes'
        numbers."""
        length = rows.shape[1]
        contexts, suffixes = rows[:, 0].copy(), rows[:, 1]
        if length > 2:
            shorter = self._grams[length - 1]
            known = len(shorter.numbering)
            contexts, suffixes = shorter.numbering.add(rows[:, :-1]), shorter.numbering.add(rows[:, 1:])
            if len(shorter.numbering) > known:
                shorter.blank_suffixes.append(self._link(shorter.numbering.rows[known:]).copy())
        self._grams[length].words.append(rows[:, -1].copy())
        self._grams[length].contexts.append(contexts)
        return suffixes

    def finish(self) -> Table:
        scores, backoffs, levels = self._unigrams, self._backoffs, []
        order = np.arange(scores.size, dtype=np.uint32)  # The number of each node of the length below
        for length, grams in self._grams.items():
            words, contexts, suffixes = map(_joined, (grams.words, grams.contexts, grams.blank_suffixes))
            blanks = backoffs[contexts[contexts.size - suffixes.size :]] + scores[suffixes]
            grams.scores.append(blanks)
            grams.backoffs.append(np.zeros_like(blanks))
            grams.numbering = Numbering(length)
            nodes, fanouts, backoffs = np.empty_like(order), np.zeros_like(order), backoffs.take(order)
            nodes[order] = np.arange(order.size, dtype=np.uint32)
            order = _sorted_by(
                words, np.arange(words.size, dtype=np.uint32), np.zeros(self._unigrams.size, np.uint32)
            )
            order = _sorted_by(nodes.take(contexts.take(order)), order, fanouts)
            scores = _joined(grams.scores)
            levels.append(Level(fanouts, backoffs, words.take(order), scores.take(order)))
            backoffs = _joined(grams.backoffs)
        _refuse_repeats(levels)
        return pack(self._unigrams, levels, backs_off=True)


def _refuse_repeats(levels: list[Level]) -> None:
    """Among the longest n-grams, which only sorting brings together."""
    if not levels:
        return
    words, contexts = levels[-1].words, levels[-1].contexts()
    if (repeats := np.flatnonzero((words[1:] == words[:-1]) & (contexts[1:] == contexts[:-1]))).size:
        node, symbols = int(repeats[0]), []
        for level in reversed(levels):
            symbols.insert(0, int(level.words[node]))
            node = int(level.contexts()[node])
        raise RepeatedError([node, *symbols])
