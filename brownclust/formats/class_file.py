"""Reads any tool's classes: `bits word count` or `word class` rows, as people really have them."""

import logging
from itertools import pairwise

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import Decoding, Normalisation
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name, read_lines
from brownclust.formats.class_columns import ClassColumns, class_columns, count_in, is_bits
from brownclust.formats.delimited import split_lines

_log = logging.getLogger("brownclust")


def _counts(data: ClassColumns, name: str) -> list[int]:
    counts = []
    for line, cell in zip(data.lines, data.counts or (), strict=False):
        if (count := count_in(cell)) is None:
            raise BrownclustError(f"{name}, line {line}: {cell[:80]!r} is not a count; give a whole number")
        counts.append(count)
    return counts or [0] * len(data.lines)


def _check_words(data: ClassColumns, name: str) -> None:
    if len(set(data.words)) == len(data.words) and "\t" not in "".join(data.words):
        return
    listed: dict[str, str] = {}
    for line, word, label in zip(data.lines, data.words, data.classes, strict=True):
        if listed.setdefault(word, label) != label:
            raise BrownclustError(
                f"{name}, line {line}: {word[:80]!r} is in a second class; keep one row a word"
            )
        if "\t" in word:
            raise BrownclustError(f"{name}, line {line}: {word[:80]!r} holds a tab; give one word a row")


def _rows_by_word(
    data: ClassColumns, counts: list[int], normalisation: Normalisation, name: str
) -> dict[str, int]:
    """Each normalised word's row, by falling count. Of spellings that coincide, the commonest wins."""
    rows: dict[str, int] = {}
    overruled = []
    for row in sorted(range(len(counts)), key=counts.__getitem__, reverse=True):
        kept = rows.setdefault(normalisation.word(data.words[row]), row)
        if data.classes[kept] != data.classes[row]:
            overruled.append((row, kept))
    if overruled:
        row, kept = overruled[0]
        _log.warning(
            "%s: lines %d and %d spell %r in two ways, with two classes. "
            "In each such case (%d in all), the %s is kept.",
            *(name, data.lines[kept], data.lines[row], data.words[kept][:80], len(overruled)),
            "commoner" if data.counts else "first",
        )
    return rows


def _are_paths(names: list[str], name: str) -> bool:
    """Whether these sorted names are the leaves of a binary tree."""
    if not is_bits(names):
        return False
    for path, following in pairwise(names):
        if following.startswith(path):
            _log.warning(
                "%s: the class %s starts the class %s, so they make no tree and are read as flat classes. "
                "If they were paths, a spreadsheet may have removed their leading zeros.",
                *(name, path[:80], following[:80]),
            )
            return False
    return True


def read_class_file(
    path: PathName, decoding: Decoding, normalisation: Normalisation | None = None
) -> Clustering:
    """Classes with no merge order and no bigrams."""
    name, normalisation = display_name(path), normalisation or Normalisation()
    data = class_columns(split_lines(list(read_lines(path, *decoding)), name), name)
    _check_words(data, name)
    counts = _counts(data, name)
    rows = _rows_by_word(data, counts, normalisation, name)
    classes = [data.classes[row] for row in rows.values()]

    names = sorted(set(classes))
    has_paths = _are_paths(names, name)
    if not has_paths and all(each.removeprefix("-").isdecimal() for each in names):
        names.sort(key=lambda each: (each.isdecimal(), len(each)))
    labels = {each: label for label, each in enumerate(names)}
    return Clustering(
        list(rows),
        np.array(counts, np.int64)[list(rows.values())],
        np.array([labels[each] for each in classes], np.int32),
        names,
        has_paths=has_paths,
        normalisation=normalisation,
        source=name,
    )
