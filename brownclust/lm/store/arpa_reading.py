"""Reads an ARPA file, as KenLM, SRILM and IRSTLM write it, into a table that backs off."""

import logging
import re
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from brownclust.corpus.lexicon import PADDING, Lexicon
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, peek, read_bytes
from brownclust.lm.store.arpa_lines import Lines, split_lines
from brownclust.lm.store.backing_off import Collector, RepeatedError, gathered
from brownclust.lm.store.table import ABSENT, Table
from brownclust.runtime.machine import check_room, ordered_map
from brownclust.runtime.progress import Progress

_log = logging.getLogger("brownclust")
MAX_ORDER = 32
MAX_LINE_BYTES = 1 << 20
MISSING_UNKNOWN = -100.0
"""The score of an unknown word in a closed vocabulary, as in KenLM."""
_HEADER_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 20
_BYTES_FOR_AN_NGRAM = 60
_LINE_END = ord("\n")
_ROUNDING = 0.1
"""IRSTLM may write a log probability a little above 0."""
_HEADER = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\\data\\[ \t\r]*\n", re.MULTILINE)
_COUNT = re.compile(rb"\s*ngram\s+(\d{1,9})\s*=\s*(\d{1,18})\s*")
_FROM_IRSTLM = "convert it with `compile-lm FILE --text=yes FILE.arpa`"
_OTHER_FORMATS = {
    b"mmap lm http://kheafield.com/code": (
        "a KenLM binary, which only KenLM reads; give the ARPA file that build_binary made it from, "
        "or train anew with `lm train --kind word`"
    ),
    b"SRILM_BINARY_NGRAM": "an SRILM binary; convert it with `ngram -order N -lm FILE -write-lm FILE.arpa`",
    b"blmt": f"an IRSTLM binary; {_FROM_IRSTLM}",
    b"Qblmt": f"an IRSTLM binary; {_FROM_IRSTLM}",
    b"iARPA": f"IRSTLM's intermediate format; {_FROM_IRSTLM}",
    b"qARPA": "IRSTLM's quantised format; give the model that quantize-lm made it from",
}


class _Chunk(NamedTuple):
    """Whole lines of n-grams of one length, or with `is_title` one line that starts with a backslash."""

    text: bytes
    length: int
    is_title: bool = False


class _Parsed(NamedTuple):
    chunk: _Chunk
    lines: int  # How many the chunk has, or how many come before a faulty one
    faulty: bool
    numbers: np.ndarray  # Of each n-gram's line in the chunk
    words: np.ndarray  # (N, length): their numbers in the lexicon
    scores: np.ndarray
    backoffs: np.ndarray


def _title_at(text: bytes, start: int) -> int:
    """Where the next line that starts with a backslash starts, or the text's length."""
    while (found := text.find(b"\\", start)) >= 0:
        line = text.rfind(b"\n", 0, found) + 1
        if not text[line:found].strip():
            return line
        start = text.index(b"\n", found)
    return len(text)


def _whole_lines(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    pieces, size = [], 0
    for block in blocks:
        pieces.append(block)
        if (size := size + len(block)) >= _CHUNK_BYTES:
            text = b"".join(pieces)
            end = text.rfind(b"\n") + 1
            pieces, size = [text[end:]], len(text) - end
            if size > MAX_LINE_BYTES:
                raise BrownclustError(f"{name}: a line of over {MAX_LINE_BYTES:,} bytes; get a whole copy")
            yield text[:end]
    if text := b"".join(pieces):
        yield text.removesuffix(b"\n") + b"\n"


def _chunks(texts: Iterator[bytes]) -> Iterator[_Chunk]:
    length = 0
    for text in texts:
        start = 0
        while start < len(text):
            title = _title_at(text, start)
            if title > start:
                yield _Chunk(text[start:title], length)
            start = text.find(b"\n", title) + 1 or len(text)
            if start > title:
                length += 1
                yield _Chunk(text[title:start], length, is_title=True)


def _intern(lexicon: Lexicon, lines: bytes) -> np.ndarray:
    """The numbers of some strings, each followed by a line end."""
    text = np.frombuffer(bytearray(lines + PADDING), np.uint8)
    ends = np.flatnonzero(text == _LINE_END)
    return lexicon.intern(text, np.append(0, ends + 1)[:-1], ends)


def _parse(chunk: _Chunk, lexicon: Lexicon) -> _Parsed:
    text = np.frombuffer(bytearray().join([chunk.text, PADDING]), np.uint8)
    most = min(int(np.count_nonzero(text == _LINE_END)), text.size // (2 * chunk.length + 2) + 1)
    places = np.empty((2, most, chunk.length), np.int64)
    lines = Lines(np.empty(most, np.uint32), *np.empty((2, most), np.float32), *places)
    size, passed, faulty = (0, 1, False) if chunk.is_title else split_lines(text, len(chunk.text), lines)
    words = lexicon.intern(text, lines.starts[:size].ravel(), lines.ends[:size].ravel())
    numbers, scores, backoffs = (
        array[:size].copy() for array in (lines.numbers, lines.scores, lines.backoffs)
    )
    return _Parsed(chunk, passed, faulty, numbers, words.reshape(size, chunk.length), scores, backoffs)


class _Symbols:
    """From the file's unigrams, numbered from FIRST_WORD in its order, to the table's symbols."""

    def __init__(self, spellings: list[bytes], name: str) -> None:
        numbers = {spelling: number for number, spelling in enumerate(spellings, FIRST_WORD)}
        for mark in (b"<s>", b"</s>"):
            if mark not in numbers:
                raise BrownclustError(
                    f"{name}: {mark.decode()} is not among the 1-grams; train with sentence marks"
                )
        self._start, self._end = numbers.pop(b"<s>"), numbers.pop(b"</s>")
        self._unknown = numbers.pop(b"<unk>" if b"<unk>" in numbers else b"<UNK>", POOL)
        if self._unknown == POOL:
            _log.info("%s has no <unk>, so an unknown word scores %g.", name, MISSING_UNKNOWN)
        self.words, self._numbers = list(numbers), list(numbers.values())
        self._symbols = np.full(FIRST_WORD + len(spellings), BOUNDARY, np.uint32)
        self._symbols[[self._unknown, *self._numbers]] = np.arange(POOL, FIRST_WORD + len(numbers))

    def of(self, numbers: np.ndarray) -> np.ndarray:
        return gathered(self._symbols, numbers.ravel()).reshape(numbers.shape)

    def unigrams(self, scores: np.ndarray, backoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """BOUNDARY has the end mark's probability, and the start mark's backoff."""
        scores = np.insert(scores, 0, [MISSING_UNKNOWN] * FIRST_WORD)
        backoffs = np.insert(backoffs, 0, [0.0] * FIRST_WORD)
        others = [self._unknown, *self._numbers]
        return scores[[self._end, *others]], backoffs[[self._start, *others]]

    def within_sentences(self, rows: np.ndarray) -> np.ndarray | slice:
        """Picks the n-grams that some sentence can hold. IRSTLM also writes others, such as `<s> <s>`."""
        misplaced = rows == self._start, rows == self._end
        misplaced[0][:, 0] = misplaced[1][:, -1] = False
        if misplaced[0].any() or misplaced[1].any():
            return ~(misplaced[0] | misplaced[1]).any(1)
        return slice(None)

    def spell(self, symbols: list[int]) -> str:
        names = [b"</s>", b"<unk>", *self.words]
        first = b"<s>" if symbols[0] == BOUNDARY else names[symbols[0]]
        return b" ".join([first, *(names[symbol] for symbol in symbols[1:])]).decode(errors="replace")


class _Reader:
    """Knows which line it has reached, for messages."""

    def __init__(self, name: str, blocks: Iterator[bytes]) -> None:
        self._name, self._line = name, 1
        self._sizes: list[int] = []
        self._chunks = _chunks(self._after_header(blocks))
        self._lexicon = Lexicon()
        self._length = self._found = 0

    def _error(
        self, fault: str, further: int = 0, fix: str = "get a whole copy, or mend the line"
    ) -> BrownclustError:
        return BrownclustError(f"{self._name}, line {self._line + further:,}: {fault}; {fix}")

    def _after_header(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Read the counts, and return the rest of the file."""
        head, blocks = peek(blocks, b"", _HEADER_BYTES)
        for magic, what in _OTHER_FORMATS.items():
            if head.lstrip().startswith(magic):
                raise BrownclustError(f"{self._name}: this is {what}")
        if not (header := _HEADER.search(head)):
            raise BrownclustError(
                f"{self._name}: not a brownclust language model file, "
                "nor ARPA (it has no \\data\\ line); check the path"
            )
        end = _title_at(head + b"\n", header.end())
        self._line += head.count(b"\n", 0, header.end())
        for line in head[header.end() : end].splitlines():
            if (count := _COUNT.fullmatch(line)) and int(count[1]) == len(self._sizes) + 1:
                self._sizes.append(int(count[2]))
            elif line.strip():
                raise self._error(f"expected `ngram {len(self._sizes) + 1}=COUNT`")
            self._line += 1
        self._check_sizes()
        return _whole_lines(_skipped(blocks, end), self._name)

    def _check_sizes(self) -> None:
        if not self._sizes:
            raise self._error("expected `ngram 1=COUNT`")
        if len(self._sizes) > MAX_ORDER or max(self._sizes) >= ABSENT // 2:
            raise BrownclustError(
                f"{self._name}: over {MAX_ORDER} orders, or {ABSENT // 2:,} n-grams of one; prune it first"
            )
        check_room(_BYTES_FOR_AN_NGRAM * sum(self._sizes), f"reading {self._name}", "prune it first")

    def _checked(self, parsed: _Parsed) -> Iterator[_Parsed]:
        """Yields the n-grams, if any. Until the caller comes back, the line reached is the chunk's first."""
        if parsed.chunk.is_title:
            self._check_title(parsed.chunk.text.strip())
        elif self._length > len(self._sizes):
            if parsed.chunk.text.strip():
                raise self._error("text follows \\end\\", fix="keep one model in a file")
        elif parsed.faulty:
            words = "1 word" if self._length == 1 else f"{self._length} words"
            raise self._error(f"not a log probability, {words} and perhaps a back-off weight", parsed.lines)
        elif parsed.scores.size:
            if parsed.scores.max() > _ROUNDING:
                raise self._error("a log probability above 0", int(parsed.numbers[parsed.scores.argmax()]))
            np.minimum(parsed.scores, 0, out=parsed.scores)
            self._found += parsed.scores.size
            yield parsed
        self._line += parsed.lines

    def _check_title(self, title: bytes) -> None:
        if 0 < self._length <= len(self._sizes) and self._found != (size := self._sizes[self._length - 1]):
            raise self._error(
                f"the {self._length}-grams end after {self._found:,}, and the header says {size:,}",
                fix="get a whole copy, or mend the header",
            )
        self._length, self._found = self._length + 1, 0
        expected = f"\\{self._length}-grams:" if self._length <= len(self._sizes) else "\\end\\"
        if self._length > len(self._sizes) + 1:
            raise self._error("text follows \\end\\", fix="keep one model in a file")
        if title != expected.encode():
            raise self._error(f"expected {expected}")

    def _read_unigrams(self) -> tuple[np.ndarray, np.ndarray]:
        """Their scores and backoffs, in the file's order."""
        scores, backoffs = [np.empty(0, np.float32)], [np.empty(0, np.float32)]
        for chunk in self._chunks:
            known = len(self._lexicon)
            for parsed in self._checked(_parse(chunk, self._lexicon)):
                if (
                    repeats := np.flatnonzero(parsed.words[:, 0] != known + np.arange(parsed.scores.size))
                ).size:
                    raise self._error("this word is listed twice", int(parsed.numbers[repeats[0]]))
                scores.append(parsed.scores)
                backoffs.append(parsed.backoffs)
            if self._length > 1:
                break
        else:
            raise self._cut_short()
        return np.concatenate(scores), np.concatenate(backoffs)

    def _cut_short(self) -> BrownclustError:
        return self._error("the file ends without \\end\\", -1, "get a whole copy")

    def _longer_ngrams(self, threads: int) -> Iterator[_Parsed]:
        own, vocabulary = threading.local(), self._lexicon.spelling()

        def parse(chunk: _Chunk) -> _Parsed:
            if not hasattr(own, "lexicon"):
                own.lexicon = Lexicon()
                _intern(own.lexicon, vocabulary)
            return _parse(chunk, own.lexicon)

        for result in ordered_map(parse, self._chunks, threads if threads > 1 else 0):
            for parsed in self._checked(result):
                if parsed.words.max() >= len(self._lexicon):
                    row = (parsed.words >= len(self._lexicon)).any(1).argmax()
                    raise self._error("a word here is not among the 1-grams", int(parsed.numbers[row]))
                yield parsed
        if self._length <= len(self._sizes):
            raise self._cut_short()

    def read(self, threads: int) -> tuple[list[bytes], Table]:
        scores, backoffs = self._read_unigrams()
        symbols = _Symbols(self._lexicon.spelling().split(b"\n")[:-1], self._name)
        collector = Collector(*symbols.unigrams(scores, backoffs), self._sizes[1:])
        try:
            for parsed in self._longer_ngrams(threads):
                rows = symbols.within_sentences(parsed.words)
                collector.add(symbols.of(parsed.words[rows]), parsed.scores[rows], parsed.backoffs[rows])
            return symbols.words, collector.finish(threads)
        except RepeatedError as repeated:
            ngram = symbols.spell(repeated.symbols)
            raise BrownclustError(f"{self._name}: the n-gram {ngram!r} is listed twice; keep one") from None


def _skipped(blocks: Iterator[bytes], size: int) -> Iterator[bytes]:
    for block in blocks:
        yield block[size:]
        size = max(0, size - len(block))


def read_arpa(path: PathName, threads: int, progress: Progress) -> tuple[list[bytes], Table]:
    """The words that are the table's symbols from FIRST_WORD on, as the file spells them; and the table."""
    blocks = read_bytes(path, lambda done: progress("reading ARPA", done, None))
    return _Reader(display_name(path), blocks).read(threads)
