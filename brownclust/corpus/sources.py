"""A corpus in any of its forms, as blocks of text or as batches of records."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import IO, Any

from brownclust.corpus import raw_text
from brownclust.corpus.folders import files_at
from brownclust.corpus.layouts import chosen_layout
from brownclust.corpus.memory import InMemory, names_or_source
from brownclust.corpus.parts import Opener, Part, Source, Span, source_name
from brownclust.corpus.reading import Corpus, Reading
from brownclust.corpus.records import COLUMNS, CONLLU, JSONL, PYTHON, TEXT, Records, as_lines
from brownclust.corpus.recutting import gathered, whole_tokens
from brownclust.errors import BrownclustError
from brownclust.files.signatures import binary_format
from brownclust.files.text import BLOCK_BYTES, contents_of, open_stored
from brownclust.runtime.progress import Progress, silent


def list_sources(corpus: Corpus, reading: Reading) -> list[Source]:
    """The corpus's files, each known to exist, or else its one iterable. The result is a corpus too."""
    items: Any = [corpus] if isinstance(corpus, os.PathLike | Source) else corpus
    if not (isinstance(items, list) and items and isinstance(items[0], Source)):
        items = names_or_source(items, reading)
    if isinstance(items, InMemory):
        return [items]
    sources: list[Source] = []
    for number, item in enumerate(items, 1):
        if isinstance(item, Span | InMemory):
            sources.append(item)
        elif isinstance(item, str | os.PathLike):
            sources += files_at(os.fspath(item), reading)
        else:
            raise BrownclustError(
                f"item {number} of the corpus is no file's name; give only files or only text"
            )
    return sources


def describe(sources: Sequence[Source]) -> str:
    """A corpus's name in messages."""
    first = source_name(sources[0])
    return first if len(sources) == 1 else f"{first} and {len(sources) - 1} more"


def _has_free_lines(path: str, reading: Reading) -> bool:
    """Whether a file can be read from the start of any line, with the same result."""
    if reading.stream or not os.path.isfile(path):
        return False
    with open_stored(path) as stored:
        contents = contents_of(stored, path)
    if contents.file is None or binary_format(contents.head) or b"\n" not in contents.head:
        return False
    is_utf8 = reading.decoding.encoding.lower() in ("utf-8", "utf8")
    if not is_utf8 or contents.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    layout = chosen_layout(path, reading)
    return layout == JSONL or (layout == TEXT and not reading.split_sentences)


def split_source(source: Source, reading: Reading, size: int) -> list[Source]:
    """A source as spans of about `size` bytes that end at line ends, if it can be read so; or else itself."""
    is_large = (_stored_size(source) or 0) > size
    if not (isinstance(source, str) and is_large and _has_free_lines(source, reading)):
        return [source]
    cuts, end = [0], os.path.getsize(source)
    with open(source, "rb") as file:
        while file.seek(cuts[-1] + size) < end:
            while (line := file.readline(BLOCK_BYTES)) and not line.endswith(b"\n"):
                pass
            # A mark at the start of a span would be taken for the file's own.
            while file.peek(3).startswith(codecs.BOM_UTF8):
                file.readline()
            cuts.append(file.tell())
    return [Span(source, start, stop) for start, stop in pairwise([*cuts, end]) if start < stop]


def _stored_size(source: Source) -> int | None:
    if isinstance(source, Span):
        return source.stop - source.start
    return os.path.getsize(source) if isinstance(source, str) and os.path.isfile(source) else None


class _Watcher:
    """Follows the text as it passes: reports progress in stored bytes, and keeps a sample."""

    def __init__(self, sources: list[Source], progress: Progress) -> None:
        sizes = list(map(_stored_size, sources))
        self._progress, self._total = progress, None if None in sizes else sum(filter(None, sizes))
        self._stored: IO[bytes] | None = None
        self._done = self._position = 0
        self.sample = ""

    def on_open(self, stored: IO[bytes]) -> None:
        self._done, self._position = self._done + self._position, 0
        self._stored = stored if stored.seekable() else None

    def _advance(self, characters: int) -> None:
        self._position = self._stored.tell() if self._stored else self._position + characters
        self._progress("reading", self._done + self._position, self._total)

    def _texts(self, texts: Iterable[str], may_be_raw: bool) -> Iterator[str]:
        for text in texts:
            if may_be_raw and (room := raw_text.SAMPLE_CHARACTERS - len(self.sample)) > 0:
                self.sample += text[:room]
            self._advance(len(text))
            yield text

    def _records(self, batches: Iterable[Records], may_be_raw: bool) -> Iterator[Records]:
        for batch in batches:
            if may_be_raw and (room := raw_text.SAMPLE_CHARACTERS - len(self.sample)) > 0:
                self.sample += as_lines(batch.texts)[:room]
            self._advance(0 if self._stored else sum(map(len, batch.texts)))
            yield batch

    def watched(self, part: Part) -> Part:
        has_tokens = part.layout in (CONLLU, COLUMNS) or (part.layout == PYTHON and part.text is not None)
        text = None if part.text is None else self._texts(part.text, not has_tokens)
        return part._replace(text=text, records=self._records(part.records, not has_tokens))


def open_parts(
    corpus: Corpus,
    reading: Reading,
    progress: Progress = silent,
    whole_records: bool = False,
) -> Iterator[Part]:
    """Each file of the corpus in turn, those inside archives included."""
    sources = list_sources(corpus, reading)
    watcher = _Watcher(sources, progress)
    opener = Opener(reading, whole_records, watcher.on_open)
    yield from map(watcher.watched, chain.from_iterable(map(opener.parts, sources)))
    if reading.normalisation.splits_at_spaces_only:
        raw_text.note_raw_text(watcher.sample)


def part_blocks(part: Part, reading: Reading) -> Iterator[str]:
    """One file's text in blocks that end between tokens, the last with a line end."""
    texts = (as_lines(batch.texts) for batch in part.records) if part.text is None else part.text
    return whole_tokens(texts, reading, part.name)


def text_blocks(corpus: Corpus, reading: Reading, progress: Progress = silent) -> Iterator[str]:
    """The corpus in blocks that end between tokens. Each file ends a line; under `stream`, nothing else."""
    parts = open_parts(corpus, reading, progress)
    return gathered(block for part in parts for block in part_blocks(part, reading))


def record_batches(corpus: Corpus, reading: Reading, progress: Progress = silent) -> Iterator[Records]:
    """The corpus's records, whole. Those of plain text are its lines, and those of CoNLL its sentences."""
    for part in open_parts(corpus, reading, progress, whole_records=True):
        yield from part.records
