"""The one look-up that every command and model uses: as written, then in lower case, then by spelling."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass
from functools import cached_property
from itertools import repeat
from operator import add
from typing import NamedTuple

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.guessing import Guesser
from brownclust.errors import BrownclustError

GUESS, MARK = "guess", "mark"
"""What may be done with a word that the clusters lack."""
AS_WRITTEN, LOWERCASED, GUESSED, MISSING = range(4)
"""The ways in which a look-up can end."""
WAYS = 4
_MOST_REMEMBERED = 1 << 19
_NEW = -1


@dataclass(frozen=True)
class Coverage:
    """How many tokens the clusters hold, and what became of the others."""

    tokens: int = 0
    lowercased: int = 0
    """Found only in lower case."""
    unknown: int = 0
    """Given no class."""
    guessed: int = 0
    """Given a class by their spelling. They are no part of `percent`."""

    @classmethod
    def of(cls, tally: Sequence[int]) -> "Coverage":
        """From the number of look-ups that ended in each way."""
        return cls(sum(tally), tally[LOWERCASED], tally[MISSING], tally[GUESSED])

    @property
    def percent(self) -> float:
        return 100 * (self.tokens - self.unknown - self.guessed) / max(self.tokens, 1)

    def __add__(self, other: "Coverage") -> "Coverage":
        return Coverage(*map(add, astuple(self), astuple(other)))

    def figures(self) -> dict[str, float]:
        return asdict(self) | {"coverage": self.percent}

    def __str__(self) -> str:
        rest = f"{self.guessed:,} are guessed" if self.guessed else f"{self.unknown:,} have none"
        return (
            f"{self.percent:.2f}% of {self.tokens:,} tokens have a class "
            f"({self.lowercased:,} only in lower case); {rest}"
        )


class Found(NamedTuple):
    """The result for N words."""

    entries: np.ndarray
    """(N,): a word's place among the V clustered; V plus the label of a guessed class; or V + C for none."""
    ways: np.ndarray
    """(N,): AS_WRITTEN, LOWERCASED, GUESSED or MISSING."""

    def coverage(self) -> Coverage:
        return Coverage.of(np.bincount(self.ways, minlength=WAYS).tolist())


def token_list(words: Iterable[str]) -> list[str]:
    if isinstance(words, str | bytes):
        raise BrownclustError("words are a list of strings, and this is one string; split it into tokens")
    return words if isinstance(words, list) else list(words)


class Lookup:
    """Finds words in clusters. By default, only clusters that were made with spelling guess the rest."""

    def __init__(self, clusters: Clustering, unknown: str | None = None) -> None:
        if unknown not in (None, GUESS, MARK):
            raise BrownclustError(f"--unknown is {unknown}; give {GUESS} or {MARK}")
        self.clusters = clusters
        self.guesses = clusters.spelled if unknown is None else unknown == GUESS
        if self.guesses:
            clusters.require_paths()
        self.missing = len(clusters) + clusters.classes
        """The entry of a word that gets no class."""
        self._codes: dict[str, int] = {}
        """For the spellings seen so far: entry × WAYS + way."""

    @cached_property
    def labels(self) -> np.ndarray:
        """(V + C + 1,) int32: each entry's class, and C for none."""
        return np.concatenate([self.clusters.labels, np.arange(self.clusters.classes + 1, dtype=np.int32)])

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self.clusters.words, self.clusters.labels, self.clusters.names)

    def _search(self, word: str) -> int:
        find = self.clusters.find
        if (place := find(word)) is not None:
            return place * WAYS + AS_WRITTEN
        word = str(word)
        if (lower := word.lower()) != word and (place := find(lower)) is not None:
            return place * WAYS + LOWERCASED
        if " " in word:  # A treebank's "học sinh" is a corpus's "học_sinh".
            return self._search(word.replace(" ", "_"))
        return self.missing * WAYS + MISSING

    def _learn(self, words: Iterable[str]) -> dict[str, int]:
        """The codes of new spellings. They are guessed together, which is far faster than one by one."""
        codes = {word: self._search(word) for word in dict.fromkeys(words)}
        unseen = [word for word, code in codes.items() if code % WAYS == MISSING] if self.guesses else []
        if unseen:
            labels = self._guesser.guess([*map(self.clusters.normalisation.word, unseen)]).labels
            codes.update(zip(unseen, ((len(self.clusters) + labels) * WAYS + GUESSED).tolist(), strict=True))
        if len(self._codes) < _MOST_REMEMBERED:
            self._codes.update(codes)
        return codes

    def find(self, words: Iterable[str]) -> Found:
        words = token_list(words)
        codes = np.fromiter(map(self._codes.get, words, repeat(_NEW)), np.int64, len(words))
        if places := np.flatnonzero(codes == _NEW).tolist():
            new = [words[place] for place in places]
            codes[places] = list(map(self._learn(new).__getitem__, new))
        return Found(*np.divmod(codes, WAYS))

    def entries(self, words: Iterable[str]) -> list[int]:
        """`find(words).entries`, but faster for a few words."""
        words = token_list(words)
        try:
            return [self._codes[word] // WAYS for word in words]
        except KeyError:
            return self.find(words).entries.tolist()
