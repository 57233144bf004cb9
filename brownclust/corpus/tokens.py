"""Text to token ids, with no Python object per token."""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from brownclust.corpus.lexicon import PADDING, Lexicon
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Corpus, Normalisation, Reading
from brownclust.corpus.sources import text_blocks
from brownclust.corpus.splitting import blank_wide_spaces, byte_kinds, find_tokens, space_characters
from brownclust.runtime.jit import kernel
from brownclust.runtime.machine import ordered_map, thread_count
from brownclust.runtime.progress import Progress, silent


@kernel
def _expand(spellings: np.ndarray, offsets: np.ndarray, parts: np.ndarray, ids: np.ndarray) -> int:
    """Replace each spelling by its words. Returns the number of ids."""
    size = 0
    for spelling in spellings:
        for part in range(offsets[spelling], offsets[spelling + 1]):
            ids[size] = parts[part]
            size += 1
    return size


def _appended(buffer: np.ndarray, used: int, values: np.ndarray) -> np.ndarray:
    if used + values.size > buffer.size:
        buffer = np.resize(buffer, 2 * (used + values.size))
    buffer[used : used + values.size] = values
    return buffer


class Tokeniser:
    """Numbers words from FIRST_WORD in order of first appearance. Each line end is a BOUNDARY.

    Tokens are first numbered as they are spelled. Only a spelling not seen before is normalised, to one
    word or several, so normalising costs nothing per token.

    `words`, which are distinct and already normalised, take the first ids; later ids are then unknown words.
    """

    def __init__(self, normalisation: Normalisation, words: Sequence[str] = ()) -> None:
        self.normalisation = normalisation
        self._kinds = byte_kinds(normalisation.verbatim)
        self._starts = self._ends = np.empty(0, np.int64)
        self._spellings, self._words = Lexicon(), Lexicon()
        self._offsets = np.arange(FIRST_WORD + 1)  # Where each spelling's words start in _parts
        self._parts = np.array([BOUNDARY, POOL], np.uint32)
        self._unchanged = True  # Each spelling so far is the word of the same id
        self.add_words(words)

    def __len__(self) -> int:
        """One more than the greatest id so far."""
        return len(self._words)

    def words(self, first: int = FIRST_WORD) -> list[str]:
        """The words from id `first` on."""
        return self._words.spelling(first).decode("utf-8", "surrogateescape").split("\n")[:-1]

    def add_words(self, words: Sequence[str]) -> np.ndarray:
        """The ids of words that are already normalised."""
        return self._split(" ".join(words), self._words, byte_kinds(verbatim=True))

    def encode(self, text: str) -> np.ndarray:
        """The uint32 ids of a block of text that ends between tokens."""
        known = len(self._spellings)
        if self.normalisation.chars:
            text = unicodedata.normalize("NFC", text)
        spellings = self._split(text, self._spellings, self._kinds, raw=not self.normalisation.verbatim)
        if len(self._spellings) > known:
            self._normalise_from(known)
        if self._unchanged:
            return spellings
        if self._offsets[len(self._spellings)] == len(self._spellings):
            return self._parts.take(spellings)
        ids = np.empty(3 * len(text), np.uint32)  # Normalising at most triples a text's characters.
        return ids[: _expand(spellings, self._offsets, self._parts, ids)].copy()

    def _split(self, text: str, lexicon: Lexicon, kinds: np.ndarray, raw: bool = False) -> np.ndarray:
        data = np.frombuffer(bytearray().join([text.encode("utf-8", "surrogateescape"), PADDING]), np.uint8)
        if raw and not text.isascii():
            blank_wide_spaces(data)
        if raw and self.normalisation.chars:
            spaced = np.empty(2 * data.size, np.uint8)
            data = spaced[: space_characters(data, spaced)]
        if self._starts.size < data.size:
            self._starts, self._ends = np.empty((2, 2 * data.size), np.int64)
        size = find_tokens(data, kinds, self._starts, self._ends)
        return lexicon.intern(data, self._starts[:size], self._ends[:size])

    def _normalise_from(self, first: int) -> None:
        """Find the words of every spelling from id `first` on."""
        text = self._spellings.spelling(first).decode("utf-8", "surrogateescape")
        ids = self._split(self.normalisation.words(text), self._words, self._kinds)
        parts, ends = ids[ids != BOUNDARY], np.flatnonzero(ids == BOUNDARY)
        used = int(self._offsets[first])
        self._parts = _appended(self._parts, used, parts)
        self._offsets = _appended(self._offsets, first + 1, used + ends - np.arange(ends.size))
        self._unchanged &= np.array_equal(parts, np.arange(first, len(self._spellings)))


def token_blocks(
    corpus: Corpus,
    reading: Reading,
    tokeniser: Tokeniser,
    threads: int | None = None,
    progress: Progress = silent,
) -> Iterator[np.ndarray]:
    """The corpus as blocks of ids, with a BOUNDARY after every line, blank ones included.

    A block may end inside a line. With several threads the tokeniser runs a little ahead of the caller, so
    pass `threads=1` to consult it between blocks.
    """
    return ordered_map(
        tokeniser.encode, text_blocks(corpus, reading, progress), min(1, thread_count(threads) - 1)
    )
