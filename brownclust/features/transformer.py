"""Path features as a step of a scikit-learn Pipeline."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import Normalisation
from brownclust.errors import BrownclustError
from brownclust.features.paths import PREFIXES, WINDOW, PathFeatures
from brownclust.files.text import PathName
from brownclust.formats.loading import load_clusters

Texts = Iterable[str | Sequence[str]]


def _token_lists(texts: Texts, normalisation: Normalisation) -> list[Sequence[str]]:
    """Strings are split as the clusters' corpus was."""
    if isinstance(texts, str):
        raise BrownclustError("X is one string; give a list of texts, or of lists of tokens")

    def split(text: str) -> list[str]:
        words = normalisation.words(text).split()
        return list("".join(words)) if normalisation.chars else words

    return [split(text) if isinstance(text, str) else text for text in texts]


class PathTransformer(TransformerMixin, BaseEstimator):
    """Turns texts, as strings or lists of tokens, into path features.

    `clusters` is a `Clusters` or a path to one; without it, `fit` finds `classes` classes in its input.
    `output="counts"` gives a sparse row for each text, counting each prefix. `output="sequences"` gives what
    `PathFeatures.sentence` does for each text, which is the input of sklearn-crfsuite.
    """

    def __init__(
        self,
        clusters: Clustering | PathName | None = None,
        prefixes: Sequence[int] = PREFIXES,
        window: int = WINDOW,
        pad: bool = False,
        output: str = "counts",
        classes: int = 100,
    ) -> None:
        self.clusters, self.prefixes, self.window = clusters, prefixes, window
        self.pad, self.output, self.classes = pad, output, classes

    def fit(self, X: Texts, y: Any = None) -> Self:
        if self.output not in ("counts", "sequences"):
            raise BrownclustError(f"output is {self.output!r}; give 'counts' or 'sequences'")
        clusters = self.clusters
        if clusters is None:
            from brownclust.clustering.pipeline import cluster

            clusters = cluster(_token_lists(X, Normalisation()), classes=self.classes)
        self.features_ = PathFeatures(load_clusters(clusters), self.prefixes, self.window, self.pad)
        return self

    def fit_transform(self, X: Texts, y: Any = None) -> Any:
        """As `fit` and then `transform`, reading `X` only once."""
        texts = X if isinstance(X, str) else list(X)
        return self.fit(texts).transform(texts)

    def _columns(self) -> np.ndarray:
        """For each row of the features' table, the output column of each of its values."""
        check_is_fitted(self)
        sizes = self.features_.ids.max(axis=0) + 1
        return self.features_.ids + (np.cumsum(sizes) - sizes)

    def transform(self, X: Texts) -> Any:
        columns = self._columns()
        texts = _token_lists(X, self.features_.clusters.normalisation)
        if self.output == "sequences":
            return [self.features_.sentence(words) for words in texts]
        indexes = columns[self.features_.rows(chain.from_iterable(texts))].ravel()
        ends = np.cumsum([0, *map(len, texts)]) * columns.shape[1]
        counts = sparse.csr_matrix((np.ones(indexes.size), indexes, ends), (len(texts), columns.max() + 1))
        counts.sum_duplicates()
        return counts

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        columns = self._columns()
        names = np.empty(columns.max() + 1, object)
        names[columns] = [self.features_.attributes(row, 0) for row in range(len(columns))]
        return names
