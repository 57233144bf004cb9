"""Many sentences of CoNLL as bytes and offsets, for changing a large file with no Python step per row.

A block that is already spelled as `Sentence.text` would write it is used as it is. Any other goes through
the reader in conll.py first, which tidies it or refuses it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_text
from brownclust.formats.conll import (
    CONLLU,
    DESCRIPTIONS,
    FORM,
    ID,
    SAMPLE,
    TEXT,
    Shape,
    detect_layout,
    measure_shape,
    parse_lines,
)

_LINE_END, _SPACE, _HASH, _HYPHEN, _DOT, _ZERO = b"\n #-.0"
_SPACES_ONLY = re.compile(r"\n[ \t]+\n")


@dataclass(frozen=True)
class Table:
    """The words' rows in a block of whole sentences."""

    shape: Shape
    data: np.ndarray
    """The block in UTF-8."""
    starts: np.ndarray
    """(N,): where each row starts."""
    marks: np.ndarray
    """Where each separator and line end is."""
    firsts: np.ndarray
    """(N,): the place in `marks` of the end of each row's first cell."""
    lengths: np.ndarray
    """The number of rows in each sentence."""

    def cell_starts(self, column: int) -> np.ndarray:
        return self.cell_ends(column - 1) + 1 if column else self.starts

    def cell_ends(self, column: int) -> np.ndarray:
        return self.marks[self.firsts + column]

    def column(self, column: int) -> list[str]:
        starts = self.cell_starts(column)
        sizes = self.cell_ends(column) + 1 - starts
        ends = np.cumsum(sizes)
        cells = self.data.take(np.repeat(starts - ends + sizes, sizes) + np.arange(sizes.sum()))
        cells[ends - 1] = 0
        return str(cells.data, "utf-8").split("\0")[:-1]

    @cached_property
    def words(self) -> list[str]:
        return self.column(FORM if self.shape.layout == CONLLU else 0)

    def spliced(self, places: np.ndarray, pieces: Sequence[str]) -> str:
        """The block with the byte at each of `places` replaced by a piece."""
        data = self.data.copy()
        data[places] = 0  # Text never holds NUL.
        return interleave(str(data.data, "utf-8").split("\0"), [*pieces, ""])


def interleave(*columns: Sequence[str]) -> str:
    """The first piece of every column, then the second of every column, and so on."""
    pieces = [""] * (len(columns) * len(columns[0]))
    for place, column in enumerate(columns):
        pieces[place :: len(columns)] = column
    return "".join(pieces)


def _numbers(table: Table) -> np.ndarray:
    """Each row's ID: -1 for a range or an empty node, and 0 for anything else that is no whole number."""
    numbers, signs = np.zeros((2, table.starts.size), np.int64)
    ends = table.cell_ends(ID)
    wrong = (
        (ends - table.starts > 18)
        | (table.data[table.starts] - _ZERO > 9)
        | (table.data[ends - 1] - _ZERO > 9)
    )
    for offset in range(min(18, (ends - table.starts).max(initial=0))):
        live = np.flatnonzero(table.starts + offset < ends)
        byte = table.data[table.starts[live] + offset]
        sign = (byte == _HYPHEN) | (byte == _DOT)
        numbers[live] = 10 * numbers[live] + (byte - _ZERO)
        signs[live] += sign
        wrong[live] |= (byte - _ZERO > 9) & ~sign
    return np.where(
        wrong | (signs > 1), 0, np.where(signs, -1, numbers * (table.data[table.starts] != _ZERO))
    )


def _index(text: str, shape: Shape) -> tuple[Table, bool]:
    """The rows of a block that ends in a blank line, and whether the block is tidy."""
    data, separator = np.frombuffer(text.encode(), np.uint8), ord(shape.separator)
    marks = np.flatnonzero((data == _LINE_END) | (data == separator))
    lasts = np.flatnonzero(data[marks] == _LINE_END)
    firsts = np.append(0, lasts[:-1] + 1)
    starts = np.append(0, marks[lasts[:-1]] + 1)
    blank, whole = data[starts] == _LINE_END, lasts - firsts + 1 == shape.width
    comment = (data[starts] == _HASH) & ((shape.layout == CONLLU) | ~whole)
    rows = np.flatnonzero(whole & ~blank & ~comment)
    tidy = bool((blank | whole | (comment if shape.layout == CONLLU else False)).all())
    tidy &= np.count_nonzero(np.diff(marks, prepend=-1) == 1) == np.count_nonzero(blank)  # No empty cell
    if separator == _SPACE:
        tidy &= "\t" not in text
    else:
        spaces = np.flatnonzero(data == _SPACE)
        tidy &= bool((data[spaces - 1] > _LINE_END).all() and (data[spaces + 1] > _LINE_END).all())
        tidy &= shape.width > 1 or not spaces.size
    if shape.layout == CONLLU:
        numbers = _numbers(Table(shape, data, starts[rows], marks, firsts[rows], rows))
        rows, numbers = rows[numbers >= 0], numbers[numbers >= 0]
    lengths = np.diff(np.searchsorted(rows, np.flatnonzero(blank)), prepend=0)
    if shape.layout == CONLLU:
        tidy &= np.array_equal(numbers - 1, positions(lengths))
    return Table(shape, data, starts[rows], marks, firsts[rows], lengths), tidy and bool(lengths.all())


def positions(lengths: np.ndarray) -> np.ndarray:
    """Each row's place in its sentence, from 0."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def table_of(text: str, shape: Shape) -> Table:
    """From the `text` of one or more sentences."""
    return _index(text, shape)[0]


def _recut(texts: Iterable[str], ending: str) -> Iterator[str]:
    """The same text in blocks that each close with `ending`."""
    held: list[str] = []
    for text in texts:
        text = text if ending in text else _SPACES_ONLY.sub("\n\n", text)
        head, found, tail = text.rpartition(ending)
        if found and not head.rstrip().rpartition("\n")[2].startswith("# "):  # Comments go with what follows.
            yield "".join([*held, head, found])
            held, text = [], tail
        held.append(text)
    if rest := "".join(held).rstrip("\n"):
        yield rest + ending


def _text_tables(texts: Iterable[str], shape: Shape) -> Iterator[Table]:
    for text in _recut(texts, "\n"):
        if sentences := ["\n".join(words) for words in map(str.split, text.split("\n")) if words]:
            yield table_of("\n\n".join([*sentences, ""]), shape)


def _tables(texts: Iterable[str], shape: Shape) -> Iterator[Table]:
    line = 1
    for text in _recut(texts, "\n\n"):
        table, tidy = _index(text, shape)
        if tidy:
            yield table
        elif sentences := [sentence.text() for sentence in parse_lines(text.split("\n"), shape, line)]:
            yield table_of("".join(sentences), shape)
        line += int(np.count_nonzero(table.data == _LINE_END))


def read_tables(
    path: PathName,
    layout: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    on_read: Callable[[int], None] | None = None,
) -> tuple[Shape, Iterator[Table]]:
    """A file's shape, and a stream of the sentences that `read_sentences` gives, many at a time.

    `layout` overrides what the file looks like.
    """
    if layout not in (None, *DESCRIPTIONS):
        raise BrownclustError(f"--layout {layout} is unknown; give one of {', '.join(DESCRIPTIONS)}")
    texts, head = read_text(path, encoding, errors, on_read), ""
    while head.count("\n") < SAMPLE and (more := "".join(islice(texts, 1))):
        head += more
    sample, name = head.removesuffix("\n").split("\n", SAMPLE)[:SAMPLE], display_name(path)
    shape = measure_shape(sample, name, layout or detect_layout(sample, name, DESCRIPTIONS))
    return shape, (_text_tables if shape.layout == TEXT else _tables)(chain([head], texts), shape)
