"""The words of CoNLL-U and column files, as a corpus."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from brownclust.corpus.columns.shape import CONLLU_NAMES, DOCUMENT_START
from brownclust.corpus.columns.table import parse_tables
from brownclust.corpus.reading import Reading
from brownclust.corpus.records import CONLLU, Records, batched, column_number
from brownclust.errors import BrownclustError


def _word_column(name: str, layout: str, column: str | int | None) -> int | None:
    if column is None or column_number(column) is not None:
        return column_number(column)
    if layout == CONLLU and str(column).lower() in CONLLU_NAMES:
        return CONLLU_NAMES.index(str(column).lower()) + 1
    names = ", or a name such as lemma" if layout == CONLLU else ""
    raise BrownclustError(f"{name} has no column {column!r}; give --text-column a number{names}")


def _sentences(
    texts: Iterable[str], name: str, layout: str, reading: Reading
) -> Iterator[tuple[str, int, str]]:
    _, tables = parse_tables(texts, name, layout, _word_column(name, layout, reading.text_column))
    for table in tables:
        bounds, words = [0, *table.lengths.cumsum().tolist()], table.words
        lines = [reading.normalisation.line(words[start:stop]) for start, stop in pairwise(bounds)]
        numbers = table.line_numbers[bounds[:-1]].tolist()
        originals = table.text.split("\n\n")[:-1]
        yield from (one for one in zip(lines, numbers, originals, strict=True) if one[0] != DOCUMENT_START)


def sentence_records(texts: Iterable[str], name: str, layout: str, reading: Reading) -> Iterator[Records]:
    """Each sentence is a record. Its original is its rows and comments, with no closing line end."""
    return batched(Records(name, layout, [], [], []), _sentences(texts, name, layout, reading))
