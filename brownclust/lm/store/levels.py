"""An n-gram model as plain sorted arrays: what a table is packed from, and unpacks into.

A *symbol* is what a model predicts: a word's id, or a class's. An n-gram's *context* is all of it but its
last symbol, and its *suffix* all but its first. With h a context and h' the suffix of h,

    P(w | h) = share(h w) + backoff(h) · P(w | h')

An n-gram never seen has share 0, and a context never seen has backoff 1. A model that holds an n-gram also
holds its context and its suffix. A *node* is an n-gram's place among the sorted n-grams of its length, so the
unigram of symbol w is node w.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Level(NamedTuple):
    """The n-grams of one length, from two up, and the contexts that they extend."""

    fanouts: np.ndarray
    """uint32, for each node of the level below: how many of these n-grams extend it."""
    backoffs: np.ndarray
    """float32, for each node of the level below."""
    words: np.ndarray
    """uint32: each n-gram's last symbol. They rise within a context."""
    shares: np.ndarray
    """float32, for each n-gram."""

    def contexts(self) -> np.ndarray:
        """uint32: the node of each n-gram's context."""
        return np.repeat(np.arange(self.fanouts.size, dtype=np.uint32), self.fanouts)


def ngram_ids(levels: Sequence[Level], length: int) -> np.ndarray:
    """(length, N) uint32: the symbols of every n-gram of a length from two up."""
    ids = np.arange(levels[0].fanouts.size, dtype=np.uint32)[None]
    for level in levels[: length - 1]:
        ids = np.vstack([np.repeat(ids, level.fanouts, axis=1), level.words])
    return ids
