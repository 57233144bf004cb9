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
    SAMPLE,
    TEXT,
    Shape,
    detect_layout,
    measure_shape,
    parse_lines,
)

_LINE_END, _SPACE, _HASH, _HYPHEN, _DOT, _ZERO = b"\n #-.0"
_LONGEST_SAMPLE = 1 << 20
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
        return self.marks.take(self.firsts + column)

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


def _numbers(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The ID in each span: -1 for a range or an empty node, and 0 for anything that is no proper ID."""
    numbers, signs = (data.take(starts) - _ZERO).astype(np.int64), np.zeros(starts.size, np.int8)
    wrong, zero = (ends - starts > 18) | (numbers > 9) | (data.take(ends - 1) - _ZERO > 9), numbers == 0
    live, offset = np.flatnonzero(~wrong & (ends - starts > 1)), 1
    while live.size:
        byte = data.take(starts[live] + offset)
        sign = (byte == _HYPHEN) | (byte == _DOT)
        numbers[live] = 10 * numbers[live] + (byte - _ZERO)
        signs[live] += sign
        wrong[live] |= (byte - _ZERO > 9) & ~sign
        offset += 1
        live = live[starts[live] + offset < ends[live]]
    return np.where(wrong | (signs > 1), 0, np.where(signs, -1, numbers * ~zero))


def _has_stray_space(text: str, data: np.ndarray, is_mark: np.ndarray, shape: Shape) -> bool:
    """Whether there is white space that the reader would strip, or would take for a separator."""
    if shape.separator == " " or shape.width == 1:
        return ("\t" in text) or (shape.width == 1 and " " in text)
    space = data == _SPACE
    return bool(space[0] or (space[1:] & is_mark[:-1]).any() or (space[:-1] & is_mark[1:]).any())


def _index(text: str, shape: Shape) -> tuple[Table, bool]:
    """The rows of a block that ends in a blank line, and whether the block is tidy."""
    data, conllu = np.frombuffer(text.encode(), np.uint8), shape.layout == CONLLU
    is_mark = (data == _LINE_END) | (data == ord(shape.separator))
    marks = np.flatnonzero(is_mark)
    lasts = np.flatnonzero(data.take(marks) == _LINE_END)
    firsts, starts = np.append(0, lasts[:-1] + 1), np.append(0, marks.take(lasts[:-1]) + 1)
    leading = data.take(starts)
    blank, comment = leading == _LINE_END, (leading == _HASH) & conllu
    rows = np.flatnonzero((lasts - firsts + 1 == shape.width) & ~blank & ~comment)
    tidy = rows.size + np.count_nonzero(blank | comment) == starts.size
    empty_cells = is_mark[0] + np.count_nonzero(is_mark[1:] & is_mark[:-1]) - np.count_nonzero(blank)
    tidy = tidy and not empty_cells and not _has_stray_space(text, data, is_mark, shape)
    if conllu:
        numbers = _numbers(data, starts.take(rows), marks.take(firsts.take(rows)))
        rows, numbers = rows[numbers >= 0], numbers[numbers >= 0]
    lengths = np.diff(np.searchsorted(rows, np.flatnonzero(blank)), prepend=0)
    tidy = tidy and lengths.all() and (not conllu or np.array_equal(numbers - 1, positions(lengths)))
    return Table(shape, data, starts.take(rows), marks, firsts.take(rows), lengths), bool(tidy)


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
    while len(head) < _LONGEST_SAMPLE and head.count("\n") < SAMPLE and (more := "".join(islice(texts, 1))):
        head += more
    sample, name = head.removesuffix("\n").split("\n", SAMPLE)[:SAMPLE], display_name(path)
    shape = measure_shape(sample, name, layout or detect_layout(sample, name, DESCRIPTIONS))
    return shape, (_text_tables if shape.layout == TEXT else _tables)(chain([head], texts), shape)
