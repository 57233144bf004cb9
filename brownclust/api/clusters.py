"""Clusters, with all that can be done to them. Methods import their kernels only when called."""

from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from brownclust.classes import storage
from brownclust.classes.clustering import Clustering
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.normalisation import Token
from brownclust.corpus.reading import Corpus, Counting, CountOptions, Decoding, DecodingOptions, Reading
from brownclust.errors import BrownclustError, at_least, needs_extra
from brownclust.files.text import PathName
from brownclust.formats.loading import load_clusters
from brownclust.runtime.keywords import keywords

if TYPE_CHECKING:
    import pandas

    from brownclust.analysis.neighbours import Neighbours
    from brownclust.clustering.guessing import Guess, Guesser


class Clusters(Clustering):
    """V words in C classes, and the binary tree over those classes.

    `words`, `counts`, `labels` and `paths` run in parallel, by falling count. `names` and `members` run over
    the classes. A bare class file has no `tree`, `ami` or `bigrams`: `recount` adds them.
    """

    @classmethod
    def of(cls, value: Clustering) -> Self:
        """The same value, with these methods."""
        return cls(**{field.name: getattr(value, field.name) for field in fields(value)})

    @classmethod
    @keywords
    def load(cls, path: PathName, **options: Unpack[DecodingOptions]) -> Self:
        """Open a folder written by `save`, a bare `paths` file, or `word class` rows."""
        return cls.of(load_clusters(path, Decoding.of(options)))

    def save(self, folder: PathName) -> list[str]:
        """Write `paths` and `clusters.bin` in `folder`, touching nothing else. Returns the files' names."""
        return storage.save(self, folder)

    def similar(self, word: Token, top: int = 10) -> list[tuple[str, float]]:
        """The words whose contexts are most like this word's, with scores from 0 to 1."""
        at_least("--top", top, 1)
        place = self.find(word)
        if place is None:
            from brownclust.analysis.misspellings import spelling_hint

            raise BrownclustError(f"{word!r} is not in {self.source}; {spelling_hint(str(word), self.words)}")
        return [(self.words[other], score) for other, score in self._neighbours.nearest(place, top)]

    def guess(self, word: Token) -> "Guess":
        """The `path` that a word's spelling alone points to, its `probability`, and its likely `bits`."""
        self.require_paths()
        return self._guesser.guess_one(self.normalisation.word(word))

    @cached_property
    def _guesser(self) -> "Guesser":
        from brownclust.clustering.guessing import Guesser

        return Guesser(self.words, self.labels, self.names)

    def vectors(self) -> np.ndarray:
        """(V, 32) float32: a vector of length one for each of `words`, from the classes of its neighbours."""
        from brownclust.classes.vectors import word_vectors

        return word_vectors(self)

    @cached_property
    def _neighbours(self) -> "Neighbours":
        bigrams = self.bigrams
        from brownclust.analysis.neighbours import Neighbours
        from brownclust.clustering.graph import build_graph

        return Neighbours(build_graph(bigrams), self.labels)

    @keywords
    def recount(self, corpus: Corpus | BigramCounts, **options: Unpack[CountOptions]) -> Self:
        """The same classes with counts from `corpus`, and a merge order.

        Paths stay as they are. Classes that had none get a tree, and their paths in it as names.
        """
        from brownclust.clustering.recount import recount

        return self.of(recount(self, corpus, Reading.of(options, self), Counting.of(options)))

    @keywords
    def score(self, corpus: Corpus | BigramCounts, **options: Unpack[CountOptions]) -> dict[str, Any]:
        """The `ami` on a corpus, with unknown words pooled, and the `coverage` of its tokens in percent."""
        from brownclust.clustering.recount import score

        return score(self, corpus, Reading.of(options, self), Counting.of(options))

    @keywords
    def assign(
        self,
        corpus: Corpus | BigramCounts,
        min_count: int = 1,
        *,
        spelling: bool = True,
        **options: Unpack[CountOptions],
    ) -> Self:
        """These clusters plus the corpus's unseen words. No old path changes; the counts add up.

        `spelling` helps to place the new words, in clusters that were made with it.
        """
        from brownclust.clustering.assign import assign

        reading, counting = Reading.of(options, self), Counting.of(options)
        return self.of(assign(self, corpus, min_count, reading, counting, spelling))

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas table with a row for each word, by falling count: `word`, `count`, `label`, any `path`."""
        with needs_extra("pandas"):
            import pandas

        columns = {"word": self.words, "count": self.counts, "label": self.labels}
        return pandas.DataFrame(columns | {"path": self.paths} if self.has_paths else columns)

    def _repr_html_(self) -> str:
        from brownclust.formats.notebook import html_table

        return html_table(self)
