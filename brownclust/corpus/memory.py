"""Corpora that are Python objects: sentences, dicts, arrays of ids, and columns or tables of texts."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from enum import Enum
from itertools import chain, islice
from numbers import Integral
from typing import Any

from brownclust.corpus.reading import Reading
from brownclust.corpus.records import (
    PYTHON,
    TEXT_FIELD,
    Records,
    batched,
    field_text,
    find_column,
    no_column,
    text_of,
)
from brownclust.errors import BrownclustError
from brownclust.files.text import is_remote

NAME = "the corpus"
_VALUES_AT_ONCE, _IDS_AT_ONCE = 1 << 10, 1 << 16
_KINDS_OF_TEXT = ("O", "U", "T")  # Of NumPy's types
_NAMES_TRIED = 10


class Items(Enum):
    SENTENCES = "lists of tokens, which make one document"
    RECORDS = "documents: texts from a column, or dicts"
    IDS = "the integers of one long sentence"


@dataclass(frozen=True)
class InMemory:
    """A source that is no file. It can be read once."""

    items: Iterator[Any]
    kind: Items


def _column_names(table: Any) -> list[Any] | None:
    """Those of a pandas, Polars, Arrow or Hugging Face table; None for anything else."""
    if hasattr(table, "column_names") and hasattr(table, "__len__"):
        return list(table.column_names)
    return list(table.columns) if hasattr(table, "columns") and hasattr(table, "shape") else None


def _is_column(data: Any) -> bool:
    is_array = any(hasattr(data, method) for method in ("to_pylist", "to_list", "tolist"))
    return is_array and hasattr(data, "__len__") and hasattr(data, "__getitem__")


def _python_values(part: Any) -> list[Any]:
    if hasattr(part, "to_pylist"):
        return part.to_pylist()
    if hasattr(part, "isna"):
        return part.to_numpy(dtype=object, na_value=None).tolist()
    return part.to_list() if hasattr(part, "to_list") else part.tolist()


def rows_of(data: Any, text_column: str | int | None = None) -> Iterator[Any]:
    """The items of any iterable, as plain Python values. Of a table, those of its text column."""
    if (names := _column_names(data)) is not None:
        column = 0 if len(names) == 1 and text_column is None else find_column(names, text_column)
        if column is None:
            raise no_column("the table", names, text_column)
        data = data.iloc[:, column] if hasattr(data, "iloc") else data[names[column]]
    if not _is_column(data):
        return iter(data)
    row_shape = tuple(getattr(data, "shape", ()))[1:]
    if row_shape == (1,) and getattr(data.dtype, "kind", None) in _KINDS_OF_TEXT:
        data = data[:, 0]
    rows, step = getattr(data, "iloc", data), max(1, _VALUES_AT_ONCE // max(1, math.prod(row_shape)))
    parts = (rows[start : start + step] for start in range(0, len(data), step))
    return chain.from_iterable(map(_python_values, parts))


def names_or_source(corpus: Any, reading: Reading) -> list[Any] | InMemory:
    """What a caller's iterable is: a list of files, or the text itself."""
    is_iterable = hasattr(corpus, "__iter__") or hasattr(corpus, "__getitem__")
    if isinstance(corpus, Mapping | bytes | bytearray) or not is_iterable:
        raise BrownclustError(
            f"the corpus is of type {type(corpus).__name__}; give files, lists of tokens or a column of texts"
        )
    rest = rows_of(corpus, reading.text_column or reading.json_field)
    first: Any = next(rest, [])
    items = chain([first], rest)
    if isinstance(first, Integral):
        return InMemory(items, Items.IDS)
    if isinstance(first, Mapping):
        return InMemory(items, Items.RECORDS)
    is_column = _is_column(corpus) or _column_names(corpus) is not None
    if is_column and (first is None or isinstance(first, str | float)):
        return InMemory(_refusing_names(items), Items.RECORDS)
    return list(items) if isinstance(first, str | os.PathLike) else InMemory(items, Items.SENTENCES)


def _is_name(text: Any) -> bool:
    if not isinstance(text, str):
        return False
    return os.path.isfile(text) or (is_remote(text) and " " not in text)


def _refusing_names(texts: Iterator[Any]) -> Iterator[Any]:
    first = list(islice(texts, _NAMES_TRIED))
    if all(map(_is_name, first)):
        raise BrownclustError("the column holds names of files, not texts; to read them, pass a list")
    return chain(first, texts)


def _record_text(item: Any, number: int, reading: Reading) -> str:
    if isinstance(item, Mapping):
        path = str(reading.json_field or reading.text_column or TEXT_FIELD)
        return field_text(item, path, reading.normalisation, f"{NAME}, row {number}")
    try:
        return text_of(item, reading.normalisation)
    except TypeError as error:
        raise BrownclustError(f"{NAME}, row {number}: no text ({error}); convert or drop the row") from None


def _sentence_text(tokens: Any, number: int, reading: Reading) -> str:
    try:
        if tokens is None:  # An empty cell in a column of lists
            return ""
        if type(tokens) is not list:
            if isinstance(tokens, str | bytes | bytearray | Mapping | Set):
                raise TypeError
            tokens = _python_values(tokens) if _is_column(tokens) else tokens
        return reading.normalisation.line(tokens)
    except TypeError:
        raise BrownclustError(
            f"sentence {number} is not a list of strings or of integers; split it into tokens"
        ) from None


def _encodable(text: str, number: int, source: InMemory, reading: Reading) -> str:
    """Python strings can hold half of a surrogate pair, which is no character."""
    try:
        text.encode("utf-8", "surrogateescape" if reading.normalisation.verbatim else "strict")
        return text
    except UnicodeEncodeError as error:
        if reading.decoding.errors == "replace":
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        place = f"{NAME}, row {number}:" if source.kind is Items.RECORDS else f"sentence {number} holds"
        raise BrownclustError(
            f"{place} a lone surrogate, {text[error.start]!a}; mend it, or pass encoding_errors='replace'"
        ) from None


def _texts(source: InMemory, reading: Reading) -> Iterable[tuple[str, int, Any]]:
    text_in = _record_text if source.kind is Items.RECORDS else _sentence_text
    for number, item in enumerate([source.items] if source.kind is Items.IDS else source.items, 1):
        text = text_in(item, number, reading)
        yield text if text.isascii() else _encodable(text, number, source, reading), number, item


def memory_records(source: InMemory, reading: Reading) -> Iterator[Records]:
    return batched(Records(NAME, PYTHON, [], [], []), _texts(source, reading))


def id_text(source: InMemory, reading: Reading) -> Iterator[str]:
    """One sentence of ids in pieces, since it may be a whole corpus."""
    while ids := list(islice(source.items, _IDS_AT_ONCE)):
        yield _sentence_text(ids, 1, reading) + " "
