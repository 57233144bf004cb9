"""CSV and TSV, as spreadsheets, data frames and scripts write them."""

import csv
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from brownclust.corpus.reading import Reading
from brownclust.corpus.records import (
    CSV,
    TEXT_FIELD,
    Records,
    batched,
    column_number,
    find_column,
    no_column,
)
from brownclust.errors import BrownclustError
from brownclust.files.text import MAX_LINE_CHARACTERS, line_batches

DELIMITERS = ",\t;|"
_SAMPLE_LINES = 300
_MOST_TITLE_LINES = 10
Row = tuple[int, list[str]]
"""A row's first line, and its cells."""


class Header(NamedTuple):
    line: int
    """From 0."""
    delimiter: str
    names: list[str]


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), [])


def find_header(sample: list[str], column: str | int | None, delimiters: str = DELIMITERS) -> Header | None:
    """The line that names the text column, below any title."""
    for number, line in enumerate(sample[:_MOST_TITLE_LINES]):
        splits = [Header(number, delimiter, _cells(line, delimiter)) for delimiter in delimiters]
        if found := [header for header in splits if find_column(header.names, column) is not None]:
            header = max(found, key=lambda header: len(header.names))
            return None if _is_among_data(header, sample, column) else header
    return None


def _is_among_data(header: Header, sample: list[str], column: str | int | None) -> bool:
    """Whether the name is only a value in a table with no header: rows come before it, or it keeps coming."""
    rows = [_cells(line, header.delimiter) for line in sample[: header.line + _MOST_TITLE_LINES]]
    above, below = rows[: header.line], [row for row in rows[header.line :] if row != header.names]
    if any(sum(map(bool, row)) >= len(header.names) for row in above):
        return True
    return 2 * sum(find_column(row, column) is not None for row in below) > len(below)


def _usual_delimiter(sample: list[str]) -> str:
    """The one that most often gives a row as many cells as the first has. In a tie, the comma loses."""
    lines = [line for line in sample if line.strip()]

    def regularity(delimiter: str) -> int:
        widths = [len(_cells(line, delimiter)) for line in lines]
        return widths.count(widths[0]) if widths[0] > 1 else 0

    best = max(reversed(DELIMITERS), key=regularity)
    return best if regularity(best) else ","


def _quoted_rows(lines: Iterable[str], delimiter: str, name: str, first: int) -> Iterator[Row]:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    number = first
    try:
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error as error:
        raise BrownclustError(
            f"{name}, line {number}: a quoted cell is not closed properly ({error}); "
            'put the cell in quotes and write each quote in it as "", or check --layout'
        ) from None


def _uses_quoting(sample: list[str]) -> bool:
    """Whether the quotes in these lines of TSV are those of CSV, or merely part of the text."""
    reader = csv.reader((line + "\n" for line in sample), delimiter="\t", strict=True)
    start = 0
    try:
        for cells in reader:
            written = "\n".join(sample[start : reader.line_num])
            start = reader.line_num
            if any('"' in cell and cell.replace('"', '""') not in written for cell in cells):
                return False
    except csv.Error:  # The sample may end inside a sound cell, but not inside the first.
        return start > 0 and reader.line_num == len(sample) == _SAMPLE_LINES
    return True


class _Rows:
    """A file's rows. Some TSV files are quoted as CSV is, and some not: the first quotes tell which."""

    def __init__(self, lines: Iterator[str], delimiter: str, name: str, first: int) -> None:
        self._lines, self._delimiter, self._name, self._first = lines, delimiter, name, first
        self.quoted = True

    def __iter__(self) -> Iterator[Row]:
        if self._delimiter != "\t":
            yield from _quoted_rows(self._lines, self._delimiter, self._name, self._first)
            return
        for number, line in enumerate(self._lines, self._first):
            if '"' not in line:
                yield number, line.split("\t")
                continue
            sample = [line, *islice(self._lines, _SAMPLE_LINES - 1)]
            self.quoted, rest = _uses_quoting(sample), chain(sample, self._lines)
            if self.quoted:
                yield from _quoted_rows(rest, "\t", self._name, number)
            else:
                yield from enumerate((line.split("\t") for line in rest), number)


def _is_header(rows: list[list[str]], column: int) -> bool:
    """Whether the first of some rows names the columns, when the text column is given by number."""
    first, *others = rows
    if first[column].strip().lower() == TEXT_FIELD:
        return True
    cells = [cell.strip() for cell in first]
    if any(cell.lstrip("-").replace(".", "").isdecimal() for cell in cells) or " " in cells[column]:
        return False
    recurs = any(cell == above for row in others for cell, above in zip(row, first, strict=False))
    phrases = sum(" " in "".join(row[column : column + 1]).strip() for row in others)
    return cells[column].isidentifier() and not recurs and phrases > 0.8 * len(others)


def _checked(rows: Iterable[Row], width: int, column: int, name: str) -> Iterator[tuple[str, int, list[str]]]:
    for number, cells in rows:
        if len(cells) != width:
            if not "".join(cells).strip():
                continue
            if len(cells) < width or "".join(cells[width:]).strip():
                raise BrownclustError(
                    f"{name}, line {number}: a row of {len(cells)} where the first has {width} cells; "
                    "mend the row, with quotes around any cell that holds the delimiter, or check --layout"
                )
            cells = cells[:width]
        yield cells[column], number, cells


def delimited_records(texts: Iterable[str], name: str, reading: Reading, tabs: bool) -> Iterator[Records]:
    """A file's rows. With `tabs`, its name suggests that delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines = chain.from_iterable(line_batches(texts, name))
    sample = list(islice(lines, _SAMPLE_LINES))
    if not "".join(sample).strip():
        return
    wanted, delimiters = reading.text_column, "\t" * tabs + DELIMITERS
    by_number = column_number(wanted) is not None
    header = None if by_number else find_header(sample, wanted, delimiters)
    start = header.line if header else next(at for at, line in enumerate(sample) if line.strip())
    usual = "\t" if tabs else _usual_delimiter(sample)
    delimiter = header.delimiter if header else usual
    reader = _Rows(chain(sample[start:], lines), delimiter, name, start + 1)
    rows = iter(reader)
    first_rows = list(islice(rows, _SAMPLE_LINES))
    names = first_rows[0][1]
    if (column := find_column(names, wanted)) is None or not (by_number or header):
        raise no_column(f"{name}, line {start + 1}", names, wanted, ", or check --layout")
    has_header = not by_number or _is_header([cells for _, cells in first_rows], column)
    if by_number and has_header:
        logging.getLogger("brownclust").info("%s: took line %d for a header.", name, start + 1)
    empty = Records(name, CSV, [], [], [], names if has_header else None, delimiter)
    # Joined files repeat their header.
    data = (row for row in chain(first_rows, rows) if row[1] != empty.header)
    for batch in batched(empty, _checked(data, len(names), column, name)):
        yield replace(batch, quoted=reader.quoted)
