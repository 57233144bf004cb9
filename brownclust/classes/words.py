"""Words in flat classes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

import numpy as np

from brownclust.corpus.normalisation import Token
from brownclust.corpus.reading import Normalisation


@dataclass(frozen=True, eq=False, repr=False)
class WordClasses:
    """V words in C classes. A word's place is its index in `words`, and its label is its class's number."""

    words: list[str]
    """By falling count."""
    counts: np.ndarray
    """(V,) int64; zeros where a class file gave none."""
    labels: np.ndarray
    """(V,) int32: each word's class, from 0 to C-1. No class is empty."""
    names: list[str]
    """What each class is called."""
    _: KW_ONLY
    normalisation: Normalisation = field(default_factory=Normalisation)
    """How the words were spelled when they were counted."""
    source: str = "the clusters"
    """What messages call these classes."""

    @property
    def classes(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's place in `words`."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def members(self) -> list[np.ndarray]:
        """For each class, its words' places in `words`, in order."""
        return np.split(np.argsort(self.labels, kind="stable"), np.cumsum(np.bincount(self.labels))[:-1])

    def find(self, word: Token) -> int | None:
        """The word's place in `words`, after the normalising that the corpus had; None if it is unknown."""
        place = self.index.get(word) if isinstance(word, str) else None
        return self.index.get(self.normalisation.word(word)) if place is None else place

    def labels_of(self, words: Sequence[str], normalisation: Normalisation) -> np.ndarray:
        """The class of each of these words, or −1. They are already normalised, in the way given."""
        index = self.index
        if normalisation != self.normalisation:  # Of the words that now coincide, the most frequent counts.
            index = {normalisation.word(word): place for word, place in reversed(index.items())}
        return np.append(self.labels, np.int32(-1))[[index.get(word, -1) for word in words]]

    def __contains__(self, word: Token) -> bool:
        return self.find(word) is not None

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words in {self.classes:,} classes>"
