"""What a file's name and first lines say of its layout, and which columns hold its words and labels."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from brownclust.errors import BrownclustError

CONLLU, COLUMNS, TEXT = "conllu", "columns", "text"
DESCRIPTIONS = {CONLLU: "CoNLL-U", COLUMNS: "CoNLL columns", TEXT: "plain text"}
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
"""The columns of CoNLL-U. CoNLL-X may stop after FEATS or DEPREL."""
CONLLU_NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
DOCUMENT_START = "-DOCSTART-"
"""A row that parts documents. It is read as a sentence of one word."""
SAMPLE = 300
"""How many lines decide a file's shape."""

_ROW_NUMBER = r"[0-9]{1,18}([-.][0-9]+)?"
_WHOLE_NUMBER = re.compile(r"([0-9]{1,18})(\.0)?")  # pandas writes 1.0 in a column with blank rows.
_CELL = r"[ \t]+[^ \t]+"
_CONLLU_ROW = re.compile(
    rf"{_ROW_NUMBER}((\t[^\t]*){{9}}|({_CELL}){{5}}[ \t]+([0-9]+|_)({_CELL}){{3}}[ \t]*)"
)
_TAG = re.compile(r"[BIESLU][-_].+|[A-Z][-+:$A-Z0-9_]*|[0-9]+|_")
_FEATURES = re.compile(r"_|.*[=|].*")
_SENTENCE_AFTER_TAB = re.compile(r"[^\t]*\t[^ \t]+( [^ \t]+){2,} *")
_CSV_ROW = re.compile(r'[^\s,]+(,[^\s,]+)+|[^\s;]+(;[^\s;]+)+|"[^\t]*"(\t"[^\t]*")+')
split_at_spaces = re.compile(r"[^ \t]+").findall


class Shape(NamedTuple):
    """How one file is laid out. Columns count from 0."""

    layout: str
    width: int
    separator: str
    source: str
    word: int = 0
    """The column of the words."""
    numbered: bool = False
    """Whether the first column numbers the rows."""
    has_conllu_order: bool = False
    """Whether the columns are CoNLL-U's, or its first few."""


def conllu_shape(source: str) -> Shape:
    return Shape(CONLLU, len(CONLLU_NAMES), "\t", source, FORM, numbered=True, has_conllu_order=True)


def split_row(line: str) -> list[str]:
    """Tabs part the columns of a line that has any, so that a word may hold a space."""
    line = line.strip(" \t")
    if "\t" not in line:
        return split_at_spaces(line)
    cells = line.split("\t")
    if " " in line or "" in cells:
        return [text for cell in cells if (text := cell.strip(" "))]
    return cells


def _share(tests: Iterable[object]) -> float:
    passed = [bool(test) for test in tests]
    return sum(passed) / max(len(passed), 1)


def _has_tab(line: str) -> bool:
    return "\t" in line.strip(" \t")


def _row_lines(sample: Sequence[str]) -> list[str]:
    """The lines that are surely no comments."""
    return [line for line in sample if line.strip(" \t") and not line.startswith(("#", DOCUMENT_START))]


def _usual_rows(lines: Sequence[str]) -> list[list[str]]:
    """The cells of those lines that have the commonest number of cells."""
    rows = [split_row(line) for line in lines]
    widths = Counter(map(len, rows))
    width = max(widths, key=widths.__getitem__, default=0)
    return [row for row in rows if len(row) == width]


def _is_numbered(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first column counts words or sentences, rather than holding words that are numbers."""
    if len(rows) < 2 or len(rows[0]) < 2 or _share(re.fullmatch(_ROW_NUMBER, row[0]) for row in rows) < 0.8:
        return False
    numbers = [int(whole[1]) for row in rows if (whole := _WHOLE_NUMBER.fullmatch(row[0]))]
    return _share(number in (0, 1, before, before + 1) for before, number in pairwise(numbers)) >= 0.8


def _has_labels(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a column after the words is spelled like tags, or the last has far fewer values than they."""
    words, *others = list(zip(*rows, strict=True))[_is_numbered(rows) :]
    if not others:
        return len(rows[0]) == 1
    spelled = [_share(map(_TAG.fullmatch, column)) > 0.7 for column in (words, *others)]
    repeats = 2 * len(set(others[-1])) <= len(set(words))
    is_punctuation = _share(any(map(str.isalnum, cell)) for cell in others[-1]) < 0.5
    return (any(spelled) and not spelled[0]) or (repeats and not is_punctuation)


def detect_layout(sample: Sequence[str], name: str, accept: Collection[str] = tuple(DESCRIPTIONS)) -> str:
    """The layout that a file's name and first lines show. Where they leave doubt, one that is accepted."""
    suffixes, lines = PurePath(name.lower()).suffixes[-2:], _row_lines(sample)
    if ".conllu" in suffixes or _share(map(_CONLLU_ROW.fullmatch, lines)) > 0.5:
        return CONLLU
    if ".conll" in suffixes:
        return COLUMNS
    if _share(map(_SENTENCE_AFTER_TAB.fullmatch, lines)) > 0.5 and TEXT in accept:
        return TEXT
    if _share(map(_has_tab, lines)) > 0.5:
        return COLUMNS
    rows = _usual_rows(lines)
    if len(rows) < 0.6 * len(lines):
        return TEXT
    filled_pairs = set(pairwise(bool(line.strip(" \t")) for line in sample))
    has_sentences = {(True, True), (True, False)} <= filled_pairs
    if rows and len(rows) >= 0.8 * len(lines) and has_sentences and _has_labels(rows):
        return COLUMNS
    return next(layout for layout in (TEXT, COLUMNS, CONLLU) if layout in accept)


def check_not_csv(sample: Sequence[str], name: str) -> None:
    """Refuse rows whose commas or quotes would be taken for part of the words."""
    lines = _row_lines(sample)
    if len(lines) > 2 and _share(map(_CSV_ROW.fullmatch, lines)) > 0.8:
        raise BrownclustError(
            f"{name}, line {sample.index(lines[0]) + 1}: this looks like CSV; save it with tabs between the "
            "columns and no quotes, or if those are its words, pass --layout"
        )


def _is_conll_x(rows: Sequence[Sequence[str]]) -> bool:
    """Whether numbered rows end with CoNLL-X's features, or with its head and relation."""
    if len(rows[0]) == FEATS + 1:
        return _share(_FEATURES.fullmatch(row[FEATS]) for row in rows) > 0.5
    return len(rows[0]) == DEPREL + 1 and _share(row[HEAD].isdecimal() for row in rows) > 0.5


def measure_shape(sample: Sequence[str], name: str, layout: str) -> Shape:
    """The width, separator and numbering that most of a file's first lines have."""
    if layout == CONLLU:
        return conllu_shape(name)
    lines = _row_lines(sample) or [line for line in sample if line.strip(" \t")]
    if layout == TEXT or not lines:
        return Shape(layout, 1, "\t", name)
    rows = _usual_rows(lines)
    width = len(rows[0])
    separator = "\t" if width == 1 or any(map(_has_tab, lines)) else " "
    if _is_numbered(rows):
        return Shape(COLUMNS, width, separator, name, FORM, numbered=True, has_conllu_order=_is_conll_x(rows))
    return Shape(COLUMNS, width, separator, name)


def label_column(shape: Shape, column: int | str | None = None) -> int | None:
    """The index of the labels' column, from a number from 1 or a CoNLL-U column's name.

    By default it is UPOS, or else the last column. A file that ends with its words has none.
    """
    after_words = range(shape.word + 1, shape.width)
    if column is None:
        return UPOS if shape.has_conllu_order else max(after_words, default=None)
    indexes = {str(index + 1): index for index in after_words}
    if shape.has_conllu_order:
        indexes |= {CONLLU_NAMES[index]: index for index in after_words}
    if str(column).lower() in indexes:
        return indexes[str(column).lower()]
    fix = f"give a number from {shape.word + 2} to {shape.width}" if indexes else "it holds only words"
    names = ", or a name such as xpos" if shape.has_conllu_order else ""
    raise BrownclustError(f"{shape.source} has no label column {column}; {fix}{names}")
