"""Corpora that are Python objects: sentences, dicts, arrays of ids, and columns or tables of texts."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import chain, islice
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

NAME = "the corpus"
_ROWS_AT_ONCE = 1 << 10
_NAMES_TRIED = 10


@dataclass(frozen=True)
class InMemory:
    """A source that is no file. It can be read once."""

    items: Iterator[Any]
    are_records: bool
    """Each item is a document: a text from a column, or a dict. Otherwise each is a sentence."""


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
    shape = getattr(data, "shape", ())
    if len(shape) == 2 and shape[1] == 1 and getattr(data.dtype, "kind", "i") in "OUT":
        data = data[:, 0]
    rows = getattr(data, "iloc", data)
    parts = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(data), _ROWS_AT_ONCE))
    return chain.from_iterable(map(_python_values, parts))


def names_or_source(corpus: Any, reading: Reading) -> list[Any] | InMemory:
    """What a caller's iterable is: a list of files, or the text itself."""
    is_iterable = hasattr(corpus, "__iter__") or hasattr(corpus, "__getitem__")
    if isinstance(corpus, Mapping | bytes | bytearray) or not is_iterable:
        raise BrownclustError(
            f"the corpus is of type {type(corpus).__name__}; give files, lists of tokens or a column of texts"
        )
    items = rows_of(corpus, reading.text_column or reading.json_field)
    first = list(islice(items, 1))
    items = chain(first, items)
    if not first:
        return InMemory(items, are_records=False)
    if isinstance(first[0], int) or (
        getattr(first[0], "shape", None) == () and hasattr(first[0], "__index__")
    ):
        return InMemory(iter([items]), are_records=False)  # One long sentence of ids
    is_column = _is_column(corpus) or _column_names(corpus) is not None
    if is_column and not isinstance(first[0], os.PathLike | list | tuple) and not _is_column(first[0]):
        return InMemory(_refusing_names(items), are_records=True)
    if isinstance(first[0], str | os.PathLike):
        return list(items)
    return InMemory(items, are_records=isinstance(first[0], Mapping))


def _refusing_names(texts: Iterator[Any]) -> Iterator[Any]:
    first = list(islice(texts, _NAMES_TRIED))
    if all(
        isinstance(text, str) and (os.path.isfile(text) or ("/" in text and os.path.isdir(text)))
        for text in first
    ):
        raise BrownclustError(
            "the column holds names of files, not texts; to read the files, pass a list of them"
        )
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
        place = f"{NAME}, row {number}:" if source.are_records else f"sentence {number} holds"
        raise BrownclustError(
            f"{place} a lone surrogate, {text[error.start]!a}; mend it, or pass encoding_errors='replace'"
        ) from None


def _texts(source: InMemory, reading: Reading) -> Iterable[tuple[str, int, Any]]:
    text_in = _record_text if source.are_records else _sentence_text
    for number, item in enumerate(source.items, 1):
        text = text_in(item, number, reading)
        yield text if text.isascii() else _encodable(text, number, source, reading), number, item


def memory_records(source: InMemory, reading: Reading) -> Iterator[Records]:
    return batched(Records(NAME, PYTHON, [], [], []), _texts(source, reading))
