"""Splits a small table's lines into cells, as scripts, spreadsheets, pandas and R write them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from brownclust.corpus.columns.shape import split_at_spaces, split_row
from brownclust.errors import BrownclustError

Rows = list[list[str]]

_SAMPLE = 50
"""This many lines from each end of the file choose the separator."""
_QUOTED = re.compile(r'"(?:""|\\"|[^"])*"')
_CSV_QUOTED = re.compile(r'"(?:""|[^"])*"')
_NEEDS_QUOTES = re.compile(r'[",; \t]')
_CELL_OR_QUOTED = re.compile(rf"{_QUOTED.pattern}(?=[ \t]|$)|[^ \t]+")
_BITS_THEN_SPACE = re.compile(r" *[01]+ +[^ \t]+ *\t[^\t]+|[^ \t]+\t *[^ \t]+ +[0-9]+ *")


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells in a row that has any; of two as common, that of the later rows."""
    widths = Counter(map(len, filter(None, reversed(rows))))
    return max(widths, key=widths.__getitem__, default=0)


def _separator(lines: list[str]) -> str:
    """A tab or a space, unless commas or semicolons part the columns of more lines."""
    sample = [line for line in lines[:_SAMPLE] + lines[-_SAMPLE:] if line.strip(" \t,;")]
    tabbed = sum("\t" in line.strip(" \t") for line in sample)
    if 2 * tabbed > len(sample):
        parts_by_both = all(map(_BITS_THEN_SPACE.fullmatch, sample))
        return " " if parts_by_both else "\t"
    marked = {mark: sum(mark in line for line in sample) for mark in ";,"}
    mark = max(marked, key=marked.__getitem__)
    spaced = sum(len(split_at_spaces(line)) in (2, 3) and not re.match(r"\S+[,;] ", line) for line in sample)
    return mark if marked[mark] > spaced or marked[mark] == len(sample) > 1 else " "


def _csv_rows(lines: list[str], mark: str, name: str) -> Rows:
    rows = []
    for number, line in enumerate(lines, 1):  # One at a time, so that a stray quote takes no other line.
        try:
            cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
        except csv.Error as error:
            raise BrownclustError(f"{name}, line {number}: not CSV ({error}); save it with tabs") from None
        rows.append([cell.strip(" \t") or " " for cell in cells if cell])
    return rows


def _tabbed_rows(lines: list[str]) -> Rows:
    """A row that is short of cells may have a word that is one space, or spaces typed in place of tabs."""
    rows = list(map(split_row, lines))
    width = usual_width(rows)
    for at, row in enumerate(rows):
        if 0 < len(row) < width:
            tabbed, spaced = lines[at].split("\t"), split_at_spaces(lines[at])
            if len(tabbed) == width and " " in tabbed[:-1] and all(tabbed):
                rows[at] = tabbed
            elif len(spaced) == width:
                rows[at] = spaced
    return rows


def _quotes_are_syntax(rows: Rows) -> bool:
    """Whether a whole column is in quotes, or just the cells that need them. Else they are part of words."""
    quoted = [cell for row in rows for cell in row if '"' in cell]
    if not all(map(_QUOTED.fullmatch, quoted)):
        return False
    width = usual_width(rows)
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    if any(all(cell.startswith('"') for cell in column) for column in columns):
        return True
    return all(_NEEDS_QUOTES.search(cell[1:-1]) for cell in quoted)


def _unquoted(cell: str) -> str:
    """CSV doubles a quote inside quotes, and R puts a backslash before it."""
    if not cell.startswith('"'):
        return cell
    return cell[1:-1].replace('""' if _CSV_QUOTED.fullmatch(cell) else '\\"', '"')


def split_lines(lines: list[str], name: str) -> Rows:
    """Each line's cells, less the empty ones."""
    separator = _separator(lines)
    if separator in ",;":
        return _csv_rows(lines, separator, name)
    has_quotes = any('"' in line for line in lines)
    if separator == "\t":
        rows = _tabbed_rows(lines)
    else:
        rows = list(map(_CELL_OR_QUOTED.findall if has_quotes else split_at_spaces, lines))
    if has_quotes and _quotes_are_syntax(rows):
        return [list(filter(None, map(_unquoted, row))) for row in rows]
    return list(map(split_at_spaces, lines)) if has_quotes and separator == " " else rows
