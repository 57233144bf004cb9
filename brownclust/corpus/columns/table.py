"""The CoNLL parser. It finds the rows of many sentences at once, with no Python step for each row."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from brownclust.corpus.columns.shape import (
    CONLLU,
    DESCRIPTIONS,
    DOCUMENT_START,
    SAMPLE,
    TEXT,
    Shape,
    check_not_csv,
    detect_layout,
    measure_shape,
)
from brownclust.corpus.columns.tidying import is_comment, tidied
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_text

_LINE_END, _SPACE, _HASH, _HYPHEN, _DOT, _ZERO = b"\n #-.0"
_LONGEST_SAMPLE = 1 << 20
_LONGEST_ID = 18
_NO_ID, _RANGE_ID = 0, -1
_SPACES_ONLY = re.compile(r"\n[ \t]+\n")
_DOCUMENT_START_IN_SENTENCE = re.compile(rf"{DOCUMENT_START}(?:.*\n.|(?<=.\n{DOCUMENT_START}))")


@dataclass(frozen=True)
class Table:
    """The words' rows in a block of whole sentences. Comments, ranges and empty nodes are not rows."""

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
    rows: np.ndarray
    """(N,): each row's place among the block's lines."""
    line_numbers: np.ndarray
    """(N,): each row's line in the file, from 1."""

    @property
    def text(self) -> str:
        """The block. Each sentence ends with the one blank line that it holds."""
        return str(self.data.data, "utf-8")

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
        return self.column(self.shape.word)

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


def positions(lengths: np.ndarray) -> np.ndarray:
    """Each row's place in its sentence, from 0."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def _ids(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The number in each span; _RANGE_ID for a range or an empty node; _NO_ID for anything else."""
    numbers = (data.take(starts) - _ZERO).astype(np.int64)
    starts_with_zero = numbers == 0
    wrong = (ends - starts > _LONGEST_ID) | (numbers > 9) | (data.take(ends - 1) - _ZERO > 9)
    signs = np.zeros(starts.size, np.int8)
    live, offset = np.flatnonzero(~wrong & (ends - starts > 1)), 1
    while live.size:
        byte = data.take(starts[live] + offset)
        sign = (byte == _HYPHEN) | (byte == _DOT)
        numbers[live] = 10 * numbers[live] + (byte - _ZERO)
        signs[live] += sign
        wrong[live] |= (byte - _ZERO > 9) & ~sign
        offset += 1
        live = live[starts[live] + offset < ends[live]]
    numbers[starts_with_zero] = _NO_ID
    numbers[signs == 1] = _RANGE_ID
    numbers[(data.take(ends - 2) == _DOT) & (data.take(ends - 1) == _ZERO)] = _NO_ID  # 1.0 is no empty node.
    numbers[wrong | (signs > 1)] = _NO_ID
    return numbers


class _Lines:
    """The lines of a block that ends with a blank one, and which of them are rows."""

    def __init__(self, text: str, shape: Shape, may_have_comments: bool = True) -> None:
        self._text, self._shape = text, shape
        self._data = data = np.frombuffer(text.encode(), np.uint8)
        self._is_mark = (data == _LINE_END) | (data == ord(shape.separator))
        self._marks = np.flatnonzero(self._is_mark)
        lasts = np.flatnonzero(data.take(self._marks) == _LINE_END)
        self._firsts = np.append(0, lasts[:-1] + 1)
        self._ends = self._marks.take(lasts)
        self._starts = np.append(0, self._ends[:-1] + 1)
        self._widths = lasts - self._firsts + 1
        self._blank = self._starts == self._ends
        self._has_cells = ~self._blank & ~self._comments() if may_have_comments else ~self._blank
        self._rows = np.flatnonzero(self._has_cells)
        if shape.numbered:
            first_ends = self._marks.take(self._firsts.take(self._rows))
            ids = _ids(data, self._starts.take(self._rows), first_ends)
            self._rows, self._ids = self._rows[ids != _RANGE_ID], ids[ids != _RANGE_ID]
        self._lengths = np.diff(np.searchsorted(self._rows, np.flatnonzero(self._blank)), prepend=0)

    def __len__(self) -> int:
        return self._starts.size

    def _line(self, line: int) -> str:
        return str(self._data[self._starts[line] : self._ends[line]].data, "utf-8")

    def _comments(self) -> np.ndarray:
        hashes = self._data.take(self._starts) == _HASH
        if self._shape.numbered:
            return hashes
        comments = np.zeros_like(hashes)
        for line in np.flatnonzero(hashes).tolist():
            above_rows = line == 0 or self._blank[line - 1] or comments[line - 1]
            comments[line] = above_rows and is_comment(self._line(line), self._shape)
        return comments

    def _wrong_widths(self) -> np.ndarray:
        return np.flatnonzero(self._has_cells & (self._widths != self._shape.width))

    def _has_stray_space(self) -> bool:
        """Whether white space stands at the edge of a cell, or parts cells in place of the separator."""
        if self._shape.separator == " " or self._shape.width == 1:
            return "\t" in self._text or (self._shape.width == 1 and " " in self._text)
        spaces = np.flatnonzero(self._data == _SPACE)
        return bool(self._is_mark.take(spaces - 1).any() or self._is_mark.take(spaces + 1).any())

    def are_tidy(self) -> bool:
        """Whether `tidied` would change nothing, so that its step for each line can be saved."""
        touching_marks = self._is_mark[0] + np.count_nonzero(self._is_mark[1:] & self._is_mark[:-1])
        has_empty_cell = touching_marks != np.count_nonzero(self._blank)
        if has_empty_cell or not self._lengths.all() or self._wrong_widths().size or self._has_stray_space():
            return False
        return DOCUMENT_START not in self._text or not _DOCUMENT_START_IN_SENTENCE.search(self._text)

    def _faults(self) -> Iterator[tuple[int, str]]:
        """The first line of the wrong width, and the first with the wrong ID, each with its message."""
        conllu, width = self._shape.layout == CONLLU, self._shape.width
        for line in self._wrong_widths()[:1]:
            fix = f" where other rows have {width}; mend the row, and put a blank line between sentences"
            fix = f"; CoNLL-U has {width}, with _ in empty ones" if conllu else fix
            yield line, f"{self._widths[line]} columns{fix}"
        if conllu:
            due = positions(self._lengths) + 1
            for row in np.flatnonzero(self._ids != due)[:1]:
                given = self._line(self._rows[row]).partition("\t")[0]
                fix = "number each sentence's words from 1, and put a blank line between sentences"
                yield self._rows[row], f"the ID is {given[:40]!r} where {due[row]} is due; {fix}"
        for sentence in np.flatnonzero(self._lengths == 0)[:1]:
            yield np.flatnonzero(self._blank)[sentence] - 1, "a range with no words; remove it"

    def check(self, line_numbers: np.ndarray) -> None:
        if faults := list(self._faults()):
            line, message = min(faults, key=lambda fault: fault[0])
            raise BrownclustError(f"{self._shape.source}, line {line_numbers[line]}: {message}")

    def table(self, line_numbers: np.ndarray) -> Table:
        rows = self._rows
        starts, firsts, numbers = self._starts.take(rows), self._firsts.take(rows), line_numbers.take(rows)
        return Table(self._shape, self._data, starts, self._marks, firsts, self._lengths, rows, numbers)


def table_of(text: str, shape: Shape) -> Table:
    """From sentences that this package wrote, which need no check."""
    lines = _Lines(text, shape, may_have_comments=shape.numbered)
    return lines.table(1 + np.arange(len(lines)))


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


def line_blocks(texts: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Runs of whole lines, each with the number of its first."""
    first_line = 1
    for text in _recut(texts, "\n"):
        lines = text.split("\n")[:-1]
        yield first_line, lines
        first_line += len(lines)


def _text_tables(texts: Iterable[str], shape: Shape) -> Iterator[Table]:
    for first_line, lines in line_blocks(texts):
        sentences = ["\n".join(line.split()) for line in lines]
        if filled := [number for number, words in enumerate(sentences, first_line) if words]:
            table = table_of("\n\n".join([*filter(None, sentences), ""]), shape)
            yield replace(table, line_numbers=np.repeat(filled, table.lengths))


def _column_tables(texts: Iterable[str], shape: Shape) -> Iterator[Table]:
    next_line = 1
    for text in _recut(texts, "\n\n"):
        lines = _Lines(text, shape)
        first_line, next_line = next_line, next_line + len(lines)
        numbers = np.arange(first_line, next_line)
        if not lines.are_tidy():
            text, kept_numbers = tidied(text, shape, first_line)
            if not text:
                continue
            lines, numbers = _Lines(text, shape), np.array(kept_numbers)
        lines.check(numbers)
        yield lines.table(numbers)


def find_shape(
    texts: Iterable[str], name: str, layout: str | None = None, accept: Collection[str] = tuple(DESCRIPTIONS)
) -> tuple[Shape, Iterator[str]]:
    """The shape of a text that comes in blocks cut anywhere, and all its blocks again.

    `layout` overrides what it looks like. In doubt, it has a layout in `accept`.
    """
    if layout not in (None, *DESCRIPTIONS):
        raise BrownclustError(f"--layout {layout} is unknown; give one of {', '.join(DESCRIPTIONS)}")
    texts, head = iter(texts), ""
    for text in texts:
        head += text
        if len(head) >= _LONGEST_SAMPLE or head.count("\n") >= SAMPLE:
            break
    sample = head.removesuffix("\n").split("\n", SAMPLE)[:SAMPLE]
    if layout is None:
        check_not_csv(sample, name)
    return measure_shape(sample, name, layout or detect_layout(sample, name, accept)), chain([head], texts)


def tables_in(texts: Iterable[str], shape: Shape) -> Iterator[Table]:
    return _text_tables(texts, shape) if shape.layout == TEXT else _column_tables(texts, shape)


def parse_tables(
    texts: Iterable[str], name: str, layout: str | None = None, word_column: int | None = None
) -> tuple[Shape, Iterator[Table]]:
    """A text's shape, and a stream of its sentences, many at a time. `word_column` counts from 1."""
    shape, texts = find_shape(texts, name, layout)
    if word_column is not None:
        if not 1 <= word_column <= shape.width:
            raise BrownclustError(
                f"{name} has no column {word_column}; give a number from 1 to {shape.width}"
            )
        shape = shape._replace(word=word_column - 1)
    return shape, tables_in(texts, shape)


def read_tables(
    path: PathName,
    layout: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    on_read: Callable[[int], None] | None = None,
) -> tuple[Shape, Iterator[Table]]:
    """As `parse_tables`, for a file."""
    return parse_tables(read_text(path, encoding, errors, on_read), display_name(path), layout)
