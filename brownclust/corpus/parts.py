"""Opens a source, and hands each file in it to the reader of its layout."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, NamedTuple

from brownclust.corpus.delimited import delimited_records
from brownclust.corpus.folders import Found
from brownclust.corpus.layouts import SAMPLE_CHARACTERS, check_layout, chosen_layout, suffix_of
from brownclust.corpus.memory import NAME, InMemory, Items, id_text, memory_records
from brownclust.corpus.parquet import parquet_records
from brownclust.corpus.reading import Reading
from brownclust.corpus.records import CSV, JSONL, PARQUET, PYTHON, TEXT, Records, as_lines
from brownclust.corpus.selection import report, select
from brownclust.corpus.sentences import split_blocks, split_sentences
from brownclust.corpus.treebanks import sentence_records
from brownclust.errors import BrownclustError
from brownclust.files import signatures
from brownclust.files.members import Member, open_members, random_access
from brownclust.files.text import (
    Contents,
    contents_of,
    decode,
    display_name,
    line_blocks,
    open_stored,
    peek,
    with_line_feeds,
    without_byte_order_marks,
)

MAX_NESTING = 3
"""Of archives inside archives."""


@dataclass(frozen=True)
class Span:
    """Whole lines of a local file that is not compressed: its bytes from `start` up to `stop`."""

    path: str
    start: int
    stop: int


Source = str | Span | InMemory
"""A file, URL, archive or `-`; a part of a file; or Python objects."""


class Part(NamedTuple):
    """One open file. Read either `text` or `records`, and do so before asking for the next part."""

    name: str
    layout: str
    text: Iterator[str] | None
    """The file as one document, cut anywhere, with a sentence on each line. None if each record is one."""
    records: Iterator[Records]


def source_name(source: Source) -> str:
    if isinstance(source, Span):
        return f"{source.path} from byte {source.start:,} on" if source.start else source.path
    return display_name(source) if isinstance(source, str) else NAME


def _line_records(texts: Iterator[str], name: str) -> Iterator[Records]:
    for block, numbers in line_blocks(texts, name):
        lines = block.split("\n")[:-1]
        yield Records(name, TEXT, lines, numbers, lines)


def _in_sentences(batches: Iterator[Records], reading: Reading) -> Iterator[Records]:
    for batch in batches:
        yield batch.with_texts(list(map(split_sentences, batch.texts))) if reading.split_sentences else batch


def _sentence_part(name: str, layout: str, sentences: Iterator[Records]) -> Part:
    """One document, whose sentences are given."""
    return Part(name, layout, (as_lines(batch.texts) for batch in sentences), sentences)


def _memory_part(source: InMemory, reading: Reading) -> Part:
    records = memory_records(source, reading)
    if source.kind is Items.IDS:
        return Part(NAME, PYTHON, id_text(source, reading), records)
    if source.kind is Items.RECORDS:
        return Part(NAME, PYTHON, None, _in_sentences(records, reading))
    return _sentence_part(NAME, PYTHON, records)


def _texts(contents: Contents, reading: Reading) -> Iterator[str]:
    if reading.normalisation.verbatim:  # To wcluster and mkcls, CR is white space in any file.
        return decode(contents, reading.decoding.encoding, "surrogateescape")
    return with_line_feeds(decode(contents, reading.decoding.encoding, reading.decoding.errors))


def _text_part(
    contents: Contents, file_name: str, reading: Reading, whole: bool, from_start: bool = True
) -> Part:
    """A file in any layout that is made of text."""
    name, layout, texts = contents.name, chosen_layout(file_name, reading), _texts(contents, reading)
    if from_start and reading.layout is None and not reading.normalisation.verbatim:
        sample, texts = peek(texts, "", SAMPLE_CHARACTERS)
        check_layout(sample[:SAMPLE_CHARACTERS], name, layout)
    if layout == TEXT:
        text = split_blocks(texts) if reading.split_sentences else texts
        return Part(name, layout, text, _in_sentences(_line_records(texts, name), reading))
    texts = without_byte_order_marks(texts)
    if layout == JSONL:
        from brownclust.corpus.jsonl import json_records  # msgspec is slow to import.

        records = json_records(texts, name, reading, whole)
    elif layout == CSV:
        records = delimited_records(texts, name, reading, tabs=suffix_of(file_name) == ".tsv")
    else:
        return _sentence_part(name, layout, sentence_records(texts, name, layout, reading))
    return Part(name, layout, None, _in_sentences(records, reading))


@dataclass(frozen=True)
class Opener:
    reading: Reading
    whole_records: bool
    """Whether the caller needs more of a record than its text."""
    on_open: Callable[[IO[bytes]], None]
    """Given each file as it is stored, to follow progress."""

    def parts(self, source: Source) -> Iterator[Part]:
        if isinstance(source, InMemory):
            yield _memory_part(source, self.reading)
            return
        with open_stored(source.path if isinstance(source, Span) else source) as stored:
            if isinstance(source, Span):
                lines = io.BufferedReader(_Stretch(stored, source))
                self.on_open(lines)
                contents = contents_of(lines, source_name(source))
                yield _text_part(contents, source.path, self.reading, self.whole_records, not source.start)
            else:
                self.on_open(stored)
                inside = f"{source.inside}/" if isinstance(source, Found) else ""
                yield from self._file_parts(contents_of(stored, source_name(source)), inside, depth=0)

    def _file_parts(self, contents: Contents, inside: str, depth: int) -> Iterator[Part]:
        binary, name, reading = signatures.binary_format(contents.head), contents.name, self.reading
        is_drop_in = reading.normalisation.verbatim
        if binary in (signatures.ZIP, signatures.TAR):
            yield from self._archive_parts(contents, inside, depth)
        elif binary is signatures.PARQUET and reading.layout in (None, PARQUET) and not is_drop_in:
            with random_access(contents) as file:
                records = parquet_records(file, name, reading, self.whole_records)
                yield Part(name, PARQUET, None, _in_sentences(records, reading))
        elif binary is signatures.PARQUET and not is_drop_in:
            raise BrownclustError(f"{name}: this is a Parquet file; pass --layout parquet, or no --layout")
        elif binary is not None:
            way_out = ", or leave it out with --exclude" if inside and not is_drop_in else ""
            raise BrownclustError(f"{name}: this is {binary.description}; {binary.fix}{way_out}")
        elif chosen_layout(name, reading) == PARQUET:
            raise BrownclustError(
                f"{name}: does not start as Parquet does; get a whole copy, or check --layout"
            )
        else:
            yield _text_part(contents, name, reading, self.whole_records)

    def _archive_parts(self, contents: Contents, inside: str, depth: int) -> Iterator[Part]:
        if depth == MAX_NESTING:
            raise BrownclustError(
                f"{contents.name}: archives are nested over {MAX_NESTING} deep; unpack them"
            )
        with open_members(contents) as members:
            by_path = {member.path: member for member in members}

            def head_of(path: str) -> bytes:
                with _open_member(by_path[path], contents.name, signatures.HEAD_BYTES) as member:
                    return member.head

            chosen = select(list(by_path), head_of, self.reading, inside)
            if chosen or not inside:  # In a folder, other files may be the ones asked for.
                report(contents.name, list(by_path), chosen)
            for path in chosen:
                with _open_member(by_path[path], contents.name) as member:
                    yield from self._file_parts(member, f"{inside}{path}/", depth + 1)


@contextmanager
def _open_member(member: Member, archive: str, block_bytes: int | None = None) -> Iterator[Contents]:
    name = f"{archive}/{member.path}"
    try:
        stored = member.open()
    except Exception as error:  # Such as a password, or a method that zipfile lacks
        reason = "it needs a password" if "password" in str(error) else error
        raise BrownclustError(f"{name}: cannot be read ({reason}); unpack the archive first") from None
    with stored:
        # To seek back in a zip member is to decompress it again.
        yield contents_of(stored, name, block_bytes)._replace(file=None)


class _Stretch(io.RawIOBase):
    """A span as a file of its own."""

    def __init__(self, file: IO[bytes], span: Span) -> None:
        self._file, self._stop = file, span.stop
        file.seek(span.start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._file.read(min(len(buffer), self._stop - self._file.tell()))
        buffer[: len(data)] = data
        return len(data)
