"""Writes records back in the layout that they came in, with some fields added."""

import csv
import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import compress
from typing import Any, BinaryIO, Protocol

import msgspec
import numpy as np

from brownclust.corpus.layouts import named_layout, suffix_of
from brownclust.corpus.records import CSV, JSONL, PARQUET, PYTHON, TEXT, TEXT_FIELD, Records
from brownclust.errors import BrownclustError
from brownclust.files.atomic import atomic_bytes
from brownclust.files.destinations import compression
from brownclust.files.text import PathName

Fields = Mapping[str, np.ndarray]
"""Each new field's finite numbers or plain words, one for each record. It replaces a field of its name."""
_ROW_GROUP_BYTES = 32 << 20
_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class _Writer(Protocol):
    def write(self, batch: Records, kept: list[bool], fields: Fields) -> None:
        """`fields` are for the kept records alone."""


def _rows(fields: Fields) -> Iterator[tuple[Any, ...]]:
    return zip(*(values.tolist() for values in fields.values()), strict=True)


class _Lines:
    """Plain text. Any fields follow the line, after tabs."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, batch: Records, kept: list[bool], fields: Fields) -> None:
        columns = [map(str, values.tolist()) for values in fields.values()]
        lines = map("\t".join, zip(compress(batch.originals, kept), *columns, strict=True))
        self._stream.write("\n".join([*lines, ""]).encode("utf-8", "surrogateescape"))


def _without(line: bytes, names: list[str]) -> bytes:
    """A JSON object less some members. The others' values keep their spelling."""
    with suppress(msgspec.MsgspecError, RecursionError):
        members = _members(line)
        if members.keys().isdisjoint(names):
            return line
        return msgspec.json.encode({name: value for name, value in members.items() if name not in names})
    record = json.loads(line, strict=False)  # It holds what only Python writes, such as NaN.
    return json.dumps({name: value for name, value in record.items() if name not in names}).encode()


class _JsonLines:
    """Each line stays as it is, up to its closing brace."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, batch: Records, kept: list[bool], fields: Fields) -> None:
        lines, names = list(compress(batch.originals, kept)), list(fields)
        if batch.layout == PYTHON:
            lines = list(map(_as_json, lines))
        for key in (f'"{name}"'.encode() for name in names):
            lines = [_without(line, names) if key in line else line for line in lines]
        slots = ["%r" if values.dtype.kind == "f" else '"%s"' for values in fields.values()]
        ending = "".join(f', "{name}": {slot}' for name, slot in zip(names, slots, strict=True)) + "}\n"
        pieces = [b""] * (2 * len(lines))
        pieces[::2] = [line.rstrip()[:-1] for line in lines]
        pieces[1::2] = [(ending % row).encode() for row in _rows(fields)]
        self._stream.write(b"".join(pieces))


def _as_json(item: Any) -> bytes:
    record = dict(item) if isinstance(item, Mapping) else {TEXT_FIELD: item}
    try:
        return msgspec.json.encode(record, enc_hook=lambda value: value.tolist())
    except (AttributeError, TypeError, ValueError) as error:
        raise BrownclustError(f"a record cannot be written as JSON ({error}); convert that field") from None


class _Delimited:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._started = stream, False

    def write(self, batch: Records, kept: list[bool], fields: Fields) -> None:
        pairs = zip(compress(batch.originals, kept), _rows(fields), strict=True)
        rows = [[*cells, *map(str, added)] for cells, added in pairs]
        if batch.header is not None:
            rows = rows if self._started else [[*batch.header, *fields], *rows]
            if not fields.keys().isdisjoint(batch.header):
                stays = [name not in fields for name in batch.header] + [True] * len(fields)
                rows = [list(compress(row, stays)) for row in rows]
        self._started, text = True, io.StringIO()
        if batch.quoted:
            csv.writer(text, delimiter=batch.delimiter, lineterminator="\n").writerows(rows)
        else:
            text.writelines(batch.delimiter.join(row) + "\n" for row in rows)
        self._stream.write(text.getvalue().encode())


class _Parquet:
    def __init__(self, stream: BinaryIO, stack: ExitStack) -> None:
        self._stream, self._stack = stream, stack
        self._file: Any = None
        self._waiting: list[Any] = []
        self._bytes = 0

    def write(self, batch: Records, kept: list[bool], fields: Fields) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        rows = batch.originals.filter(pa.array(kept, pa.bool_()))
        rows = rows.drop_columns([name for name in fields if name in rows.schema.names])
        for name, values in fields.items():
            rows = rows.append_column(name, pa.array(values))
        if self._file is None:
            self._file = self._stack.enter_context(pq.ParquetWriter(self._stream, rows.schema))
            self._stack.callback(self._flush)
        self._waiting.append(rows)
        self._bytes += rows.nbytes
        if self._bytes >= _ROW_GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        import pyarrow as pa

        waiting, self._waiting, self._bytes = self._waiting, [], 0
        if any(rows.num_rows for rows in waiting):
            self._file.write_table(pa.Table.from_batches(waiting))


def _shape(batch: Records) -> tuple[Any, ...]:
    """Records can share a file if these are equal."""
    if batch.layout == PARQUET:
        return PARQUET, batch.originals.schema
    width = len(batch.originals[0]) if batch.layout == CSV else None
    return batch.layout, batch.header, batch.delimiter, width


class RecordFile:
    """One output. It is opened by the first batch, which gives its layout."""

    def __init__(self, path: PathName, stack: ExitStack) -> None:
        self._path, self._stack = path, stack
        self._first: tuple[str, tuple[Any, ...], _Writer] | None = None

    def write(self, batch: Records, kept: np.ndarray, fields: Fields) -> None:
        """Write those of a batch that are `kept`."""
        if self._first is None:
            self._first = batch.name, _shape(batch), self._open(batch)
        name, shape, writer = self._first
        if _shape(batch) != shape:
            raise BrownclustError(
                f"{batch.name}: its layout or columns are not those of {name}, so they cannot share a file; "
                "name a folder with -o"
            )
        writer.write(batch, kept.tolist(), {name: values[kept] for name, values in fields.items()})

    def _open(self, batch: Records) -> _Writer:
        layout = JSONL if batch.layout == PYTHON else batch.layout
        if layout not in (TEXT, JSONL, CSV, PARQUET):
            raise BrownclustError(
                f"{batch.name}: sentences in columns have no place for a score; use `lm score` for them"
            )
        _check_name(os.fspath(self._path), layout, batch.name)
        stream = self._stack.enter_context(atomic_bytes(self._path))
        if layout == PARQUET:
            return _Parquet(stream, self._stack)
        if layout == CSV:
            return _Delimited(stream)
        return _Lines(stream) if layout == TEXT else _JsonLines(stream)


def _check_name(name: str, layout: str, source: str) -> None:
    """Refuse a name that promises another layout, unless the input's name did so too."""
    named = named_layout(name)
    is_scored_text = layout == TEXT and suffix_of(name) == ".tsv"
    if named not in (None, layout, named_layout(source)) and not is_scored_text:
        raise BrownclustError(
            f"{name}: its name says {named}, but records keep their layout, which is {layout}; "
            "give another name with -o"
        )
    if layout == PARQUET and compression(name):
        raise BrownclustError(f"{name}: Parquet is compressed inside; end the name in .parquet")


@contextmanager
def record_file(path: PathName) -> Iterator[RecordFile]:
    """The file appears when the block ends, unless that is by an error or it was given no batch."""
    with ExitStack() as stack:
        yield RecordFile(path, stack)
