"""Sentences, one at a time, of CoNLL-U, CoNLL columns, or tokenised text as one column."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from brownclust.corpus.columns.shape import (
    COLUMNS,
    CONLLU,
    DEPREL,
    DEPS,
    DESCRIPTIONS,
    FORM,
    HEAD,
    MISC,
    TEXT,
    UPOS,
    XPOS,
    Shape,
    conllu_shape,
    label_column,
)
from brownclust.corpus.columns.table import Table, find_shape, line_blocks, tables_in
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_text

__all__ = ["COLUMNS", "CONLLU", "DEPREL", "DEPS", "FORM", "HEAD", "MISC", "TEXT", "UPOS", "XPOS"]
__all__ += ["Sentence", "label_column", "read_sentences", "sentences_of"]


@dataclass(slots=True)
class Sentence:
    """One sentence, with all that is needed to write it back."""

    shape: Shape
    rows: list[list[str]]
    """Each word's columns."""
    lines: list[int]
    """Each row's line number."""
    kept: list[tuple[int, str]]
    """Comments, ranges and empty nodes: how many rows come before each, and its line."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def layout(self) -> str:
        return self.shape.layout

    @property
    def words(self) -> list[str]:
        return self.column(self.shape.word)

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def where(self, row: int = 0) -> str:
        """The start of a message about this row: `FILE, line N`."""
        return f"{self.shape.source}, line {self.lines[row]}"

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
        """Itself if it is CoNLL-U. CoNLL-X keeps its columns, and any other layout only its words."""
        if self.layout == CONLLU:
            return self
        shape = conllu_shape(self.shape.source)
        given = [row[FORM:] for row in self.rows] if self.shape.has_conllu_order else list(zip(self.words))
        empty = ["_"] * (shape.width - FORM - len(given[0]))
        rows = [[str(number), *cells, *empty] for number, cells in enumerate(given, 1)]
        return Sentence(shape, rows, self.lines, [(0, f"# text = {' '.join(self.words)}")])

    def text(self) -> str:
        """One row a line, with the kept lines in their places, and a closing blank line."""
        lines = [*map(self.shape.separator.join, self.rows), "\n"]
        for place, line in reversed(self.kept):
            lines.insert(place, line)
        return "\n".join(lines)


def _kept_lines(lines: list[str], rows: list[int], start: int, end: int) -> list[tuple[int, str]]:
    """The lines from `start` to `end` that are not among `rows`, each with the number of rows before it."""
    if rows[0] + len(rows) == end:
        return [(0, line) for line in lines[start : rows[0]]]
    others = sorted(set(range(start, end)).difference(rows))
    return [(line - start - earlier, lines[line]) for earlier, line in enumerate(others)]


def sentences_of(table: Table) -> Iterator[Sentence]:
    lines, separator = table.text.split("\n"), table.shape.separator
    all_rows, numbers = table.rows.tolist(), table.line_numbers.tolist()
    first = start = 0
    for length in table.lengths.tolist():
        last = first + length
        rows = all_rows[first:last]
        end = lines.index("", rows[-1])
        cells = [lines[row].split(separator) for row in rows]
        yield Sentence(table.shape, cells, numbers[first:last], _kept_lines(lines, rows, start, end))
        first, start = last, end + 1


def _text_sentences(texts: Iterable[str], shape: Shape) -> Iterator[Sentence]:
    for first_line, lines in line_blocks(texts):
        for number, line in enumerate(lines, first_line):
            if words := line.split():
                yield Sentence(shape, [[word] for word in words], [number] * len(words), [])


def read_sentences(
    path: PathName,
    accept: Collection[str] = (CONLLU, COLUMNS),
    encoding: str = "utf-8",
    errors: str = "strict",
    layout: str | None = None,
) -> Iterator[Sentence]:
    """Stream a file's sentences, none of them empty. `layout` overrides what the file looks like.

    A layout that is not in `accept` is refused, but CoNLL-X can stand for CoNLL-U.
    """
    shape, texts = find_shape(read_text(path, encoding, errors), display_name(path), layout, accept)
    if shape.layout == TEXT:
        sentences = _text_sentences(texts, shape)
    else:
        sentences = chain.from_iterable(map(sentences_of, tables_in(texts, shape)))
    if shape.layout in accept:
        return sentences
    if shape.has_conllu_order and CONLLU in accept:
        return map(Sentence.as_conllu, sentences)
    wanted = " or ".join(DESCRIPTIONS[each] for each in accept)
    if layout:
        raise BrownclustError(f"--layout {layout} cannot be used for {shape.source}; give {wanted}")
    numbered = (pair for first, lines in line_blocks(texts) for pair in enumerate(lines, first))
    line = next((number for number, line in numbered if line.strip()), 1)
    found = DESCRIPTIONS[shape.layout]
    raise BrownclustError(f"{shape.source}, line {line}: this looks like {found}; give {wanted}")
