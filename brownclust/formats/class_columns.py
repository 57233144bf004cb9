"""Finds where a class file's data starts, and which of its columns holds the words, classes and counts."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, permutations, takewhile
from typing import NamedTuple

from brownclust.errors import BrownclustError
from brownclust.formats.delimited import Rows, usual_width

WORD, CLASS, COUNT, OTHER = "word", "class", "count", "other"
_HEADINGS = {
    WORD: "word words token tokens form term type orth wort mot palabra слово",
    CLASS: "class classes cluster clusters id classid clusterid label tag path paths bits bitstring "
    "group category klasse classe clase класс",
    COUNT: "count counts freq frequency n occurrences",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_MOST_TITLES = 10
_SAMPLE = 10_000
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?")
_PROBABILITY = re.compile(r"0?\.[0-9]+|[01](\.0*)?|[0-9](\.[0-9]+)?[eE]-[0-9]+")
_LONGEST_COUNT = 18
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.' \u00a0\u202f][0-9]{3}){1,5}")
_WHOLE_FLOAT = re.compile(r"[0-9]{1,15}\.00?|[1-9](\.[0-9]+)?[eE]\+(0?[0-9]|1[0-7])")
_DEFAULT_HEADING = re.compile(r"[VX][0-9]|x")
"""What R calls columns that have no name."""

Columns = Sequence[Sequence[str]]


class ClassColumns(NamedTuple):
    """A class file's data, with one item for each row."""

    lines: list[int]
    words: Sequence[str]
    classes: Sequence[str]
    counts: Sequence[str] | None


def is_bits(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip("01")


def count_in(cell: str) -> int | None:
    """The whole number in a cell. Spreadsheets write 1,234, pandas writes 5.0, and R writes 1e+05."""
    if cell.isdecimal() and len(cell) <= _LONGEST_COUNT:
        return int(cell)
    if _GROUPED.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    return round(float(cell)) if _WHOLE_FLOAT.fullmatch(cell) else None


def _all_numbers(cells: Iterable[str]) -> bool:
    return all(cell.isdecimal() or _NUMBER.fullmatch(cell) for cell in cells)


def _role(heading: str) -> str:
    return _ROLES.get(re.sub(r"[\W_]", "", heading.lower()), OTHER)


def _columns_of(rows: Rows, width: int) -> Columns:
    """Of the first rows, which are enough to tell a header from data."""
    return list(zip(*(row for row in rows[:_SAMPLE] if len(row) == width), strict=True))


def _fits(row: list[str], columns: Columns) -> bool:
    """Whether a row could be data: it is as wide, and has a number wherever the other rows do."""
    if len(row) != len(columns):
        return False
    return all(
        _all_numbers([cell]) or not _all_numbers(column) for cell, column in zip(row, columns, strict=True)
    )


def _named_roles(row: list[str], width: int) -> list[str] | None:
    """The roles that a header gives. pandas and R leave their first column without a name."""
    roles = [_role(heading) for heading in row if heading != "#"]
    if len(roles) == width - 1:
        roles.insert(0, OTHER if WORD in roles else WORD)
    is_header = roles.count(WORD) == roles.count(CLASS) == 1 and roles.count(COUNT) <= 1
    return roles if is_header else None


def _blank_lines_follow(lines: list[int]) -> list[bool]:
    """For each row but the last, from the rows' line numbers."""
    return [following > line + 1 for line, following in pairwise(lines)]


def _named_header(rows: Rows, lines: list[int], width: int) -> tuple[int, list[str]] | None:
    """Where the data starts, and the roles, if a header names them. Only a title may stand above it."""
    for place, row in enumerate(rows[:_MOST_TITLES]):
        if not (roles := _named_roles(row, width)):
            continue
        columns = _columns_of(rows[place + 1 :], width)
        if len(row) == len(columns) == len(roles):
            at = roles.index(CLASS)
            if row[at] in columns[at]:  # Other words have this class, so it is no heading.
                continue
        is_below_title = place == 1 and _blank_lines_follow(lines[:3]) == [True, False]
        if is_below_title or not any(_fits(title, columns) for title in rows[:place]):
            return place + 1, roles
    return None


def _title_rows(rows: Rows, lines: list[int], width: int) -> int:
    """How many first rows cannot be data, and either start with # or are set apart by a blank line."""
    gaps = _blank_lines_follow(lines[: _MOST_TITLES + 2])
    comments = sum(1 for _ in takewhile(lambda row: row[0].partition(" ")[0] == "#", rows[:_MOST_TITLES]))
    size = comments or (gaps.index(True) + 1 if gaps.count(True) == 1 else 0)
    if not size:
        return 0
    columns = _columns_of(rows[size:], width)
    if not columns or len(columns[0]) <= size:
        return 0
    misfits = sum(1 for _ in takewhile(lambda row: not _fits(row, columns), rows[:size]))
    return misfits if comments or misfits == size else 0


def _is_unfamiliar_header(rows: Rows, width: int, where: str) -> bool:
    """Whether the first row cannot be data. One that can be is kept."""
    first, columns = rows[0], _columns_of(rows[1:], width)
    if not columns:
        return False
    if all(map(_DEFAULT_HEADING.fullmatch, first)) and not _fits(first, columns):
        return True
    if width > 2 and first == [str(number) for number in range(width - 1)]:  # What pandas calls them.
        return True
    if len(rows) <= 3 or _fits(first, columns) or any(map(_NUMBER.fullmatch, first)):
        return False
    if len(first) != width:
        return len(first) == width - 1 and _is_index(columns[0])
    if width > 2 or CLASS in map(_role, first):
        return True
    is_above_paths = any(is_bits(column) and len(set(column)) > 2 for column in columns)
    if is_above_paths:
        message = "%s: %r holds no path, so it is read as a header."
    else:
        message = "%s: %r is read as a word and its class. If it is a header, make it: word class"
    logging.getLogger("brownclust").warning(message, where, " ".join(first))
    return is_above_paths


def _is_index(column: Sequence[str]) -> bool:
    """Whether a column numbers the rows, from 0 or 1."""
    if len(column) < 3 or column[0] not in ("0", "1"):
        return False
    return all(cell == str(number) for number, cell in enumerate(column, int(column[0])))


def _is_probability(column: Sequence[str]) -> bool:
    return all(map(_PROBABILITY.fullmatch, column)) and not all(map(str.isdecimal, column))


def _order_of_two(columns: Columns) -> list[str] | None:
    """The classes are the numbers, or else the column with fewer values."""
    numeric, distinct = [_all_numbers(column) for column in columns], [len(set(column)) for column in columns]
    if numeric[0] != numeric[1]:
        return [CLASS, WORD] if numeric[0] else [WORD, CLASS]
    if distinct[0] != distinct[1]:
        return [CLASS, WORD] if distinct[0] < distinct[1] else [WORD, CLASS]
    return None


def _misfits(columns: Columns, order: Sequence[str]) -> int:
    """How many cells are not the path or the count that this order of three columns expects."""
    paths, counts = columns[order.index(CLASS)], columns[order.index(COUNT)]
    wrong_paths = 0 if is_bits(paths) else sum(bool(path.strip("01")) for path in paths)
    return wrong_paths + sum(count_in(cell) is None for cell in counts if not cell.isdecimal())


def _order_of_three(columns: Columns) -> list[str] | None:
    """wcluster's order, SRILM's, Clark's, or the one order of a path, a word and a count that fits best."""
    usual = [CLASS, WORD, COUNT]
    if not _misfits(columns, usual):
        return usual
    if _is_probability(columns[1]) or all(name.startswith("CLASS-") for name in columns[0]):
        return [CLASS, OTHER, WORD]
    if _is_probability(columns[2]):
        return [*(_order_of_two(columns[:2]) or [WORD, CLASS]), OTHER]
    fits = sorted((_misfits(columns, order), order) for order in permutations(usual))
    (least, order), (runner_up, _) = fits[:2]
    return list(order) if least or runner_up else None


def _found_roles(columns: Columns, name: str) -> list[str]:
    if len(columns) > 2 and _is_index(columns[0]):
        return [OTHER, *_found_roles(columns[1:], name)]
    if roles := _order_of_two(columns) if len(columns) == 2 else _order_of_three(columns):
        return roles
    heading = "word class" if len(columns) == 2 else "path word count"
    raise BrownclustError(
        f"{name}: the columns fit in more than one order; add a header row such as: {heading}"
    )


def _check_widths(rows: Rows, lines: list[int], width: int, name: str) -> None:
    if set(map(len, rows)) != {width}:
        line, row = next((line, row) for line, row in zip(lines, rows, strict=True) if len(row) != width)
        raise BrownclustError(
            f"{name}, line {line}: {len(row)} columns; "
            "every row must be `bits word count`, or every row `word class`"
        )


def _check_paths(data: ClassColumns, name: str) -> None:
    if not is_bits(data.classes):
        line, path = next(row for row in zip(data.lines, data.classes, strict=True) if row[1].strip("01"))
        raise BrownclustError(
            f"{name}, line {line}: {path[:80]!r} is not a path of 0s and 1s; "
            "mend it, or name the columns in a header row such as: class word count"
        )


def class_columns(all_rows: Rows, name: str) -> ClassColumns:
    """From each line's cells. Only a title, comments and a header at the top are passed over."""
    lines = [line for line, row in enumerate(all_rows, 1) if row]
    rows = list(filter(None, all_rows))
    width = usual_width(rows)
    start, named = _named_header(rows, lines, width) or (_title_rows(rows, lines, width), None)
    if not named and width > 1 and len(rows) > start + 1:
        start += _is_unfamiliar_header(rows[start:], width, f"{name}, line {lines[start]}")
    rows, lines = rows[start:], lines[start:]
    if not rows:
        raise BrownclustError(f"{name}: holds no classes; give `bits word count` or `word class` rows")

    if named:
        width = len(named)
    elif width not in (2, 3) and not (width == 4 and _is_index([row[0] for row in rows])):
        width = 2  # No layout is so wide or narrow, so the usual row is refused.
    _check_widths(rows, lines, width, name)
    columns = [[row[column] for row in rows] for column in range(width)]
    by_role = dict(zip(named or _found_roles(columns, name), columns, strict=True))
    data = ClassColumns(lines, by_role[WORD], by_role[CLASS], by_role.get(COUNT))
    if data.counts and not named:
        _check_paths(data, name)
    return data
