"""Reads any tool's classes: `bits word count` or `word class` rows, as people really have them."""

import csv
import re
from collections import Counter
from itertools import permutations
from typing import NamedTuple

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import Decoding, Normalisation
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines

_HEADINGS = {
    "word": "word words token tokens form term type orth",
    "class": "class classes cluster clusters id classid clusterid label tag path paths bits bitstring",
    "count": "count counts freq frequency n occurrences",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_SAMPLE = 50
_FIELD = re.compile(r"[^ \t]+")
_QUOTED = re.compile(r'".+"')


class _Row(NamedTuple):
    line: int
    fields: list[str]


def _split_rows(lines: list[str], name: str) -> list[_Row]:
    """Split at tabs or spaces, unless commas or semicolons part the columns of more lines."""
    sample = [line for line in lines[:_SAMPLE] + lines[-_SAMPLE:] if line.strip(" \t,;")]
    spaced = sum(len(_FIELD.findall(line)) in (2, 3) and not re.match(r"\S+[,;] ", line) for line in sample)
    mark = max(",;", key=lambda mark: sum(mark in line for line in sample))
    if sum(mark in line for line in sample) <= spaced:
        rows = [_FIELD.findall(line) for line in lines]
        if all(_QUOTED.fullmatch(field) for row in rows for field in row):  # Else quotes belong to words.
            rows = [[field[1:-1].replace('""', '"') for field in row] for row in rows]
    else:
        try:
            rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in lines]
        except csv.Error as error:
            raise BrownclustError(f"{name}: not readable as CSV ({error}); save it with tabs") from None
        rows = [[field.strip() for field in row if field.strip()] for row in rows]
    return [_Row(line, fields) for line, fields in enumerate(rows, 1) if fields]


def _header(rows: list[_Row]) -> tuple[int, list[str] | None]:
    """Where the data starts, and the columns' roles if a header names them. A title may stand above it."""
    for place, row in enumerate(rows[:10]):
        roles = [_ROLES.get(re.sub(r"[\W_]", "", field.lower()), "") for field in row.fields if field != "#"]
        if sorted(roles) in (["class", "word"], ["class", "count", "word"]):
            return place + 1, roles
    if len(rows) > 3 and not any(field.isdecimal() for field in rows[0].fields):
        columns = zip(*(row.fields for row in rows[1:]), strict=False)
        if any(all(map(str.isdecimal, column)) for column in columns) and len(rows[0].fields) > 1:
            return 1, None  # Unfamiliar headings, above a column of numbers.
    return 0, None


def _is_bits(column: list[str]) -> bool:
    return not "".join(column).strip("01")


def _misfits(columns: list[list[str]], order: list[str]) -> int:
    """How many cells are not the path or the count that this order of three columns expects."""
    paths, counts = (columns[order.index(role)] for role in ("class", "count"))
    return sum(bool(path.strip("01")) for path in paths) + len(counts) - sum(map(str.isdecimal, counts))


def _roles(columns: list[list[str]], name: str) -> list[str]:
    """The one order of columns that fits the data best."""
    if len(columns) == 3:
        usual = ["class", "word", "count"]
        if not _misfits(columns, usual):
            return usual
        (least, order), (runner_up, _), *_ = sorted(
            (_misfits(columns, [*order]), [*order]) for order in permutations(usual)
        )
        if least or runner_up:
            return order
    else:
        numeric = [all(map(str.isdecimal, column)) for column in columns]
        distinct = [len(set(column)) for column in columns]
        if numeric[0] != numeric[1]:
            return ["class", "word"] if numeric[0] else ["word", "class"]
        if distinct[0] != distinct[1]:
            return ["class", "word"] if distinct[0] < distinct[1] else ["word", "class"]
    heading = "word class" if len(columns) == 2 else "path word count"
    raise BrownclustError(
        f"{name}: the columns fit in more than one order; add a header row such as: {heading}"
    )


def _columns(path: PathName, name: str, decoding: Decoding) -> tuple[list[int], dict[str, list[str]]]:
    """Each data row's line number, and the columns by role."""
    rows = _split_rows(list(read_lines(path, *decoding)), name)
    start, roles = _header(rows)
    rows = rows[start:]
    if not rows:
        raise BrownclustError(f"{name}: holds no classes; give `bits word count` or `word class` rows")
    width = len(roles) if roles else Counter(len(row.fields) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.fields) != width or width not in (2, 3):
            raise BrownclustError(
                f"{name}, line {row.line}: {len(row.fields)} columns; "
                "every row must be `bits word count`, or every row `word class`"
            )
    columns = [[row.fields[column] for row in rows] for column in range(width)]
    named = dict(zip(roles or _roles(columns, name), columns, strict=True))
    if width == 3 and not roles and not _is_bits(named["class"]):
        line, label = next(
            (row.line, label) for row, label in zip(rows, named["class"], strict=True) if label.strip("01")
        )
        raise BrownclustError(
            f"{name}, line {line}: {label[:80]!r} is not a path of 0s and 1s; "
            "mend it, or name the columns in a header row such as: class word count"
        )
    return [row.line for row in rows], named


def read_class_file(
    path: PathName, decoding: Decoding, normalisation: Normalisation | None = None
) -> Clustering:
    """Classes with no tree and no bigrams. Of spellings that normalise alike, the first is kept."""
    name, normalisation = display_name(path), normalisation or Normalisation()
    lines, columns = _columns(path, name, decoding)
    listed: dict[str, str] = {}
    entries: dict[str, tuple[str, int]] = {}
    for line, word, label, count in zip(
        lines, columns["word"], columns["class"], columns.get("count", ["0"] * len(lines)), strict=True
    ):
        if listed.setdefault(word, label) != label:
            raise BrownclustError(
                f"{name}, line {line}: {word[:80]!r} is in a second class; keep one row a word"
            )
        if not count.isdecimal() or len(count) > 18:
            raise BrownclustError(f"{name}, line {line}: {count[:80]!r} is not a count; give a whole number")
        if " " in word or "\t" in word:
            raise BrownclustError(f"{name}, line {line}: {word[:80]!r} holds a space; give one word a row")
        entries.setdefault(normalisation.word(word), (label, int(count)))
    words = sorted(entries, key=lambda word: -entries[word][1])
    names = sorted({label for label, _ in entries.values()})
    has_paths = _is_bits(names)
    if not has_paths and all(map(str.isdecimal, names)):
        names.sort(key=len)
    numbers = {label: number for number, label in enumerate(names)}
    return Clustering(
        words,
        np.array([entries[word][1] for word in words], np.int64),
        np.array([numbers[entries[word][0]] for word in words], np.int32),
        names,
        has_paths=has_paths,
        normalisation=normalisation,
        source=name,
    )
