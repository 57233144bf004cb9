"""Which layout a file has. Its name decides, and first lines that plainly contradict it are refused."""

import json
import re
from collections import Counter
from itertools import groupby, islice
from posixpath import splitext

from brownclust.corpus.delimited import find_header
from brownclust.corpus.reading import Reading
from brownclust.corpus.records import COLUMNS, CONLLU, CSV, JSONL, PARQUET, TEXT, column_number
from brownclust.errors import BrownclustError
from brownclust.files.compression import SUFFIXES

SAMPLE_CHARACTERS = 1 << 14
_BY_SUFFIX = {
    **dict.fromkeys([".jsonl", ".ndjson", ".jsonlines", ".json"], JSONL),
    **dict.fromkeys([".csv", ".tsv"], CSV),
    **dict.fromkeys([".parquet", ".pq"], PARQUET),
    ".conllu": CONLLU,
    **dict.fromkeys([".conll", ".conllx", ".iob", ".iob2", ".bio"], COLUMNS),
}
_DESCRIPTIONS = {
    TEXT: "plain text",
    JSONL: "JSON Lines",
    CSV: "CSV or TSV",
    PARQUET: "Parquet",
    CONLLU: "CoNLL-U",
    COLUMNS: "columns with a word on each row",
}
_SAMPLE_LINES, _LINES_TRIED, _LEAST_ROWS = 300, 5, 10
_START_OF_JSON = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")
_LABEL = re.compile(r"[A-Z][A-Z0-9$+]*([-_]\S+)?")


def suffix_of(name: str) -> str:
    """In lower case, below any that marks compression."""
    stem, suffix = splitext(name.partition("::")[0].lower())
    return splitext(stem)[1] if suffix in SUFFIXES else suffix


def named_layout(name: str) -> str | None:
    return _BY_SUFFIX.get(suffix_of(name))


def chosen_layout(name: str, reading: Reading) -> str:
    """By the options and the name. Where the name says nothing, an option that only one layout has tells."""
    layout = reading.layout or named_layout(name)
    if reading.normalisation.verbatim:  # wcluster and mkcls take every text file for prose.
        if layout in (JSONL, PARQUET):
            raise BrownclustError(
                f"{name}: this is {_DESCRIPTIONS[layout]}, not plain text; read it with brownclust cluster"
            )
        return TEXT
    if layout is not None:
        return layout
    if reading.json_field is not None:
        return JSONL
    if reading.text_column is None:
        return TEXT
    if column_number(reading.text_column) is None:
        return CSV
    raise BrownclustError(f"{name}: its name does not say how it has columns; pass --layout csv or columns")


def _is_json(sample: str, lines: list[str]) -> bool:
    if not (start := _START_OF_JSON.match(sample)):
        return False
    if start[1] or len(lines) < 2 or lines[0].strip() == "{":  # One long record, or one whole document
        return True
    try:
        json.loads(lines[0])
    except (ValueError, RecursionError):
        return False
    return bool(_START_OF_JSON.match(lines[1]))


def _is_table(lines: list[str]) -> bool:
    """Whether a header names a text column among others, and the next row has as many delimiters."""
    header = find_header(lines[:1], None) if "text" in lines[0].lower() else None
    if header is None or len(header.names) < 2 or len(lines) < 2:
        return False
    are_names = all(re.fullmatch(r"[\w.:-]*( [\w.:-]+)?", name) for name in header.names)
    is_prose = f"{header.delimiter} " in lines[0]
    has_cells = lines[1].count(header.delimiter) >= len(header.names) - 1 or lines[1].count('"') % 2 == 1
    return are_names and has_cells and not is_prose


def _is_columns(lines: list[str]) -> bool:
    """Whether rows of one width, in groups between blank lines, end in a few labels."""
    groups = [list(group) for filled, group in groupby(lines, lambda line: bool(line.strip())) if filled]
    rows = [line.split() for group in groups for line in group if not line.startswith("#")]
    if len(rows) < _LEAST_ROWS or not 1 < len(groups) <= len(rows) / 2:
        return False
    labels = [row[-1] for row in rows]
    is_regular = len(rows[0]) > 1 and sum(len(row) == len(rows[0]) for row in rows) > 0.95 * len(rows)
    are_labels = sum(bool(_LABEL.fullmatch(label)) for label in labels) > 0.7 * len(labels)
    return is_regular and are_labels and len(set(labels)) < len({row[0] for row in rows})


def _is_prose(sample: str) -> bool:
    """Whether lines with no tab are too unlike in length to be rows."""
    widths = [len(line.split()) for line in sample.split("\n") if line.strip() and not line.startswith("#")]
    if "\t" in sample or len(widths) < _LINES_TRIED:
        return False
    return max(Counter(widths).values()) < 0.8 * len(widths)


def _plain_layout(sample: str) -> str | None:
    """The layout that the start of a file shows beyond doubt."""
    lines = sample.split("\n", _SAMPLE_LINES)
    lines = lines[:-1] if len(lines) > _LINES_TRIED else lines  # The last may be cut short.
    if not (filled := list(filter(str.strip, lines))):
        return None
    if _is_json(sample, filled):
        return JSONL
    rows = list(islice((line for line in filled if not line.startswith("#")), _LINES_TRIED))
    if rows and all(map(_CONLLU_ROW.fullmatch, rows)):
        return CONLLU
    if _is_table(filled):
        return CSV
    return COLUMNS if len(filled) < len(lines) and _is_columns(lines) else None


def check_layout(sample: str, name: str, layout: str) -> None:
    """Refuse a file whose first lines plainly have another layout than its name says."""
    shown = _plain_layout(sample)
    if shown is None and layout in (CONLLU, COLUMNS) and _is_prose(sample):
        shown = TEXT
    if shown in (None, layout) or {shown, layout} == {CONLLU, COLUMNS}:
        return
    fix = f"pass --layout {shown}, or --layout {layout} to read it as {_DESCRIPTIONS[layout]}"
    raise BrownclustError(f"{name}: its first lines look like {_DESCRIPTIONS[shown]}; {fix}")
