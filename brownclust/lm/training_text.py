"""A text that is read once and gone through many times, whole or in part, from memory or from disk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from brownclust.corpus.counts import BigramCounts, pack_pairs
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Normalisation
from brownclust.corpus.runs import RunSum, count_keys
from brownclust.errors import BrownclustError, no_words
from brownclust.lm.estimate.ngrams import Symbols, add_tally
from brownclust.lm.estimate.shelf import Shelf, Shelved

MAX_TOKENS = (1 << 32) - 2
_PAGE = 1 << 20
"""Ids are shelved this many at a time."""
_MOST_STRETCHES = 20
_LONG_LINE = 1000
"""A stretch ends with a sentence, unless that goes on for this many more tokens."""
_END = np.array([BOUNDARY], np.uint32)


def _pages(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same ids, _PAGE at a time."""
    held: list[np.ndarray] = []
    size = 0
    for block in blocks:
        held.append(block)
        size += block.size
        if size >= _PAGE:
            *pages, rest = np.split(np.concatenate(held), range(_PAGE, size + 1, _PAGE))
            yield from pages
            held, size = [rest], rest.size
    if size:
        yield np.concatenate(held)


def shelve(blocks: Iterable[np.ndarray], shelf: Shelf, name: str) -> tuple[list[Shelved], list[range]]:
    """The `pages` and `stretches` of a whole text. Errors call it `name`."""
    pages, size = [], 0
    for page in _pages(blocks):
        size += page.size
        if size > MAX_TOKENS:
            raise BrownclustError(f"{name}: over {MAX_TOKENS:,} tokens; give less text")
        pages.append(shelf.put(page))
    if not size:
        raise no_words(name)
    return pages, [range(size)]


@dataclass(frozen=True, eq=False)
class TrainingText:
    """Stretches of a text that has no empty sentence. Each ends a sentence, even if cut inside one."""

    pages: list[Shelved]
    """The ids of the whole text."""
    stretches: list[range]
    words: list[str]
    """The vocabulary. `words[i]` has the id FIRST_WORD + i, and need not occur."""
    normalisation: Normalisation
    left_out: int = 0
    """How many other words the text has. Their ids follow the vocabulary's."""

    @property
    def symbols(self) -> int:
        """One more than the vocabulary's greatest id."""
        return FIRST_WORD + len(self.words)

    @property
    def tokens(self) -> int:
        return sum(map(len, self.stretches))

    @cached_property
    def counts(self) -> np.ndarray:
        """int64: how often each id occurs, those left out included."""
        counts = np.zeros(self.symbols + self.left_out, np.int64)
        for block in self.blocks():
            add_tally(block, counts)
        return counts

    def blocks(self) -> Iterator[np.ndarray]:
        for stretch in self.stretches:
            for block in self._read(stretch):
                yield block
            if block[-1] != BOUNDARY:
                yield _END

    def ids(self) -> np.ndarray:
        """All at once, so only for a short text."""
        return np.concatenate([_END[:0], *self.blocks()])

    def _read(self, stretch: range) -> Iterator[np.ndarray]:
        for start in range(stretch.start - stretch.start % _PAGE, stretch.stop, _PAGE):
            yield self.pages[start // _PAGE].get()[max(stretch.start - start, 0) : stretch.stop - start]

    def renumbered(self, ids: np.ndarray, shelf: Shelf) -> Self:
        """With the id i called `ids[i]`. The caller says what the new ids mean."""
        return replace(self, pages=[shelf.put(ids.take(page.get())) for page in self.pages])

    def as_symbols(self, labels: np.ndarray | None) -> Symbols:
        """The text in words, or in the classes that `labels` gives the vocabulary's ids."""
        if labels is None:
            return Symbols(self.blocks(), self.counts, self.symbols)
        classes = int(labels.max()) + 1
        labels = np.pad(labels, (0, self.left_out), constant_values=classes)
        occurrences = np.bincount(labels, self.counts).astype(np.int64)
        return Symbols(map(labels.take, self.blocks()), occurrences, classes)

    def bigrams(self, chosen: np.ndarray, gap: int, memory: int) -> BigramCounts:
        """How often each of the words at these indexes comes `gap` places after each. The rest are pooled."""
        renumber = np.full(self.counts.size, POOL, np.uint32)
        renumber[BOUNDARY], renumber[FIRST_WORD + chosen] = BOUNDARY, FIRST_WORD + np.arange(chosen.size)
        total, ids = RunSum(memory), _END.repeat(gap)
        for page in _pages(self.blocks()):
            ids = np.concatenate([ids[-gap:], renumber.take(page)])
            total.add(count_keys(pack_pairs(ids[:-gap], ids[gap:])))
        # A sum that was spilled is mapped read-only, which to a kernel is another type.
        pairs, counts = (np.require(array, requirements="W") for array in total.total())
        blank = int(pairs[0] == 0)  # BOUNDARY is never paired with itself.
        words = [self.words[index] for index in chosen.tolist()]
        return BigramCounts(words, pairs[blank:], counts[blank:], self.normalisation, False)

    def hold_out(self, tokens: int) -> tuple[Self, Self]:
        """The rest of the text, and about `tokens` of it, which may be nothing.

        Those come in a few long stretches, since neighbouring sentences are too alike to test each other.
        """
        rest: list[range] = []
        held: list[range] = []
        for stretch in self.stretches:
            own_tokens = tokens * len(stretch) // self.tokens
            most_pieces = max(1, _MOST_STRETCHES * len(stretch) // self.tokens)
            pieces = list(self._cut(stretch, own_tokens, min(most_pieces, 1 + own_tokens // _LONG_LINE)))
            rest += filter(None, pieces[::2])
            held += filter(None, pieces[1::2])
        return replace(self, stretches=rest), replace(self, stretches=held)

    def sample(self, tokens: int) -> Self:
        """About this many tokens, from all over the text; or all of it, if it has hardly more."""
        return self.hold_out(tokens)[1] if self.tokens > 1.2 * tokens else self

    def _cut(self, stretch: range, tokens: int, parts: int) -> Iterator[range]:
        """Equal parts of a stretch, each as two pieces. The second pieces have about `tokens` in all."""
        cuts = [stretch.start]
        for number in range(1, parts + 1):
            end = stretch.start + number * len(stretch) // parts
            for place in (end - tokens // parts, end):
                cuts.append(max(cuts[-1], self._sentence_start(place, stretch.stop)))
        return (range(start, stop) for start, stop in pairwise(cuts))

    def _sentence_start(self, place: int, stop: int) -> int:
        """The first start of a sentence from `place` on, or `place` itself inside a very long line."""
        nearby = np.concatenate(list(self._read(range(place - 1, min(place + _LONG_LINE, stop)))))
        ends = np.flatnonzero(nearby == BOUNDARY)
        return place + int(ends[0]) if ends.size else place
