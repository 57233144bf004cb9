"""Classes and their tree as fitted to a corpus: the value that everything downstream takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from brownclust.classes.paths import ClassTree
from brownclust.corpus.counts import BigramCounts


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clustering(ClassTree):
    """A result of `cluster` has every field. A bare class file has none of these until it is recounted."""

    ami: float | None = None
    """Average mutual information of adjacent classes on the corpus clustered, in bits."""
    stream: bool = False
    """Whether that corpus's line ends were taken for spaces."""
    spelled: bool = False
    """Whether spelling helped to choose the classes, so that it can tell an unseen word's."""
    axes: np.ndarray | None = None
    """Those of the word vectors, if `assign` has fixed them so that the old words' vectors stay in place."""
    fetch_bigrams: Callable[[], BigramCounts] | None = None
    """Stored bigrams are large, so they are read only when `bigrams` is used."""

    @cached_property
    def bigrams(self) -> BigramCounts:
        """The corpus's counts over `words`, with all other words pooled."""
        if self.fetch_bigrams is None:
            raise self.lacks("bigram counts")
        return self.fetch_bigrams()

    def cut(self, classes: int) -> Self:
        coarse = replace(super().cut(classes), axes=self.axes if classes == self.classes else None)
        if self.ami is None or self.tree is None:
            return coarse
        lost = float(self.tree.losses[: self.classes - classes].sum())
        return replace(coarse, ami=self.ami - lost)

    def prefix(self, length: int) -> Self:
        return replace(super().prefix(length), ami=None, axes=None)
