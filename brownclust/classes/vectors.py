"""Word vectors from the stored counts: a word's neighbouring classes, reduced to their main directions."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from brownclust.classes.clustering import Clustering
from brownclust.corpus.counts import unpack_pairs
from brownclust.corpus.reading import FIRST_WORD

DIMENSIONS = 32
_FITTED_WORDS = 3000
"""The directions are those of so many of the commonest words. The rest add only noise and time."""
_CONTEXT_POWER = 0.75
"""Below 1, so that a rare context counts for less, as in word2vec."""
_CLASS_TOKENS = 10
"""A word's vector leans toward its class's, which counts as so many more tokens. A few contexts are noise."""
_SPARE_DIRECTIONS, _ROUNDS = 7, 3
_NEGLIGIBLE = 1e-11


class _Contexts(NamedTuple):
    """Two (symbols, K) matrices: the root of each word's count with each class on that side of it.

    The sentence boundary and the pool of left-out words are symbols and classes too, so K is C + 2.
    """

    right: sparse.csr_array
    left: sparse.csc_array


def _membership(labels: np.ndarray) -> sparse.csr_array:
    """A one in each row, in its label's column."""
    ones, starts = np.ones(labels.size, np.float32), np.arange(labels.size + 1, dtype=np.int32)
    return sparse.csr_array((ones, labels.astype(np.int32), starts))


def _contexts(clusters: Clustering) -> _Contexts:
    bigrams, symbols = clusters.bigrams, FIRST_WORD + len(clusters)
    left, right = unpack_pairs(bigrams.pairs)
    index = sparse.get_index_dtype(maxval=max(left.size, symbols))
    starts = np.searchsorted(left, np.arange(symbols + 1, dtype=np.uint32)).astype(index)
    pairs = sparse.csr_array((bigrams.counts.astype(np.float32), right.astype(index), starts), (symbols,) * 2)
    in_class = _membership(np.concatenate([np.arange(FIRST_WORD), FIRST_WORD + clusters.labels]))
    contexts = _Contexts(pairs @ in_class, (in_class.T.tocsr() @ pairs).T)
    for side in contexts:
        np.sqrt(side.data, out=side.data)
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


def _fit_axes(contexts: _Contexts) -> np.ndarray:
    """A truncated SVD by subspace iteration (Halko et al. 2011), with the contexts' weights multiplied in."""
    is_word = (np.arange(contexts.right.shape[0]) >= FIRST_WORD).astype(np.float32)
    totals = np.concatenate([is_word @ side for side in contexts])
    weights = _inverse_root(totals**_CONTEXT_POWER)
    common = sparse.hstack(
        [side[FIRST_WORD : FIRST_WORD + _FITTED_WORDS].tocsr() for side in contexts], "csr"
    )
    common.data *= _inverse_root(common.sum(axis=1)).repeat(np.diff(common.indptr)) * weights[common.indices]
    basis = np.random.default_rng(0).normal(size=(weights.size, 1 + DIMENSIONS + _SPARE_DIRECTIONS))
    for _ in range(_ROUNDS):
        basis = (common.T @ (common @ basis.astype(np.float32))).astype(np.float64)
        squares, directions = _spread(basis)
        basis = _product(basis, directions * _inverse_root(squares))
    _, directions = _spread((common @ basis.astype(np.float32)).astype(np.float64))
    # The first direction says only how many contexts a word has.
    axes = _product(basis, directions[:, 1 : 1 + DIMENSIONS])
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(DIMENSIONS)])
    return (axes * signs * weights[:, None]).astype(np.float32)


def vector_axes(clusters: Clustering) -> np.ndarray:
    """(2K, DIMENSIONS) float32: what each context adds to a word's vector. Those on its right come first."""
    return _fit_axes(_contexts(clusters)) if clusters.axes is None else clusters.axes


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Scales each row to length one in place, unless it is zero."""
    vectors *= _inverse_root(np.einsum("ij,ij->i", vectors, vectors)).astype(np.float32)[:, None]
    return vectors


def class_vectors(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(C, DIMENSIONS) float32: the mean direction of each class's words."""
    return _unit_rows(_membership(labels).T @ vectors)


def word_vectors(clusters: Clustering) -> np.ndarray:
    """(V, DIMENSIONS) float32, in the order of `words`. Each has length one."""
    contexts = _contexts(clusters)
    right_axes, left_axes = np.split(_fit_axes(contexts) if clusters.axes is None else clusters.axes, 2)
    vectors = _unit_rows((contexts.right @ right_axes + contexts.left @ left_axes)[FIRST_WORD:])
    leanings = _CLASS_TOKENS * class_vectors(vectors, clusters.labels)
    vectors *= clusters.counts[:, None].astype(np.float32)
    vectors += leanings.take(clusters.labels, axis=0)
    return _unit_rows(vectors)
