"""A linear chain as a model. The tagger and the segmenter differ only in their features."""

from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.features.paths import PathFeatures
from brownclust.tasks.crf.attributes import Features, Views
from brownclust.tasks.crf.linear_chain import LinearChain
from brownclust.tasks.protocol import Model, Sentence, Stored, Training


class CrfModel(Model):
    chain: LinearChain
    trust: float
    """What training chose. It is already in the chain's weights, and is not stored."""

    def __init__(self, clusters: Clustering | None, vectors: np.ndarray | None) -> None:
        """`vectors` are as `Training.vectors` gives them."""
        self.paths = None if clusters is None else PathFeatures(clusters)
        self.vectors = vectors

    @abstractmethod
    def describe(self, words: list[str], /) -> Views: ...

    @abstractmethod
    def features(self, training: Training) -> Features:
        """Which views, of which words, make the attributes."""

    def tune(self, training: Training, settings: Any) -> None:
        """Adjust `chain` once it is trained."""

    @classmethod
    def train(cls, training: Training, settings: Any) -> Self:
        with ThreadPoolExecutor(1) as pool:  # The vectors are made while numba loads.
            vectors = pool.submit(training.vectors)
            from brownclust.tasks.crf.fitting import train_chain  # Running a model needs no numba.
        model = cls(training.clusters, vectors.result())
        model.chain, model.trust = train_chain(training, model.describe, model.features(training), settings)
        model.tune(training, settings)
        return model

    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self.chain.predict(sentences, self.describe)

    def store(self) -> Stored:
        stored = self.chain.store()
        vectors = {} if self.vectors is None else {"vectors": self.vectors}
        return Stored(stored.meta, {**stored.arrays, **vectors})

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        model = cls(clusters, stored.arrays.get("vectors"))
        model.chain = LinearChain.restore(stored)
        return model
