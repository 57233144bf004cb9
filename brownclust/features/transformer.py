"""Path features as a step of a scikit-learn Pipeline."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, count
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from brownclust.classes.clustering import Clustering
from brownclust.corpus.memory import rows_of
from brownclust.corpus.reading import Normalisation
from brownclust.errors import BrownclustError
from brownclust.features.paths import PREFIXES, WINDOW, PathFeatures
from brownclust.files.text import PathName
from brownclust.formats.loading import load_clusters

Texts = Iterable[str | Iterable[str] | Iterable[int]]
"""Also a column of pandas, Polars or Arrow, a table of one column, or an array of shape (n, 1)."""
_NO_SEQUENCES = str | bytes | bytearray | Mapping | Set


def _text(row: Any, number: int) -> str | list[str]:
    """A string as it is, and tokens as a list of strings."""
    if isinstance(row, str) or (isinstance(row, list) and set(map(type, row)) == {str}):
        return row
    try:
        if not isinstance(row, _NO_SEQUENCES):
            return [token if isinstance(token, str) else str(operator.index(token)) for token in row]
    except TypeError:
        pass
    raise BrownclustError(
        f"row {number} of X is {repr(row)[:60]}; give a text or a list of tokens, or drop the row"
    )


def _texts(X: Texts) -> list[str | list[str]]:
    if isinstance(X, _NO_SEQUENCES) or sparse.issparse(X) or not isinstance(X, Iterable):
        raise BrownclustError(f"X is one {type(X).__name__}; give a list of texts, or of lists of tokens")
    shape: tuple[int, ...] = getattr(X, "shape", ())
    has_columns = len(shape) == 2 and shape[1] > 1
    several_columns = BrownclustError("X has several columns; give just the one that holds the texts")
    if has_columns and not isinstance(X, np.ndarray):
        raise several_columns
    texts = [_text(row, number) for number, row in enumerate(rows_of(X))]
    if has_columns and any(" " in token for tokens in texts for token in tokens):  # Else rows of tokens.
        raise several_columns
    return texts


def _token_lists(texts: list[str | list[str]], normalisation: Normalisation) -> list[list[str]]:
    """Strings are split as the clusters' corpus was. So is a column of texts that comes as lists of one."""
    in_lists_of_one = all(isinstance(text, list) and len(text) == 1 for text in texts)
    if in_lists_of_one and not normalisation.whole_tokens and any(" " in text[0] for text in texts):
        texts = [text[0] for text in texts]
    return [normalisation.split(text) if isinstance(text, str) else text for text in texts]


def _bags_of_words(texts: list[list[str]]) -> tuple[list[str], sparse.csr_matrix]:
    """The distinct words, and a (texts, words) matrix with an entry of 1 for each token."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tokens = np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), np.int32)
    ends = np.cumsum([0, *map(len, texts)])
    return list(numbers), sparse.csr_matrix((np.ones(tokens.size), tokens, ends), (len(texts), len(numbers)))


class PathTransformer(TransformerMixin, BaseEstimator):
    """Turns texts, as strings or lists of tokens, into path features.

    clusters: A `Clusters`, or a path to one. Without it, `fit` clusters its input.
    output: "counts" gives a sparse row for each text, counting each prefix. "sequences" gives what
        `PathFeatures.sentence` does for each text, which is the input of sklearn-crfsuite.
    classes: How many classes `fit` finds, if it has to.
    vectors: With "counts", each row ends with the mean of its words' vectors.

    The other parameters are those of `PathFeatures`.
    """

    def __init__(
        self,
        clusters: Clustering | PathName | None = None,
        prefixes: Sequence[int] = PREFIXES,
        window: int = WINDOW,
        pad: bool = False,
        output: str = "counts",
        classes: int = 100,
        *,
        unknown: str | None = None,
        cuts: Sequence[int] = (),
        vectors: bool = False,
    ) -> None:
        self.clusters = clusters
        self.prefixes = prefixes
        self.window = window
        self.pad = pad
        self.output = output
        self.classes = classes
        self.unknown = unknown
        self.cuts = cuts
        self.vectors = vectors

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same tags, as scikit-learn asks for them before 1.6."""
        return {"X_types": ["string"], "preserves_dtype": []}

    def fit(self, X: Texts, y: Any = None) -> Self:
        if self.output not in ("counts", "sequences"):
            raise BrownclustError(f"output is {self.output!r}; give 'counts' or 'sequences'")
        clusters = self.clusters
        if clusters is None:
            from brownclust.clustering.pipeline import cluster

            clusters = cluster(_token_lists(_texts(X), Normalisation()), classes=self.classes)
        self.features_ = PathFeatures(
            load_clusters(clusters),
            self.prefixes,
            self.window,
            self.pad,
            unknown=self.unknown,
            cuts=self.cuts,
            vectors=self.vectors,
        )
        return self

    def fit_transform(self, X: Texts, y: Any = None) -> Any:
        """As `fit` and then `transform`, reading `X` only once."""
        texts = _texts(X)
        return self.fit(texts)._features(texts)

    def _columns(self) -> np.ndarray:
        """For each row of the features' table, the output column of each of its values."""
        sizes = self.features_.ids.max(axis=0) + 1
        return self.features_.ids + (np.cumsum(sizes) - sizes)

    def _counts(self, texts: list[list[str]]) -> sparse.csr_matrix:
        words, bags = _bags_of_words(texts)
        all_columns = self._columns()
        columns = all_columns[self.features_.rows(words)]
        ends = columns.shape[1] * np.arange(len(words) + 1)
        shape = len(words), all_columns.max() + 1
        counts = bags @ sparse.csr_matrix((np.ones(columns.size), columns.ravel(), ends), shape)
        if self.features_.vectors:
            lengths = np.maximum(np.diff(bags.indptr), 1)
            means = bags @ self.features_.vectors_of(words) / lengths[:, None]
            counts = sparse.hstack([counts, sparse.csr_matrix(means)])
        return counts.tocsc().tocsr()  # The quickest way to sort each row's columns.

    def _features(self, texts: list[str | list[str]]) -> Any:
        token_lists = _token_lists(texts, self.features_.clusters.normalisation)
        if self.output == "sequences":
            return [self.features_.sentence(words) for words in token_lists]
        return self._counts(token_lists)

    def transform(self, X: Texts) -> Any:
        check_is_fitted(self)
        return self._features(_texts(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        features, columns = self.features_, self._columns()
        names = np.empty(columns.max() + 1, object)
        names[columns] = [features.attributes(row, 0) for row in range(len(columns))]
        return np.array([*names, *(features.vector_names[0] if features.vectors else [])], object)
