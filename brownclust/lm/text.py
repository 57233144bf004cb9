"""Text as the models take it: uint32 ids, with BOUNDARY after each sentence and POOL for unknown words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from brownclust.corpus.counts import BigramCounts, pack_pairs
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Corpus, Normalisation, Reading
from brownclust.corpus.runs import RunSum, count_keys
from brownclust.corpus.sources import describe, list_sources
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError, no_words
from brownclust.files.archive import is_archive
from brownclust.lm.estimate.ngrams import occurrences
from brownclust.runtime.machine import check_room, memory_size
from brownclust.runtime.progress import Progress

MAX_TOKENS = (1 << 32) - 2
_PAIR_BATCH = 1 << 21
_MOST_STRETCHES = 20
_LONG_LINE = 1000


@dataclass(frozen=True, eq=False)
class Text:
    """A training text, with no empty sentence. `words[i]` has the id FIRST_WORD + i, and need not occur."""

    ids: np.ndarray
    words: list[str]
    normalisation: Normalisation

    @property
    def symbols(self) -> int:
        return FIRST_WORD + len(self.words)

    @cached_property
    def counts(self) -> np.ndarray:
        return occurrences(self.ids, self.symbols)

    def bigrams(self, gap: int = 1) -> BigramCounts:
        """How often each id comes `gap` places after each other."""
        total = RunSum(memory_size() // 2)
        for start in range(0, self.ids.size, _PAIR_BATCH):
            ids = self.ids[start : start + _PAIR_BATCH]
            earlier = self.ids.take(np.arange(start - gap, start - gap + ids.size), mode="wrap")
            total.add(count_keys(pack_pairs(earlier, ids)))
        pairs, counts = total.total()
        blank = int(pairs[0] == 0)  # BOUNDARY is never paired with itself.
        return BigramCounts(self.words, pairs[blank:], counts[blank:], self.normalisation, False)


def text_sources(corpus: Corpus, reading: Reading) -> list[Any]:
    """`list_sources`, refusing our own stored files."""
    sources = list_sources(corpus, reading)
    for name in sources:
        if isinstance(name, str) and is_archive(name):
            raise BrownclustError(f"{name}: a stored brownclust file; a language model needs the text itself")
    return sources


def without_blank_lines(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    in_sentence = False
    for ids in blocks:
        if ids.size:
            is_word = np.concatenate([[in_sentence], ids != BOUNDARY])
            keep, in_sentence = is_word[1:] | is_word[:-1], bool(is_word[-1])
            yield ids if keep.all() else ids[keep]


def pool_unknown(ids: np.ndarray, symbols: int) -> np.ndarray:
    return np.where(ids < symbols, ids, np.uint32(POOL))


def read_whole(
    sources: list[Any], reading: Reading, tokeniser: Tokeniser, threads: int, progress: Progress
) -> np.ndarray:
    """The ids of all sentences that are not blank. The sources are read once."""
    data = bytearray()
    for ids in without_blank_lines(token_blocks(sources, reading, tokeniser, threads, progress)):
        data += ids.data
        if len(data) > 4 * MAX_TOKENS:
            raise BrownclustError(f"{describe(sources)}: over {MAX_TOKENS:,} tokens; give less text")
        if len(data) >> 26 != (len(data) - ids.nbytes) >> 26:
            check_room(2 * len(data), describe(sources), "give less text")
    if not data:
        raise no_words(describe(sources))
    return np.frombuffer(data, np.uint32)


def _sentence_start(ids: np.ndarray, place: int) -> int:
    """The first start of a sentence from `place` on, or `place` itself inside a very long line."""
    ends = np.flatnonzero(ids[place - 1 : place + _LONG_LINE] == BOUNDARY)
    return place + int(ends[0]) if ends.size else place


def _closed(pieces: list[np.ndarray]) -> np.ndarray:
    """The pieces joined, each ending a sentence."""
    end = np.array([BOUNDARY], np.uint32)
    parts = [part for piece in pieces if piece.size for part in (piece, end[: int(piece[-1] != BOUNDARY)])]
    return np.concatenate([end[:0], *parts])


def hold_out(ids: np.ndarray, tokens: int) -> tuple[np.ndarray, np.ndarray]:
    """The rest of a text, and about `tokens` of its ids, which may be none.

    Those come in a few long stretches, since neighbouring sentences are too alike to test each other.
    """
    stretches = min(_MOST_STRETCHES, 1 + tokens // _LONG_LINE)
    ends = [(number + 1) * ids.size // stretches for number in range(stretches)]
    cuts = [_sentence_start(ids, place) for end in ends for place in (end - tokens // stretches, end)]
    pieces = np.split(ids, np.maximum.accumulate(cuts))
    return _closed(pieces[::2]), _closed(pieces[1::2])
