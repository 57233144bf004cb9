"""A tagger's input with path features added: columns, CoNLL-U, CRFsuite, CRF++ and JSON Lines."""

import os
import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from json.encoder import encode_basestring as quote
from typing import TextIO

import numpy as np

from brownclust.corpus.columns.shape import COLUMNS, CONLLU, MISC, Shape, conllu_shape, label_column
from brownclust.corpus.columns.table import Table, interleave, positions, read_tables, table_of
from brownclust.errors import BrownclustError, no_words
from brownclust.features.paths import Coverage, PathFeatures
from brownclust.files.atomic import check_output, text_output
from brownclust.files.text import PathName
from brownclust.formats.conll import sentences_of
from brownclust.runtime.progress import Progress, silent

Writer = Callable[[Table, np.ndarray], str]
"""From a table and each of its words' rows in `PathFeatures.table`, to the table's output."""

_OUR_MISC = re.compile(r"Brown(P\d+|Class)=")


def _pieces(texts: Iterable[str]) -> Callable[[np.ndarray], list[str]]:
    """A fast look-up from indexes to these strings."""
    table = np.array(list(texts), object)
    return lambda indexes: table.take(indexes).tolist()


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
    added = _pieces(f"{mark}{mark.join(values)}\n" for values in features.table)

    def write(table: Table, rows: np.ndarray) -> str:
        if shape.layout == CONLLU and label is not None:
            text = interleave(table.words, [mark] * rows.size, table.column(label), _line_ends(table))
            table = table_of(text, Shape(COLUMNS, 2, mark, shape.source))
        return table.spliced(table.cell_ends(table.shape.width - 1), added(rows))

    return write


def _crfpp(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """The word, the prefixes, any other columns, and the label last. CRF++ parts columns at spaces too."""
    added = _pieces("\t" + "\t".join(values) for values in features.table)
    after_words = [] if shape.layout == CONLLU else range(shape.word + 1, shape.width)
    others = [column for column in after_words if column != label]

    def write(table: Table, rows: np.ndarray) -> str:
        columns = [table.words, added(rows)]
        for column in others if label is None else [*others, label]:
            columns += [["\t"] * rows.size, table.column(column)]
        return interleave(*columns, _line_ends(table)).replace(" ", "_")

    return write


def crfpp_template(features: PathFeatures) -> str:
    """A CRF++ or Wapiti template for `crfpp` output: the word, the prefixes in the window, label bigrams."""
    offsets = range(-features.window, features.window + 1)
    cells = [(0, 0), *((offset, 1 + column) for offset in offsets for column in range(len(features.names)))]
    return "".join(f"U{at:02d}:%x[{row},{column}]\n" for at, (row, column) in enumerate(cells)) + "B\n"


def _crfsuite(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """The label, the word, and the attributes that `PathFeatures.sentence` gives."""
    escapes = ("\\", "\\\\"), (":", "\\:")
    outside = len(features.table)
    told = {}
    for offset in range(-features.window, features.window + 1):
        texts = ["\t" + "\t".join(features.attributes(row, offset)) for row in range(outside)]
        told[offset] = _pieces([*_respelled(texts, *escapes), ""])

    def write(table: Table, rows: np.ndarray) -> str:
        labels = ["_"] * rows.size if label is None else _respelled(table.column(label), *escapes)
        columns = [labels, ["\tw[0]="] * rows.size, _respelled(table.words, *escapes)]
        places, lengths = positions(table.lengths), np.repeat(table.lengths, table.lengths)
        for offset, pieces in told.items():
            inside = (places + offset >= 0) & (places + offset < lengths)
            columns.append(pieces(np.where(inside, np.roll(rows, -offset), outside)))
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
    added = _pieces([*(f"|{text}\n" for text in texts), *texts])

    def write(table: Table, rows: np.ndarray) -> str:
        table = _without_our_misc(table)
        starts, ends = table.cell_starts(MISC), table.cell_ends(MISC)
        empty = (ends - starts == 1) & (table.data[starts] == ord("_"))
        return table.spliced(np.where(empty, starts, ends), added(rows + len(texts) * empty))

    return write


def _json_lines(features: PathFeatures, shape: Shape, label: int | None) -> Writer:
    """An object for each sentence, of lists that are as long as it."""
    prefixes = [_pieces(map(quote, column)) for column in zip(*features.table, strict=True)]
    keys = ["words", *(["labels"] if label is not None else []), *features.names]
    line = "{{" + ", ".join(f'"{key}": [{{}}]' for key in keys) + "}}\n"

    def write(table: Table, rows: np.ndarray) -> str:
        given = [table.words] if label is None else [table.words, table.column(label)]
        columns = [*(list(map(quote, cells)) for cells in given), *(pieces(rows) for pieces in prefixes)]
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
        check_output(output, [path])
    shape, tables = read_tables(
        path, layout, encoding, encoding_errors, lambda done: progress("reading", done, None)
    )
    format = format or (CONLLU if shape.layout == CONLLU else COLUMNS)
    writer, total = _WRITERS[format](features, shape, label_column(shape, column)), Coverage()
    with text_output(output) as stream:
        for table in tables:
            rows, coverage = features.look_up(table.words)
            stream.write(writer(table, rows))
            total += coverage
        if not total.tokens:
            raise no_words(shape.source)
    return total
