"""Word vectors from the stored counts: a word's neighbouring classes, reduced to their main directions."""

import numpy as np
from scipy import sparse

from brownclust.classes.clustering import Clustering
from brownclust.corpus.counts import unpack_pairs
from brownclust.corpus.reading import FIRST_WORD

DIMENSIONS = 32
_FITTED_WORDS = 5000
"""The directions are those of so many of the commonest words. The rest add only noise and time."""
_CONTEXT_POWER = 0.75
"""Below 1, so that a rare context counts for less, as in word2vec."""
_SPARE_DIRECTIONS, _ROUNDS = 16, 5
_NEGLIGIBLE = 1e-10


def _contexts(clusters: Clustering) -> sparse.csr_array:
    """(V, 2K): the root of each word's count with each class on its right, and then on its left.

    The sentence boundary and the pool of left-out words are classes too, so K is C + 2.
    """
    bigrams, symbols = clusters.bigrams, FIRST_WORD + len(clusters)
    left, right = unpack_pairs(bigrams.pairs)
    starts = np.searchsorted(left, np.arange(symbols + 1, dtype=np.uint32))
    following = sparse.csr_array((bigrams.counts.astype(np.float32), right, starts), (symbols, symbols))
    labels = np.concatenate([np.arange(FIRST_WORD), FIRST_WORD + clusters.labels])
    in_class = sparse.csr_array((np.ones(symbols, np.float32), labels, np.arange(symbols + 1)))
    sides = [following @ in_class, (in_class.T.tocsr() @ following).T.tocsr()]
    contexts = sparse.hstack(sides, format="csr")[FIRST_WORD:]
    np.sqrt(contexts.data, out=contexts.data)
    return contexts


def _inverse_root(values: np.ndarray) -> np.ndarray:
    """Zero where a value is zero."""
    return np.divide(1, np.sqrt(values), out=np.zeros(values.shape), where=values > 0)


def _product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Not by BLAS, whose results depend on its number of threads."""
    return np.einsum("ij,jk", first, second)


def _spread(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The squared singular values, falling, and the right singular vectors. Negligible ones become zero."""
    squares, directions = np.linalg.eigh(_product(columns.T, columns))
    real = squares > _NEGLIGIBLE * squares[-1]
    return (squares * real)[::-1], (directions * real)[:, ::-1]


def _fit_axes(contexts: sparse.csr_array) -> np.ndarray:
    """A truncated SVD by subspace iteration (Halko et al. 2011), with the contexts' weights multiplied in."""
    weights = _inverse_root(contexts.sum(axis=0, dtype=np.float64) ** _CONTEXT_POWER)
    common = contexts[:_FITTED_WORDS]
    common = sparse.diags_array(_inverse_root(common.sum(axis=1))) @ common @ sparse.diags_array(weights)
    basis = np.random.default_rng(0).normal(size=(weights.size, 1 + DIMENSIONS + _SPARE_DIRECTIONS))
    for _ in range(_ROUNDS):
        basis = common.T @ (common @ basis)
        squares, directions = _spread(basis)
        basis = _product(basis, directions * _inverse_root(squares))
    # The first direction says only how many contexts a word has.
    axes = _product(basis, _spread(common @ basis)[1][:, 1 : 1 + DIMENSIONS])
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(DIMENSIONS)])
    return (axes * signs * weights[:, None]).astype(np.float32)


def vector_axes(clusters: Clustering) -> np.ndarray:
    """(2K, DIMENSIONS) float32: what each context adds to a word's vector."""
    return _fit_axes(_contexts(clusters)) if clusters.axes is None else clusters.axes


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row at length one, unless it is zero."""
    return vectors * _inverse_root(np.einsum("ij,ij->i", vectors, vectors)).astype(np.float32)[:, None]


def word_vectors(clusters: Clustering) -> np.ndarray:
    """(V, DIMENSIONS) float32, in the order of `words`. Each has length one, or zero if it has no counts."""
    contexts = _contexts(clusters)
    return unit_rows(contexts @ (_fit_axes(contexts) if clusters.axes is None else clusters.axes))
