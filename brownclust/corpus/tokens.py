"""Text to token ids, with no Python object per token."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from brownclust.corpus.expansion import expand
from brownclust.corpus.lexicon import PADDING, Lexicon
from brownclust.corpus.normalisation import INNER_SPACE
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Corpus, Normalisation, Reading
from brownclust.corpus.records import as_lines
from brownclust.corpus.sources import open_parts, part_blocks, text_blocks
from brownclust.corpus.splitting import (
    LINE_END,
    blank_wide_spaces,
    find_tokens,
    first_space_byte,
    space_characters,
)
from brownclust.corpus.subwords import Subwords
from brownclust.runtime.machine import ordered_map, thread_count
from brownclust.runtime.progress import Progress, silent


def _padded(text: str) -> np.ndarray:
    return np.frombuffer(bytearray().join([text.encode("utf-8", "surrogateescape"), PADDING]), np.uint8)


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
        self._first_space = first_space_byte(normalisation.verbatim)
        self._starts = self._ends = np.empty(0, np.int64)
        self._spellings, self._words = Lexicon(), Lexicon()
        self._offsets = np.arange(FIRST_WORD + 1)  # Where each spelling's words start in _parts
        self._parts = np.array([BOUNDARY, POOL], np.uint32)
        self._unchanged = True  # Each spelling so far is the word of the same id
        self._one_word_each = True  # No spelling so far is several words, or none
        self._piece_words = np.empty(0, np.uint32)  # The id of each subword, or BOUNDARY until it is met
        self.add_words(words)

    def __len__(self) -> int:
        """One more than the greatest id so far."""
        return len(self._words)

    @property
    def spellings(self) -> int:
        """How many different tokens it remembers, which is what its memory grows with."""
        return max(len(self._spellings), len(self._words))

    def words(self, first: int = FIRST_WORD) -> list[str]:
        """The words from id `first` on."""
        return self._words.spelling(first).decode("utf-8", "surrogateescape").split("\n")[:-1]

    def add_words(self, words: Sequence[str]) -> np.ndarray:
        """The ids of words that are already normalised."""
        data = _padded("\n".join([*words, ""]))
        ends = np.flatnonzero(data == LINE_END)
        return self._words.intern(data, np.append(0, ends + 1)[:-1], ends)

    def encode(self, text: str, threads: int = 1) -> np.ndarray:
        """The uint32 ids of a block of text that ends between tokens. Only a subword model uses `threads`."""
        if self.normalisation.subwords:
            return self._encode_subwords(text, self.normalisation.subwords, threads)
        known = len(self._spellings)
        if self.normalisation.chars:
            text = self.normalisation.for_chars(text)
        spellings = self._spellings.intern(*self._split(text, raw=not self.normalisation.verbatim))
        if len(self._spellings) > known:
            self._normalise_from(known)
        if self._unchanged:
            return spellings
        if self._one_word_each:
            return self._parts.take(spellings)
        ids = np.empty(3 * len(text), np.uint32)  # Normalising at most triples a text's characters.
        return ids[: expand(spellings, self._offsets, self._parts, ids)].copy()

    def encode_documents(self, texts: Sequence[str], threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The ids of whole texts, with a BOUNDARY after each line, and the index just past each text."""
        ids = self.encode(self.normalisation.marks.unwrapped(as_lines(texts)), threads)
        ends = np.flatnonzero(ids == BOUNDARY) + 1
        if ends.size == len(texts):
            return ids, ends
        # A line end that closes a text starts no further line.
        inner_ends = np.fromiter(map(str.count, texts, repeat("\n"), repeat(0), repeat(-1)), np.int64)
        return ids, ends[np.cumsum(inner_ends + 1) - 1]

    def _encode_subwords(self, text: str, subwords: Subwords, threads: int) -> np.ndarray:
        pieces, lengths, unknown = subwords.encode(self.normalisation.for_subwords(text).split("\n"), threads)
        # Ids past the model's own mean something else in each block.
        known, self._piece_words = self._piece_words, np.zeros(subwords.size + len(unknown), np.uint32)
        self._piece_words[: min(known.size, subwords.size)] = known[: subwords.size]
        ids = self._piece_words.take(pieces)
        if (unmet := np.flatnonzero(ids == BOUNDARY)).size:
            new = list(dict.fromkeys(pieces[unmet].tolist()))
            self._piece_words[new] = self.add_words(subwords.spell(new, unknown))
            ids[unmet] = self._piece_words[pieces[unmet]]
        return np.insert(ids, np.cumsum(lengths[:-1]), BOUNDARY)

    def _split(self, text: str, raw: bool = False) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The text's bytes, and where its tokens start and end."""
        data = _padded(text)
        if raw and not text.isascii():
            blank_wide_spaces(data)
        if raw and self.normalisation.chars:
            spaced = np.empty(2 * data.size, np.uint8)
            data = spaced[: space_characters(data, spaced)]
        if self._starts.size < data.size:
            self._starts, self._ends = np.empty((2, 2 * data.size), np.int64)
        size = find_tokens(data, self._first_space, self._starts, self._ends)
        return data, self._starts[:size], self._ends[:size]

    def _normalise_from(self, first: int) -> None:
        """Find the words of every spelling from id `first` on."""
        text = self._spellings.spelling(first).decode("utf-8", "surrogateescape")
        data, starts, stops = self._split(self.normalisation.words(text))
        if self.normalisation.whole_tokens:
            data[data == ord(INNER_SPACE)] = ord(" ")
        ids = self._words.intern(data, starts, stops)
        parts, ends = ids[ids != BOUNDARY], np.flatnonzero(ids == BOUNDARY)
        used = int(self._offsets[first])
        self._parts = _appended(self._parts, used, parts)
        self._offsets = _appended(self._offsets, first + 1, used + ends - np.arange(ends.size))
        self._one_word_each &= np.array_equal(ends, np.arange(1, 2 * ends.size, 2))
        self._unchanged &= self._one_word_each and np.array_equal(
            parts, np.arange(first, len(self._spellings))
        )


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
    threads = thread_count(threads)
    encode = partial(tokeniser.encode, threads=threads)
    return ordered_map(encode, text_blocks(corpus, reading, progress), min(1, threads - 1))


class DocumentBlock(NamedTuple):
    ids: np.ndarray
    ends: np.ndarray
    """The index just past each document that ends in this block."""
    records: bool
    """The documents are whole records. Otherwise the block is part of one file, which is the document."""


def document_blocks(
    corpus: Corpus,
    reading: Reading,
    tokeniser: Tokeniser,
    threads: int | None = None,
    progress: Progress = silent,
) -> Iterator[DocumentBlock]:
    """`token_blocks`, with the ends of documents. That of a file comes in a block with no ids."""
    threads = thread_count(threads)

    def of_records(texts: list[str]) -> DocumentBlock:
        return DocumentBlock(*tokeniser.encode_documents(texts, threads), records=True)

    def of_text(text: str, ends: list[int]) -> DocumentBlock:
        return DocumentBlock(tokeniser.encode(text, threads), np.array(ends, np.int64), records=False)

    def jobs() -> Iterator[Callable[[], DocumentBlock]]:
        for part in open_parts(corpus, reading, progress):
            if part.text is None:
                yield from (partial(of_records, batch.texts) for batch in part.records)
            else:
                yield from (partial(of_text, text, []) for text in part_blocks(part, reading))
                yield partial(of_text, "", [0])

    return ordered_map(operator.call, jobs(), min(1, threads - 1))
