"""Documents that come many to a file, each with what is needed to write it back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

from brownclust.corpus.normalisation import Normalisation
from brownclust.errors import BrownclustError
from brownclust.files import text as text_files

TEXT, JSONL, CSV, PARQUET, CONLLU, COLUMNS = "text", "jsonl", "csv", "parquet", "conllu", "columns"
PYTHON = "python"
"""The layout of objects in memory."""
TEXT_FIELD = "text"
_MOST_RECORDS = 1 << 14
_NAMES_SHOWN = 12


@dataclass(frozen=True)
class Records:
    """Consecutive records of one file."""

    name: str
    layout: str
    texts: list[str]
    """Each record's text. Its line ends end sentences."""
    numbers: Sequence[int]
    """Each record's first line, or its row where there are no lines."""
    originals: Any
    """The records as they came: lines of text; lines of JSON, in UTF-8; rows of CSV, as lists of cells; one
    pyarrow.RecordBatch; the lines of each CoNLL sentence; or the caller's own objects."""
    header: list[str] | None = None
    """Of CSV."""
    delimiter: str = ","
    quoted: bool = True
    """False for TSV whose quotes have proved to be part of the text."""

    def with_texts(self, texts: list[str]) -> "Records":
        return replace(self, texts=texts)

    def where(self, index: int) -> str:
        """The start of a message about one record."""
        return f"{self.name}, {'row' if self.layout in (PARQUET, PYTHON) else 'line'} {self.numbers[index]}"


def batched(empty: Records, records: Iterable[tuple[str, int, Any]]) -> Iterator[Records]:
    """Batches like `empty`, of about a block each, from each record's text, number and original."""
    texts, numbers, originals, size = [], [], [], 0
    for text, number, original in records:
        texts.append(text)
        numbers.append(number)
        originals.append(original)
        size += len(text)
        if size >= text_files.BLOCK_BYTES or len(texts) == _MOST_RECORDS:
            yield replace(empty, texts=texts, numbers=numbers, originals=originals)
            texts, numbers, originals, size = [], [], [], 0
    if texts:
        yield replace(empty, texts=texts, numbers=numbers, originals=originals)


def as_lines(texts: Iterable[str]) -> str:
    """The texts one after another, each with one closing line end."""
    return "\n".join([*map(str.removesuffix, texts, repeat("\n")), ""])


def text_of(value: Any, normalisation: Normalisation) -> str:
    """The text in a field: a string, nothing, a list of tokens, or a list of such lists.

    Raises TypeError for any other value.
    """
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and value != value):  # NaN is pandas' empty cell.
        return ""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        raise TypeError(f"it holds {type(value).__name__}, not a string or a list of tokens")
    if value and isinstance(value[0], list | tuple):
        return "\n".join([text_of(sentence, normalisation) for sentence in value])
    return normalisation.line(value)


def field_text(record: Any, path: str, normalisation: Normalisation, place: str) -> str:
    """The text at a dotted path in nested dicts. `place` starts any message."""
    value, rest = record, path
    while hasattr(value, "keys") and rest not in value and "." in rest:
        key, _, below = rest.partition(".")
        if key not in value:
            break
        if (value := value[key]) is None:
            return ""
        rest = below
    if not hasattr(value, "keys") or rest not in value:
        found = listed(value.keys()) if hasattr(value, "keys") else "none"
        raise BrownclustError(f"{place}: no text in the field {path!r} (fields: {found}); check --json-field")
    try:
        return text_of(value[rest], normalisation)
    except TypeError as error:
        raise BrownclustError(
            f"{place}: no text in the field {path!r} ({error}); check --json-field"
        ) from None


def listed(names: Iterable[Any]) -> str:
    """The names of fields or columns, for a message."""
    shown = [" ".join(str(name).split())[:40] for name in names]
    return ", ".join(shown[:_NAMES_SHOWN]) + ", ..." * (len(shown) > _NAMES_SHOWN)


def column_number(column: str | int | None) -> int | None:
    """`--text-column` as a number from 1, if it is one."""
    return int(column) if column is not None and str(column).isdecimal() else None


def find_column(names: Sequence[Any], column: str | int | None) -> int | None:
    """The index of the text column: by its number from 1, or by its name, in any case if need be."""
    if (number := column_number(column)) is not None:
        return number - 1 if number <= len(names) else None
    wanted, spellings = str(column or TEXT_FIELD), [str(name) for name in names]
    if wanted not in spellings:
        wanted, spellings = wanted.strip().lower(), [name.strip().lower() for name in spellings]
    return spellings.index(wanted) if wanted in spellings else None


def no_column(place: str, names: Sequence[Any], column: str | int | None, other: str = "") -> BrownclustError:
    return BrownclustError(
        f"{place}: no column {column or TEXT_FIELD!r} (columns: {listed(names)}); "
        f"give the text's name or number with --text-column{other}"
    )
