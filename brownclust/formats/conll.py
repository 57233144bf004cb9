"""Sentences of tokens with columns: CoNLL-U, CoNLL columns, and tokenised text as one column."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, pairwise
from pathlib import PurePath
from typing import NamedTuple

from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines

CONLLU, COLUMNS, TEXT = "conllu", "columns", "text"
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
"""The columns of CoNLL-U."""
_CONLLU_NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
DESCRIPTIONS = {CONLLU: "CoNLL-U", COLUMNS: "CoNLL columns", TEXT: "plain text"}
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")
_CONLLU_ROW = re.compile(r"[0-9]+([-.][0-9]+)?([ \t]+[^ \t]+){9}[ \t]*|[0-9]+([-.][0-9]+)?(\t[^\t]*){9}")
_FIELD = re.compile(r"[^ \t]+")
SAMPLE = 300
"""How many lines decide a file's shape."""


class Shape(NamedTuple):
    """How one file is laid out."""

    layout: str
    width: int
    separator: str
    source: str


@dataclass
class Sentence:
    """One sentence, with all that is needed to write it back."""

    layout: str
    """CONLLU, COLUMNS or TEXT."""
    rows: list[list[str]] = field(default_factory=list)
    """Each word's columns."""
    lines: list[int] = field(default_factory=list)
    """Each row's line number."""
    kept: list[tuple[int, str]] = field(default_factory=list)
    """Comments, ranges and empty nodes: how many rows come before each, and its line."""
    source: str = "the input"
    separator: str = "\t"

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def words(self) -> list[str]:
        return self.column(FORM if self.layout == CONLLU else 0)

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def where(self, row: int = 0) -> str:
        """The start of a message about this row: `FILE, line N`."""
        return f"{self.source}, line {self.lines[row]}"

    def with_column(self, index: int | None, values: Iterable[str]) -> "Sentence":
        """A copy with this column replaced, or with `index=None` a new last column."""
        rows = [row.copy() for row in self.rows]
        for row, value in zip(rows, values, strict=True):
            if index is None:
                row.append(value)
            else:
                row[index] = value
        return replace(self, rows=rows)

    def as_conllu(self) -> "Sentence":
        """Itself if it is CoNLL-U; otherwise its words, numbered, with every other column empty."""
        if self.layout == CONLLU:
            return self
        rows = [[str(number), word, *"_" * 8] for number, word in enumerate(self.words, 1)]
        return Sentence(CONLLU, rows, self.lines, [(0, f"# text = {' '.join(self.words)}")], self.source)

    def text(self) -> str:
        """One row a line, with the kept lines in their places, and a closing blank line."""
        lines = [*map(self.separator.join, self.rows), "\n"]
        for place, line in reversed(self.kept):
            lines.insert(place, line)
        return "\n".join(lines)


def _fields(line: str) -> list[str]:
    """Tabs part the columns of a line that has any, so that a word may hold a space."""
    line = line.strip(" \t")
    if "\t" not in line:
        return _FIELD.findall(line)
    fields = line.split("\t")
    if " " in line or "" in fields:
        return [text for part in fields if (text := part.strip(" "))]
    return fields


def detect_layout(sample: Sequence[str], name: str, accept: Collection[str]) -> str:
    """The layout that a file's name and first lines show. Where they leave doubt, one that is accepted."""
    suffixes = PurePath(name.lower()).suffixes[-2:]
    filled = [line for line in sample if line.strip(" \t")]
    rows = [line for line in filled if not line.startswith("#")]
    if ".conllu" in suffixes or 2 * sum(bool(_CONLLU_ROW.fullmatch(line)) for line in rows) > len(rows):
        return CONLLU
    if 2 * sum("\t" in line.strip(" \t") for line in rows) > len(rows) or ".conll" in suffixes:
        return COLUMNS
    widths = Counter(len(_fields(line)) for line in rows)
    if max(widths.values(), default=0) < 0.6 * len(rows):
        return TEXT
    neighbours = list(pairwise(bool(line.strip(" \t")) for line in sample))
    regular = max(widths.values(), default=0) >= 0.8 * len(rows)
    if regular and (True, True) in neighbours and (True, False) in neighbours:
        return COLUMNS
    return next(layout for layout in (TEXT, COLUMNS, CONLLU) if layout in accept)


def measure_shape(sample: Sequence[str], name: str, layout: str) -> Shape:
    """The width and the separator that most of a file's first lines have."""
    if layout != COLUMNS:
        return Shape(layout, 10 if layout == CONLLU else 1, "\t", name)
    filled = [line for line in sample if line.strip(" \t")]
    filled = [line for line in filled if not line.startswith("#")] or filled
    width = Counter(len(_fields(line)) for line in filled).most_common(1)[0][0] if filled else 1
    spaced = width > 1 and not any("\t" in line.strip(" \t") for line in filled)
    return Shape(COLUMNS, width, " " if spaced else "\t", name)


def _read_conllu(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Sentence]:
    sentence = Sentence(CONLLU, source=name)
    for number, line in lines:
        fields = line.split("\t")
        if len(fields) != 10 or "" in fields or " " in line:
            if line.startswith("#"):
                sentence.kept.append((len(sentence), line))
                continue
            if not line.strip(" \t"):
                if sentence.rows:
                    yield sentence
                    sentence = Sentence(CONLLU, source=name)
                continue
            if len(fields := _fields(line)) != 10:
                raise BrownclustError(
                    f"{name}, line {number}: {len(fields)} columns; CoNLL-U has 10, with _ in empty ones"
                )
        if fields[ID] == str(len(sentence.rows) + 1):
            sentence.rows.append(fields)
            sentence.lines.append(number)
        elif _RANGE_OR_EMPTY_NODE.fullmatch(fields[ID]) or line.startswith("#"):
            sentence.kept.append((len(sentence), "\t".join(fields)))
        else:
            raise BrownclustError(
                f"{name}, line {number}: the ID is {fields[ID][:40]!r} where {len(sentence) + 1} is due; "
                "number each sentence's words from 1, and put a blank line between sentences"
            )


def _read_columns(lines: Iterable[tuple[int, str]], shape: Shape) -> Iterator[Sentence]:
    _, width, separator, name = shape
    split = _fields if separator == "\t" else _FIELD.findall
    sentence = Sentence(COLUMNS, source=name, separator=separator)
    for number, line in lines:
        fields = split(line)
        if fields and len(fields) != width:
            if line.startswith("# ") and not sentence.rows:
                sentence.kept.append((0, " ".join(fields)))
                continue
            if len(fields := _FIELD.findall(line)) != width:
                raise BrownclustError(
                    f"{name}, line {number}: {len(fields)} columns where other rows have {width}; "
                    "mend the row, and put a blank line between sentences"
                )
        if fields:
            sentence.rows.append(fields)
            sentence.lines.append(number)
        elif sentence.rows:
            yield sentence
            sentence = Sentence(COLUMNS, source=name, separator=separator)


def _read_text(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Sentence]:
    for number, line in lines:
        if words := line.split():
            yield Sentence(TEXT, [[word] for word in words], [number] * len(words), source=name)


def parse_lines(lines: Iterable[str], shape: Shape, first_line: int = 1) -> Iterator[Sentence]:
    """The sentences in these lines of a file."""
    numbered = enumerate(chain(lines, [""]), first_line)
    if shape.layout == COLUMNS:
        return _read_columns(numbered, shape)
    return (_read_conllu if shape.layout == CONLLU else _read_text)(numbered, shape.source)


def read_sentences(
    path: PathName,
    accept: Collection[str] = (CONLLU, COLUMNS),
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Iterator[Sentence]:
    """Stream a file's sentences, none of them empty. A file in a layout not in `accept` is refused."""
    name, rest = display_name(path), read_lines(path, encoding, errors)
    sample = list(islice(rest, SAMPLE))
    if (layout := detect_layout(sample, name, accept)) not in accept:
        wanted = " or ".join(DESCRIPTIONS[layout] for layout in accept)
        line = next((number for number, line in enumerate(sample, 1) if line.strip(" \t")), 1)
        raise BrownclustError(f"{name}, line {line}: this looks like {DESCRIPTIONS[layout]}; give {wanted}")
    return parse_lines(chain(sample, rest), measure_shape(sample, name, layout))


def label_column(shape: Shape, column: int | str | None = None) -> int | None:
    """The index of the labels' column: a number from 1, or a CoNLL-U column's name.

    By default it is UPOS, or else the last column. A file of words alone has none.
    """
    conllu = shape.layout == CONLLU
    if column is None:
        return UPOS if conllu else shape.width - 1 or None
    names = {str(number + 1): number for number in range(1, shape.width)}
    if conllu:
        names |= {name: number for number, name in enumerate(_CONLLU_NAMES) if number > FORM}
    if str(column).lower() not in names:
        fix = f"give a number from 2 to {shape.width}{', or a name such as xpos' if conllu else ''}"
        raise BrownclustError(
            f"{shape.source} has no label column {column}; {fix if names else 'it holds only words'}"
        )
    return names[str(column).lower()]
