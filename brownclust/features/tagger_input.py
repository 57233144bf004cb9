"""A tagger's input with path features added: columns, CoNLL-U, CRFsuite, CRF++ and JSON Lines."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from json.encoder import encode_basestring as quote
from operator import add
from typing import TextIO

import numpy as np

from brownclust.corpus.columns.shape import COLUMNS, CONLLU, MISC, Shape, conllu_shape, label_column
from brownclust.corpus.columns.table import Table, interleave, positions, read_tables, table_of
from brownclust.errors import BrownclustError, no_words
from brownclust.features.lookup import Coverage
from brownclust.features.paths import PathFeatures
from brownclust.files.atomic import check_output, text_output
from brownclust.files.text import PathName
from brownclust.formats.conll import sentences_of
from brownclust.runtime.progress import Progress, silent

Writer = Callable[[Table, np.ndarray], str]
"""From a table and each of its words' entries in the look-up, to the table's output."""
Pieces = Callable[[np.ndarray], list[str]]

_OUR_MISC = re.compile(r"Brown([PC]\d+|Class|Vector)=")
_CRFPP_WINDOW = 8
_NUMBER = "%.4f"
_MOST_VECTOR_TEXTS = 1 << 16
_OUTSIDE = -1
"""The entry of a place beyond a sentence's ends."""


def _pieces(texts: Iterable[str]) -> Pieces:
    """A fast look-up from indexes to these strings."""
    table = np.array(list(texts), object)
    return lambda indexes: table.take(indexes).tolist()


def _row_pieces(features: PathFeatures, texts: Iterable[str]) -> Pieces:
    """From entries to the texts of their rows in `features.table`, or to nothing for `_OUTSIDE`."""
    return _pieces(np.append(np.array(list(texts), object)[features.entry_rows], ""))


def _vector_pieces(features: PathFeatures, form: str) -> Pieces:
    """From entries to `form` filled in with their vectors, or to nothing for `_OUTSIDE`."""
    vectors = features.entry_vectors

    @lru_cache(_MOST_VECTOR_TEXTS)
    def text(entry: int) -> str:
        return "" if entry == _OUTSIDE else form % tuple(vectors[entry].tolist())

    return lambda entries: list(map(text, entries.tolist()))


def _numbers(features: PathFeatures, separator: str) -> str:
    """The form of a vector's coordinates."""
    return separator.join([_NUMBER] * features.entry_vectors.shape[1])


def _line_tails(features: PathFeatures, texts: list[str], opening: str, separator: str, end: str) -> Pieces:
    """From entries to their rows' texts, then any vector after its `opening`, and then `end`."""
    if not features.vectors:
        return _row_pieces(features, (text + end for text in texts))
    paths = _row_pieces(features, texts)
    vectors = _vector_pieces(features, opening + _numbers(features, separator) + end)
    return lambda entries: list(map(add, paths(entries), vectors(entries)))


def _line_ends(table: Table) -> list[str]:
    """What follows each row: a blank line too, at the end of a sentence."""
    ends = np.zeros(table.starts.size, np.intp)
    ends[np.cumsum(table.lengths) - 1] = 1
    return _pieces(["\n", "\n\n"])(ends)


def _respelled(cells: list[str], *changes: tuple[str, str]) -> list[str]:
    text = original = "\0".join(cells)
    for old, new in changes:
        text = text.replace(old, new)
    return cells if text == original else text.split("\0")


def _columns(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """New last columns. Of CoNLL-U, only the word and the label are kept."""
    mark = shape.separator
    added = _line_tails(features, [mark + mark.join(values) for values in features.table], mark, mark, "\n")

    def write(table: Table, entries: np.ndarray) -> str:
        if shape.layout == CONLLU and label is not None:
            text = interleave(table.words, [mark] * entries.size, table.column(label), _line_ends(table))
            table = table_of(text, Shape(COLUMNS, 2, mark, shape.source))
        return table.spliced(table.cell_ends(table.shape.width - 1), added(entries))

    return write


def _crfpp(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """The word, the prefixes, any other columns, and the label last. CRF++ parts columns at spaces too."""
    if features.vectors:
        raise BrownclustError("CRF++ takes no numbers as features; leave out --vectors, or write crfsuite")
    added = _row_pieces(features, ("\t" + "\t".join(values) for values in features.table))
    after_words = [] if shape.layout == CONLLU else range(shape.word + 1, shape.width)
    others = [column for column in after_words if column != label]

    def write(table: Table, entries: np.ndarray) -> str:
        columns = [table.words, added(entries)]
        for column in others if label is None else [*others, label]:
            columns += [["\t"] * entries.size, table.column(column)]
        return interleave(*columns, _line_ends(table)).replace(" ", "_")

    return write


def crfpp_template(features: PathFeatures) -> str:
    """A CRF++ or Wapiti template for `crfpp` output: the word, the prefixes in the window, label bigrams."""
    if features.window > _CRFPP_WINDOW:
        raise BrownclustError(f"--window is {features.window}; CRF++ takes {_CRFPP_WINDOW} or less")
    offsets = range(-features.window, features.window + 1)
    cells = [(0, 0), *((offset, 1 + column) for offset in offsets for column in range(len(features.names)))]
    return "".join(f"U{at:02d}:%x[{row},{column}]\n" for at, (row, column) in enumerate(cells)) + "B\n"


def _crfsuite(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """The label, the word, and the attributes that `PathFeatures.sentence` gives."""
    escapes = ("\\", "\\\\"), (":", "\\:")
    told: list[tuple[int, Pieces]] = []
    for offset in range(-features.window, features.window + 1):
        texts = ["\t" + "\t".join(features.attributes(row, offset)) for row in range(len(features.table))]
        told.append((offset, _row_pieces(features, _respelled(texts, *escapes))))
    for offset, names in features.vector_names.items() if features.vectors else ():
        told.append((offset, _vector_pieces(features, "".join(f"\t{name}:{_NUMBER}" for name in names))))

    def write(table: Table, entries: np.ndarray) -> str:
        labels = ["_"] * entries.size if label is None else _respelled(table.column(label), *escapes)
        columns = [labels, ["\tw[0]="] * entries.size, _respelled(table.words, *escapes)]
        places, lengths = positions(table.lengths), np.repeat(table.lengths, table.lengths)
        for offset, pieces in told:
            inside = (places + offset >= 0) & (places + offset < lengths)
            columns.append(pieces(np.where(inside, np.roll(entries, -offset), _OUTSIDE)))
        return interleave(*columns, _line_ends(table))

    return write


def _without_our_misc(table: Table) -> Table:
    """As CoNLL-U, with nothing in MISC from an earlier run."""
    data = table.data.tobytes()
    if table.shape.layout == CONLLU and not (b"Brown" in data and _OUR_MISC.search(data.decode())):
        return table
    texts = []
    for sentence in sentences_of(table):
        sentence = sentence.as_conllu()
        items = (misc.split("|") for misc in sentence.column(MISC))
        kept = ("|".join(item for item in misc if not _OUR_MISC.match(item)) or "_" for misc in items)
        texts.append(sentence.with_column(MISC, kept).text())
    return table_of("".join(texts), conllu_shape(table.shape.source))


def _conllu(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """`BrownP4=0110|BrownP6=...` at the end of MISC."""
    texts = [
        "|".join(
            f"Brown{name.title()}={value}"
            for name, value in zip(
                features.names, _respelled(list(values), ("\\", "\\\\"), ("|", "\\p")), strict=True
            )
        )
        for values in features.table
    ]
    added = _line_tails(features, texts, "|BrownVector=", ",", "")

    def write(table: Table, entries: np.ndarray) -> str:
        table = _without_our_misc(table)
        starts, ends = table.cell_starts(MISC), table.cell_ends(MISC)
        empty = (ends - starts == 1) & (table.data[starts] == ord("_"))
        notes = [
            text if alone else f"|{text}\n"
            for text, alone in zip(added(entries), empty.tolist(), strict=True)
        ]
        return table.spliced(np.where(empty, starts, ends), notes)

    return write


def _json_lines(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """An object for each sentence, of lists that are as long as it."""
    prefixes = [_row_pieces(features, map(quote, column)) for column in zip(*features.table, strict=True)]
    keys = ["words", *(["labels"] if label is not None else []), *features.names]
    if features.vectors:
        prefixes.append(_vector_pieces(features, f"[{_numbers(features, ', ')}]"))
        keys.append("vectors")
    line = "{{" + ", ".join(f'"{key}": [{{}}]' for key in keys) + "}}\n"

    def write(table: Table, entries: np.ndarray) -> str:
        given = [table.words] if label is None else [table.words, table.column(label)]
        columns = [*(list(map(quote, cells)) for cells in given), *(pieces(entries) for pieces in prefixes)]
        spans = [slice(*span) for span in pairwise([0, *np.cumsum(table.lengths).tolist()])]
        return "".join(
            map(line.format, *(map(", ".join, map(cells.__getitem__, spans)) for cells in columns))
        )

    return write


_WRITERS = {COLUMNS: _columns, CONLLU: _conllu, "crfsuite": _crfsuite, "crfpp": _crfpp, "jsonl": _json_lines}


def add_features(
    features: PathFeatures,
    path: PathName,
    output: PathName | TextIO,
    format: str | None = None,
    *,
    layout: str | None = None,
    column: int | str | None = None,
    encoding: str = "utf-8",
    encoding_errors: str = "strict",
    progress: Progress = silent,
) -> Coverage:
    """Stream CoNLL-U, columns or text to `output` with features, and say how many words had a class.

    `format` is columns, conllu, crfsuite, crfpp or jsonl: by default conllu for CoNLL-U, or else columns.
    `layout` (conllu, columns or text) overrides what the file looks like, and `column` names its labels.
    """
    if format not in (None, *_WRITERS):
        raise BrownclustError(f"--format {format} is unknown; give one of {', '.join(_WRITERS)}")
    if isinstance(output, str | os.PathLike):
        check_output(output, [path, features.clusters.source])
    shape, tables = read_tables(
        path, layout, encoding, encoding_errors, lambda done: progress("reading", done, None)
    )
    format = format or (CONLLU if shape.layout == CONLLU else COLUMNS)
    writer, total = _WRITERS[format](features, shape, label_column(shape, column)), Coverage()
    with text_output(output) as stream:
        for table in tables:
            found = features.lookup.find(table.words)
            stream.write(writer(table, found.entries))
            total += found.coverage()
        if not total.tokens:
            raise no_words(shape.source)
    return total
