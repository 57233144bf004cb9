"""Pretrained vectors in GloVe's text format: on each line, a word and its numbers."""

import os
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines

MAX_OTHER_WORDS = 100_000
_LARGEST = float(np.finfo(np.float16).max)


class Vectors(NamedTuple):
    words: list[str]
    """First the `trained` words that the training set has, and then the others."""
    values: np.ndarray
    """(words, size) float32."""
    trained: int


def read_vectors(path: PathName, training_words: Collection[str]) -> Vectors:
    """The vectors of the training words, as written or in lower case, and of the file's first other words."""
    wanted = {*training_words, *map(str.lower, training_words)}
    trained: dict[str, np.ndarray] = {}
    others: dict[str, np.ndarray] = {}
    for number, word, fields in _rows(path):
        found = trained if word in wanted else others
        if word not in found and (found is trained or len(others) < MAX_OTHER_WORDS):
            found[word] = _numbers(fields, f"{display_name(path)}, line {number}")
    if not trained:
        raise BrownclustError(
            f"{display_name(path)}: no word of the training set is here; give vectors for its language"
        )
    return Vectors([*trained, *others], np.stack([*trained.values(), *others.values()]), len(trained))


def check_start(path: PathName) -> None:
    """Refuse at once a file that is missing or plainly of another kind."""
    if os.path.isfile(path) or not (os.path.exists(path) or os.fspath(path) == "-"):  # A pipe is read once.
        for number, _, fields in islice(_rows(path), 10):
            _numbers(fields, f"{display_name(path)}, line {number}")


def _rows(path: PathName) -> Iterator[tuple[int, str, list[str]]]:
    """Line number, word and fields. A word may hold spaces, and word2vec's line of sizes is skipped."""
    lines = enumerate((line.replace("\t", " ").strip(" ") for line in read_lines(path)), 1)
    rows = ((number, list(filter(None, line.split(" ")))) for number, line in lines if line)
    first = list(islice(rows, 2))
    if len(first) == 2 and first[0][1][0].isdecimal() and first[0][1][1:] == [str(len(first[1][1]) - 1)]:
        del first[0]
    size = max(len(first[0][1]) - 1, 1) if first else 1
    for number, fields in chain(first, rows):
        if len(fields) <= size or (len(fields) > size + 1 and all(map(_is_number, fields[1:-size]))):
            raise BrownclustError(
                f"{display_name(path)}, line {number}: {len(fields) - 1} numbers where {size} are due; "
                "give a word and its vector on each line, parted by spaces"
            )
        yield number, " ".join(fields[:-size]), fields[-size:]


def _is_number(field: str) -> bool:
    try:
        return abs(float(field)) <= _LARGEST
    except ValueError:
        return False


def _numbers(fields: list[str], place: str) -> np.ndarray:
    if not all(map(_is_number, fields)):
        wrong = next(field for field in fields if not _is_number(field))
        raise BrownclustError(
            f"{place}: {wrong[:40]!r} is not a number within ±{_LARGEST:,.0f}; give GloVe's text format"
        )
    return np.array(fields, np.float32)
