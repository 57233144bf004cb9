"""A vector for every result of a look-up."""

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.classes.vectors import class_vectors, word_vectors


def entry_vectors(clusters: Clustering, places: np.ndarray | slice = slice(None)) -> np.ndarray:
    """(V + C + 1, D) float32: each word's vector, each class's mean for a guessed word, and zeros for none.

    With `places`, it is for a look-up among only those words.
    """
    vectors = word_vectors(clusters)[places]
    means = class_vectors(vectors, clusters.labels[places])
    return np.vstack([vectors, means, np.zeros_like(means[0])], dtype=np.float32)
