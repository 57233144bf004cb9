"""Path prefixes as tagger features: the one look-up that every command and model uses."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.errors import BrownclustError, at_least

PREFIXES, WINDOW = (4, 6, 10, 20), 2
"""The defaults, from Turian et al. 2010."""
UNKNOWN = "UNK"
MAX_PREFIX, MAX_WINDOW = 1000, 50
_MOST_REMEMBERED = 1 << 19


@dataclass(frozen=True)
class Coverage:
    """How many tokens had a class."""

    tokens: int = 0
    lowercased: int = 0
    """Found only in lower case."""
    unknown: int = 0

    @property
    def percent(self) -> float:
        return 100 * (self.tokens - self.unknown) / max(self.tokens, 1)

    def __add__(self, other: "Coverage") -> "Coverage":
        return Coverage(
            self.tokens + other.tokens, self.lowercased + other.lowercased, self.unknown + other.unknown
        )

    def figures(self) -> dict[str, float]:
        return asdict(self) | {"coverage": self.percent}

    def __str__(self) -> str:
        return (
            f"{self.percent:.2f}% of {self.tokens:,} tokens have a class "
            f"({self.lowercased:,} only in lower case); {self.unknown:,} have none"
        )


def unknown_name(clusters: Clustering) -> str:
    """UNKNOWN, lengthened if a class file has a class of that name."""
    name = UNKNOWN
    while name in clusters.names:
        name += "_"
    return name


class _Rows(dict[str, int]):
    """The spellings seen so far, with their rows; complemented where only its lower-case form was found."""

    def __init__(self, clusters: Clustering, word_rows: np.ndarray, unknown_row: int) -> None:
        self._find, self._word_rows, self._unknown_row = clusters.find, word_rows, unknown_row

    def __missing__(self, word: str) -> int:
        if (place := self._find(word)) is not None:
            row = self._word_rows.item(place)
        elif (place := self._find(word.lower())) is not None:
            row = ~self._word_rows.item(place)
        else:
            row = self._unknown_row
        if len(self) < _MOST_REMEMBERED:
            self[word] = row
        return row


class PathFeatures:
    """Each word's path prefixes, as strings or as small integers.

    A word is looked up as the corpus was normalised, then in lower case, and then takes the value `unknown`.
    Classes that have no paths give one value, the class's name. `pad` first fills short paths out with
    zeros, as Owoputi et al. 2013 do.
    """

    def __init__(
        self,
        clusters: Clustering,
        prefixes: Sequence[int] = PREFIXES,
        window: int = WINDOW,
        pad: bool = False,
    ) -> None:
        at_least("--window", window, 0)
        if window > MAX_WINDOW:
            raise BrownclustError(f"--window is {window}; give {MAX_WINDOW} or less")
        if not prefixes or not all(1 <= length <= MAX_PREFIX for length in prefixes):
            raise BrownclustError(f"--prefixes is {list(prefixes)}; give lengths from 1 to {MAX_PREFIX:,}")
        self.clusters, self.prefixes, self.window = clusters, tuple(dict.fromkeys(prefixes)), window
        self.unknown = unknown_name(clusters)
        self.names = [f"p{length}" for length in self.prefixes] if clusters.has_paths else ["class"]
        """What each of a word's values is called."""
        whole = clusters.suffixes is None
        paths = clusters.names if whole else clusters.paths
        if pad and clusters.has_paths:
            paths = [path.ljust(max(prefixes), "0") for path in paths]
        lengths = self.prefixes if clusters.has_paths else (None,)
        self.table = [tuple(path[:length] for length in lengths) for path in paths]
        """One row of values for each distinct path, and a last row for unknown words."""
        self.table.append((self.unknown,) * len(lengths))
        self.unknown_row = len(paths)
        self._rows = _Rows(clusters, clusters.labels if whole else np.arange(len(paths)), self.unknown_row)
        self._attributes: dict[int, list[list[str]]] = {}

    def values(self, word: str) -> tuple[str, ...]:
        """The word's prefixes, in the order of `names`."""
        row = self._rows[word]
        return self.table[max(row, ~row)]

    def find_all(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's row in `table` and `ids`, and whether it was found only in lower case."""
        rows = np.fromiter(map(self._rows.__getitem__, words), np.int32)
        return np.maximum(rows, ~rows), rows < 0

    def look_up(self, words: Iterable[str]) -> tuple[np.ndarray, Coverage]:
        """Each word's row, and how many words were found."""
        rows, lowercased = self.find_all(words)
        unknown = np.count_nonzero(rows == self.unknown_row)
        return rows, Coverage(rows.size, int(np.count_nonzero(lowercased)), int(unknown))

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """(N,) int32: each word's row in `table` and `ids`."""
        return self.find_all(words)[0]

    def coverage(self, words: Iterable[str]) -> Coverage:
        return self.look_up(words)[1]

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

    def sentence(self, words: Sequence[str]) -> list[list[str]]:
        """For each word, a new list of the attributes of the words within `window` of it, left to right."""
        if isinstance(words, str):
            raise BrownclustError("a sentence is a list of strings; split it into tokens")
        window, known = self.window, self._attributes
        features: list[list[str]] = [[] for _ in range(len(words) + 2 * window)]
        for place, word in enumerate(words):
            row = self._rows[word]
            if (told := known.get(row)) is None:
                offsets = range(window, -window - 1, -1)
                told = known[row] = [self.attributes(max(row, ~row), offset) for offset in offsets]
            for listener, attributes in enumerate(told, place):
                features[listener] += attributes
        return features[window : window + len(words)]
