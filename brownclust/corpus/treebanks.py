"""The words of CoNLL-U and column files, as a corpus."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from brownclust.corpus.reading import Reading
from brownclust.corpus.records import Records, as_lines, batched, column_number
from brownclust.errors import BrownclustError
from brownclust.files.text import line_batches
from brownclust.formats.conll import SAMPLE, measure_shape, parse_lines


def sentence_records(texts: Iterable[str], name: str, layout: str, reading: Reading) -> Iterator[Records]:
    lines = chain.from_iterable(line_batches(texts, name))
    sample = list(islice(lines, SAMPLE))
    shape, column = measure_shape(sample, name, layout), column_number(reading.text_column)
    if reading.text_column is not None and (column is None or column > shape.width):
        raise BrownclustError(
            f"{name} has no column {reading.text_column}; give a number up to {shape.width}"
        )
    records = (
        (reading.normalisation.line(one.column(column - 1) if column else one.words), one.lines[0], one)
        for one in parse_lines(chain(sample, lines), shape)
        if one.words != ["-DOCSTART-"]
    )
    yield from batched(Records(name, layout, [], [], []), records)


def sentence_text(texts: Iterable[str], name: str, layout: str, reading: Reading) -> Iterator[str]:
    return (as_lines(batch.texts) for batch in sentence_records(texts, name, layout, reading))
