"""Tagger features: prefixes of a word's path, cuts of the tree in merge order, and the word's vector."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.errors import BrownclustError, at_least
from brownclust.features.lookup import Coverage, Lookup

PREFIXES, WINDOW = (4, 6, 10, 20), 2
"""The defaults, from Turian et al. 2010."""
UNKNOWN = "UNK"
MAX_PREFIX, MAX_WINDOW = 1000, 50


def unknown_name(clusters: Clustering) -> str:
    """UNKNOWN, lengthened if a class file has a class of that name."""
    name = UNKNOWN
    while name in clusters.names:
        name += "_"
    return name


def _distinct_numbers(option: str, given: Iterable[int]) -> tuple[int, ...]:
    numbers = list(given) if isinstance(given, Iterable) and not isinstance(given, bytes) else None
    if numbers is None or not all(isinstance(number, Integral) for number in numbers):
        raise BrownclustError(f"{option} is {given!r}; give a list of whole numbers")
    return tuple(dict.fromkeys(map(int, numbers)))


def _cut_paths(clusters: Clustering, size: int) -> np.ndarray:
    """For each class, the path of its branch once only `size` branches are left unmerged."""
    coarse = clusters.cut(min(size, clusters.merge_order().leaves))
    paths = np.empty(clusters.classes, object)
    paths[clusters.labels] = np.array(coarse.names, object)[coarse.labels]
    return paths


class PathFeatures:
    """Each word's path prefixes, as strings or as small integers.

    A word is looked up as the corpus was normalised, and then in lower case. Classes that have no paths give
    one value, the class's name.

    prefixes: Their lengths, in bits.
    window: `sentence` describes this many words on each side.
    pad: First fill short paths out with zeros, as Owoputi et al. 2013 do.
    unknown: "guess" gives any other word a path by its spelling, and "mark" gives it UNK. By default,
        clusters that were made with spelling guess.
    cuts: For each of these numbers, also give the word's class among so many, in merge order.
    vectors: `sentence` also gives each word's vector.
    """

    def __init__(
        self,
        clusters: Clustering,
        prefixes: Iterable[int] = PREFIXES,
        window: int = WINDOW,
        pad: bool = False,
        *,
        unknown: str | None = None,
        cuts: Iterable[int] = (),
        vectors: bool = False,
    ) -> None:
        at_least("--window", window, 0)
        if window > MAX_WINDOW:
            raise BrownclustError(f"--window is {window}; give {MAX_WINDOW} or less")
        self.prefixes, self.cuts = (
            _distinct_numbers("--prefixes", prefixes),
            _distinct_numbers("--cuts", cuts),
        )
        if not (self.prefixes or self.cuts) or not all(1 <= bits <= MAX_PREFIX for bits in self.prefixes):
            raise BrownclustError(f"--prefixes is {[*self.prefixes]}; give lengths from 1 to {MAX_PREFIX:,}")
        for size in self.cuts:
            at_least("--cuts", size, 2)
        self.clusters, self.window, self.vectors = clusters, window, vectors
        self.lookup = Lookup(clusters, unknown)
        self.unknown = unknown_name(clusters)
        columns = self._columns(pad)
        self.names = list(columns)
        """What each of a word's values is called."""
        self.table = [*zip(*columns.values(), strict=True), (self.unknown,) * len(columns)]
        """One row of values for each distinct path, and a last row for unknown words."""
        self.unknown_row = len(self.table) - 1
        self.entry_rows = self.lookup.labels
        """The row of each of the look-up's entries."""
        if clusters.suffixes is not None:  # Each word has a row of its own, and so has each guess.
            self.entry_rows = np.minimum(np.arange(self.entry_rows.size, dtype=np.int32), self.unknown_row)
        if vectors and clusters.fetch_bigrams is None:
            raise clusters.lacks("bigram counts")
        self._attributes: dict[int, list[list[str]]] = {}

    def _columns(self, pad: bool) -> dict[str, list[str]]:
        """Each value's name, and what it is in each row of `table` but the last."""
        clusters = self.clusters
        paths, labels = clusters.names, np.arange(clusters.classes)
        if clusters.suffixes is not None:
            paths = clusters.paths + (clusters.names if self.lookup.guesses else [])
            labels = self.lookup.labels[: len(paths)]
        cuts = {f"c{size}": _cut_paths(clusters, size)[labels].tolist() for size in self.cuts}
        if not clusters.has_paths:
            return {"class": paths}
        if pad:
            paths = [path.ljust(max(self.prefixes, default=0), "0") for path in paths]
        return {f"p{bits}": [path[:bits] for path in paths] for bits in self.prefixes} | cuts

    def values(self, word: str) -> tuple[str, ...]:
        """The word's prefixes and cuts, in the order of `names`."""
        return self.table[self.entry_rows.item(*self.lookup.entries([word]))]

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """(N,) int32: each word's row in `table` and `ids`."""
        return self.entry_rows[self.lookup.find(words).entries]

    def coverage(self, words: Iterable[str]) -> Coverage:
        return self.lookup.find(words).coverage()

    @cached_property
    def entry_vectors(self) -> np.ndarray:
        """The vector of each of the look-up's entries."""
        from brownclust.features.vectors import entry_vectors  # SciPy is slow to import.

        return entry_vectors(self.clusters)

    def vectors_of(self, words: Iterable[str]) -> np.ndarray:
        """(N, 32) float32. A guessed word gets the mean vector of its class, and an unknown one zeros."""
        return self.entry_vectors[self.lookup.find(words).entries]

    @cached_property
    def ids(self) -> np.ndarray:
        """`table` as (rows, len(names)) int32, numbered without gaps in each column. 0 is unknown."""
        ids = np.zeros((len(self.table), len(self.names)), np.int32)
        ids[:-1] = np.transpose(
            [1 + np.unique(column, return_inverse=True)[1] for column in zip(*self.table[:-1], strict=True)]
        )
        return ids

    def attributes(self, row: int, offset: int) -> list[str]:
        """What the word in this row of `table` tells the word `offset` places before it: `p4[-1]=0110`..."""
        return [f"{name}[{offset}]={value}" for name, value in zip(self.names, self.table[row], strict=True)]

    @cached_property
    def vector_names(self) -> dict[int, list[str]]:
        """For each offset in the window, what that word's coordinates are called: `v0[-1]`..."""
        axes, offsets = range(self.entry_vectors.shape[1]), range(-self.window, self.window + 1)
        return {offset: [f"v{axis}[{offset}]" for axis in axes] for offset in offsets}

    def sentence(self, words: Iterable[str]) -> list[Any]:
        """For each word, a new list of the attributes of the words within `window` of it, left to right.

        With `vectors`, a dict from attributes to their values. python-crfsuite takes either.
        """
        entries, window, known = self.lookup.entries(words), self.window, self._attributes
        padded: list[list[str]] = [[] for _ in range(len(entries) + 2 * window)]
        for place, row in enumerate(map(self.entry_rows.item, entries)):
            if (told := known.get(row)) is None:
                told = known[row] = [self.attributes(row, at) for at in range(window, -window - 1, -1)]
            for listener, attributes in enumerate(told, place):
                padded[listener] += attributes
        features = padded[window : window + len(entries)]
        return self._with_vectors(features, entries) if self.vectors else features

    def _with_vectors(self, features: list[list[str]], entries: list[int]) -> list[dict[str, float]]:
        vectors = self.entry_vectors[entries].tolist()
        valued = [dict.fromkeys(attributes, 1.0) for attributes in features]
        for place, values in enumerate(valued):
            for offset, names in self.vector_names.items():
                if 0 <= place + offset < len(vectors):
                    values.update(zip(names, vectors[place + offset], strict=True))
        return valued
