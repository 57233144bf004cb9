"""What the three parsers share: a tagger, a list of relations, and early stopping."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.tasks.crf.tagger import CrfTagger
from brownclust.tasks.parsing.arc_standard import NONE
from brownclust.tasks.parsing.epochs import EpochSettings, best_epoch
from brownclust.tasks.parsing.tagging import jackknifed, tagged, train_tagger
from brownclust.tasks.parsing.treebank import Text, Treebank, list_relations, make_treebank
from brownclust.tasks.protocol import Model, Sentence, Stored, Training
from brownclust.tasks.settings import setting
from brownclust.tasks.trust import trust_setting


@dataclass(frozen=True)
class ParserSettings(EpochSettings):
    tagger_iterations: int = setting(
        CrfTagger.Settings().iterations, "The most passes in training the tagger.", least=1, most=100_000
    )
    folds: int = setting(
        4,
        "Retag the training set in this many parts, each by a tagger of the rest; 1 keeps gold tags.",
        least=1,
        most=20,
    )
    trust: float | None = trust_setting()


class Attacher:
    """The part in which parsers differ: from tagged text to arcs."""

    @classmethod
    @abstractmethod
    def epochs(cls, treebank: Treebank, training: Training, settings: Any) -> Iterator[Self]:
        """The state of learning after each pass."""

    @abstractmethod
    def attach(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        """Each word's head, as a place in `text`, and its label. Both are NONE for each sentence's root."""

    @abstractmethod
    def store(self) -> Stored: ...

    @classmethod
    @abstractmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self: ...


class Parser(Model):
    """A tagger and an attacher. The attacher learns from predicted tags, since that is what it will meet."""

    attacher_type: type[Attacher]

    def __init__(self, tagger: CrfTagger, relations: list[str], attacher: Attacher) -> None:
        self.tagger, self.relations, self.attacher = tagger, relations, attacher

    @classmethod
    def tuned(cls, settings: Any, training: Training, tagger: CrfTagger, relations: list[str]) -> Any:
        """The settings, with any that are left open chosen. The sentences have predicted tags by now."""
        return settings

    @classmethod
    def train(cls, training: Training, settings: ParserSettings) -> Self:
        tagger = train_tagger(training, settings.tagger_iterations, settings.trust)
        relations = list_relations(training.sentences)
        retagged = jackknifed(training, settings.folds, tagger.trust)
        training = replace(training, sentences=retagged, dev=tagged(tagger, training.dev))
        settings = cls.tuned(settings, training, tagger, relations)
        treebank = make_treebank(retagged, relations)
        attachers = cls.attacher_type.epochs(treebank, training, settings)
        return best_epoch((cls(tagger, relations, attacher) for attacher in attachers), training, settings)

    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        if not all(sentence.tags for sentence in sentences):
            own = tagged(self.tagger, sentences)
            sentences = [given if given.tags else found for given, found in zip(sentences, own, strict=True)]
        text = Text.of(sentences)
        heads, labels = self.attacher.attach(text)
        numbered = np.where(heads == NONE, 0, heads - text.offsets + 1).tolist()
        relations = [self.relations[label] for label in labels.tolist()]
        parts = map(text.split, (text.words, text.tags, numbered, relations))
        return list(map(Sentence, *parts))

    def store(self) -> Stored:
        own = Stored({"relations": self.relations}, {})
        return own.including("tagger", self.tagger.store()).including("attacher", self.attacher.store())

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        return cls(
            CrfTagger.restore(stored.part("tagger"), clusters),
            stored.meta["relations"],
            cls.attacher_type.restore(stored.part("attacher"), clusters),
        )
