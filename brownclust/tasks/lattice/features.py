"""The features of entries, of pairs of adjacent entries, of characters, and of word boundaries.

Each function gives an (items, templates) array of feature numbers, where 0 is no feature.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from brownclust.features.paths import PathFeatures
from brownclust.tasks.lattice.lexicon import UNKNOWN, Entry, Lexicon, shape
from brownclust.tasks.scripts import TYPES, character_type

BOUNDARY_BITS = 22
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_CODE, _TYPE, _CLASS, _PREFIX = range(4)
_BOUNDARY_TEMPLATES = [
    (_CODE, -1, 2), (_CODE, -2, 2), (_CODE, 0, 2), (_CODE, -2, 3), (_CODE, -1, 3),
    (_TYPE, -2, 4), (_TYPE, -1, 2),
]  # fmt: skip
_CLUSTER_TEMPLATES = [(_CLASS, -1, 2), (_CLASS, -2, 2), (_CLASS, 0, 2), (_PREFIX, -2, 3), (_PREFIX, -1, 3)]
"""A view of so many characters, from an offset to the boundary."""


def numbered(values: Iterable[Hashable]) -> np.ndarray:
    """Equal values get equal numbers, from 0 in the order met."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


def _conjoined(templates: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """A feature for each combination of a template's columns, unless the first of them is negative."""
    features, size = np.zeros((templates[0][0].size, len(templates)), np.int32), 1
    for number, columns in enumerate(templates):
        keys, present = np.int64(0), columns[0] >= 0
        for column in columns:
            keys = keys * (column.max() + 1) + column[present]
        distinct, places = np.unique(keys, return_inverse=True)
        features[present, number] = size + places
        size += distinct.size
    return features


def _base(entry: Entry) -> str:
    return entry.rest[1:].partition(",")[0] or entry.word


def entry_features(entries: Sequence[Entry], paths: PathFeatures | None) -> np.ndarray:
    """Kudo's unigram features, with the lexicon's own view of each word, and its class."""
    words, tags = [entry.word for entry in entries], [entry.tag for entry in entries]
    top, second, tag = numbered(tag[0] for tag in tags), numbered(tag[:2] for tag in tags), numbered(tags)
    source, length = numbered(entry.source for entry in entries), np.minimum([*map(len, words)], 8)
    known = np.array([entry.source != UNKNOWN for entry in entries])
    word, base = (np.where(known, numbered(texts), -1) for texts in (words, map(_base, entries)))
    types = numbered(
        shape(entry.word[:4]) if entry.source != UNKNOWN else entry.word[:4] for entry in entries
    )
    cost = numbered(entry.cost // 1000 for entry in entries)
    templates = [
        [np.arange(len(entries))], [top], [second], [tag],
        [word], [word, top], [base], [base, top], [base, second],
        [source], [source, second], [source, length], [cost], [cost, second],
        [types, known], [types, length, known], [types, second, known],
    ]  # fmt: skip
    if paths is not None and not paths.clusters.normalisation.chars:
        for prefix in np.where(known, paths.ids[paths.rows(words)].T, -1):
            templates += [[prefix, top], [prefix, second]]
        listed = np.minimum(prefix, 1)
        templates += [[listed, source, length], [listed, types]]
    return _conjoined(templates)


def context_features(lexicon: Lexicon, lexicalised: int) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's context, and each context's features. Any two features weigh on a link between contexts.

    A context is a tag, at every level and with each of its fields, and for a frequent word its base form too.
    """
    counts = Counter(lexicon.entries[number] for sentence in lexicon.gold for number in sentence)
    bases: Counter[tuple[str, str]] = Counter()
    for entry, count in counts.items():
        bases[entry.tag[0], _base(entry)] += count * (entry.source != UNKNOWN)
    frequent = {key for key, count in bases.most_common(lexicalised) if count > 1}

    def context(entry: Entry) -> tuple[tuple[str, ...], str]:
        return entry.tag, base if (entry.tag[0], base := _base(entry)) in frequent else ""

    def views(tag: tuple[str, ...], base: str) -> list[Hashable]:
        fields = [(place, tag[0], text) if text != "*" else None for place, text in enumerate(tag)]
        return [
            *fields,
            ("tag", tag),
            *([("base", tag[:2], base), ("word", tag, base)] if base else [None] * 2),
        ]

    seen = dict.fromkeys(
        view for entry in (lexicon.entries[0], *counts) for view in views(*context(entry)) if view
    )
    numbers = {view: number for number, view in enumerate(seen, 1)}
    contexts = [*map(context, lexicon.entries)]
    rows = [[numbers.get(view, 0) for view in views(*each)] for each in dict.fromkeys(contexts)]
    features, merged = np.unique(np.array(rows, np.int32), axis=0, return_inverse=True)
    return merged.ravel()[numbered(contexts)].astype(np.int32), features


def entry_groups(entries: Sequence[Entry]) -> np.ndarray:
    """What a character near a word is paired with: its part of speech; if it is unknown, two levels of it."""
    groups = (entry.tag[:2] if entry.source == UNKNOWN else entry.tag[0] for entry in entries)
    return numbered(groups).astype(np.int32)


class Alphabet(NamedTuple):
    """The characters that have weights. Before them comes one row for all the others of each type."""

    codes: np.ndarray
    """(letters - len(TYPES),) int32, sorted."""
    views: np.ndarray
    """(letters, 2 or more) int32: each one's own number, its type's code, and its path's prefixes."""

    @classmethod
    def of(cls, text: str, paths: PathFeatures | None) -> "Alphabet":
        listed = [] if paths is None else [word for word in paths.clusters.words if len(word) == 1]
        letters = sorted({*text, *listed})
        views = [np.arange(len(TYPES) + len(letters)), [*map(ord, TYPES + shape("".join(letters)))]]
        if paths is not None:
            views += list(np.pad(paths.ids[paths.rows(letters)].T, [(0, 0), (len(TYPES), 0)]))
        return cls(np.array([*map(ord, letters)], np.int32), np.array(views, np.int32).T.copy())

    def letters(self, codes: np.ndarray) -> np.ndarray:
        """Each character's row."""
        rows = np.full(max(codes.max(), self.codes[-1]) + 1, -1, np.int32)
        rows[self.codes] = np.arange(len(TYPES), len(self.views))
        for code in set(codes[rows[codes] < 0].tolist()):
            rows[code] = TYPES.index(character_type(chr(code)))
        return rows[codes]

    def types(self, letters: np.ndarray) -> np.ndarray:
        return self.views[letters, _TYPE]

    def features(self) -> np.ndarray:
        return _conjoined([[view] for view in self.views.T])

    def boundary_features(self, letters: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The characters around each place, hashed to BOUNDARY_BITS. Beyond a gap is only more gap."""
        views, templates = [*self.views.T[:2]], _BOUNDARY_TEMPLATES
        if self.views.shape[1] > 2:
            views += [self.views[:, -1], self.views[:, 2]]
            templates = templates + _CLUSTER_TEMPLATES
        around = {offset: np.roll(letters, -offset) for offset in (-2, -1, 0, 1)}
        around[-2] = np.where(np.roll(gaps, 1), around[-1], around[-2])
        values = [{offset: view.astype(np.uint64)[near] for offset, near in around.items()} for view in views]
        features = np.empty((len(templates), letters.size), np.int32)
        for number, (view, first, length) in enumerate(templates):
            hashes = np.full(letters.size, number << 32, np.uint64)
            for offset in range(first, first + length):
                hashes += values[view][offset]
                hashes *= _MULTIPLIER
            features[number] = hashes >> np.uint64(64 - BOUNDARY_BITS)
        return features.T
