"""Networks as `Model`s: one kind gives each token a tag, and the other is a parser's attacher."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

from brownclust.classes.clustering import Clustering
from brownclust.tasks.neural.network import Network
from brownclust.tasks.neural.training import seeded
from brownclust.tasks.neural.vectors import check_start
from brownclust.tasks.parsing.epochs import best_epoch
from brownclust.tasks.parsing.parser import Parser
from brownclust.tasks.parsing.treebank import Text
from brownclust.tasks.protocol import Model, Sentence, Stored, Training


class Labeller(Network):
    @classmethod
    @abstractmethod
    def epochs(cls, text: Text, training: Training, settings: Any) -> Iterator[Self]:
        """The state of learning after each pass."""

    @abstractmethod
    def label(self, text: Text) -> list[str]: ...


class LabellerModel(Model):
    network_type: type[Labeller]

    def __init__(self, network: Labeller) -> None:
        self.network = network

    @classmethod
    def train(cls, training: Training, settings: Any) -> Self:
        networks = cls.network_type.epochs(Text.of(training.sentences), training, settings)
        with seeded(training):
            return best_epoch(map(cls, networks), training, settings)

    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        text = Text.of(sentences)
        return list(map(Sentence, text.split(text.words), text.split(self.network.label(text))))

    def store(self) -> Stored:
        return self.network.store()

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        return cls(cls.network_type.restore(stored, clusters))


class NetworkParser(Parser):
    @classmethod
    def train(cls, training: Training, settings: Any) -> Self:
        if settings.vectors is not None:  # The whole file is read only after the tagger has trained.
            check_start(settings.vectors)
        with seeded(training):
            return super().train(training, settings)
