"""A linear chain as a model. The tagger and the segmenter differ only in their features."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

from brownclust.classes.clustering import Clustering
from brownclust.features.paths import PathFeatures
from brownclust.tasks.crf.attributes import Template
from brownclust.tasks.crf.linear_chain import LinearChain
from brownclust.tasks.protocol import Model, Sentence, Stored, Training


class CrfModel(Model):
    chain: LinearChain

    def __init__(self, clusters: Clustering | None) -> None:
        self.paths = None if clusters is None else PathFeatures(clusters)

    @abstractmethod
    def describe(self, words: list[str], /) -> Mapping[str, Sequence[str]]:
        """For each view, the value of each word."""

    @abstractmethod
    def templates(self, training: Training) -> list[Template]:
        """Which views, of which words, make the attributes."""

    def tune(self, training: Training, settings: Any) -> None:
        """Adjust `chain` once it is trained."""

    @classmethod
    def train(cls, training: Training, settings: Any) -> Self:
        model = cls(training.clusters)
        model.chain = LinearChain.train(training, model.describe, model.templates(training), settings)
        model.tune(training, settings)
        return model

    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self.chain.predict(sentences, self.describe)

    def store(self) -> Stored:
        return self.chain.store()

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        model = cls(clusters)
        model.chain = LinearChain.restore(stored)
        return model
