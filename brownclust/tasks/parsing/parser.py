"""What the three parsers share: their tagger, their relations, and sentences as flat arrays."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from brownclust.clustering.clusters import Clusters
from brownclust.tasks.crf.tagger import CrfTagger
from brownclust.tasks.parsing import arc_standard, trees
from brownclust.tasks.parsing.arc_standard import NONE
from brownclust.tasks.parsing.epochs import EpochSettings, best_epoch
from brownclust.tasks.parsing.tagging import jackknifed, tagged, train_tagger
from brownclust.tasks.protocol import Model, Sentence, Stored, Training
from brownclust.tasks.settings import setting

UNSPECIFIED = "dep"
"""UD's relation for an arc that has no better one. It joins a sentence's extra roots to its first."""


@dataclass(frozen=True)
class ParserSettings(EpochSettings):
    folds: int = setting(
        4,
        "Retag the training set in this many parts, each by a tagger of the rest; 1 keeps gold tags.",
        least=1,
        most=20,
    )


class Text(NamedTuple):
    """Sentences end to end."""

    words: list[str]
    tags: list[str]
    starts: np.ndarray
    """(S + 1,): where each sentence begins, and the last one ends."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Text":
        return cls(
            [word for sentence in sentences for word in sentence.words],
            [tag for sentence in sentences for tag in sentence.tags],
            np.cumsum([0, *(len(sentence.words) for sentence in sentences)]),
        )

    def split(self, values: Any) -> Iterator[Any]:
        """A value for each word, cut into sentences."""
        return (values[start:end] for start, end in pairwise(self.starts.tolist()))

    @property
    def offsets(self) -> np.ndarray:
        """Where each word's sentence begins."""
        return np.repeat(self.starts[:-1], np.diff(self.starts))


class Treebank(NamedTuple):
    text: Text
    heads: np.ndarray
    """Each word's head, from 0 within its sentence. The one root's is NONE."""
    labels: np.ndarray
    """Each word's place in the parser's relations; NONE for a root."""
    relations: int

    def oracle(self) -> tuple[np.ndarray, np.ndarray]:
        """The arc-standard views and actions for these trees, with non-projective arcs lifted."""
        heads = np.concatenate([trees.projective(tree) for tree in self.text.split(self.heads)])
        heads = np.where(heads == NONE, NONE, heads + self.text.offsets)
        return arc_standard.oracle(self.text.starts, heads, self.labels)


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
    def restore(cls, stored: Stored, clusters: Clusters | None) -> Self: ...


def _relations(sentences: Sequence[Sentence]) -> list[str]:
    """The relations between words, and last the commonest one of a root."""
    roots: Counter[str] = Counter()
    others = {UNSPECIFIED} if any(sentence.heads.count(0) > 1 for sentence in sentences) else set()
    for sentence in sentences:
        arcs = list(zip(sentence.heads, sentence.relations, strict=True))
        roots.update(relation for head, relation in arcs if not head)
        others.update(relation for head, relation in arcs if head)
    return [*sorted(others or {UNSPECIFIED}), roots.most_common(1)[0][0]]


def _treebank(sentences: Sequence[Sentence], relations: list[str]) -> Treebank:
    numbers = {relation: number for number, relation in enumerate(relations[:-1])}
    heads = np.concatenate([trees.single_rooted(sentence.heads) for sentence in sentences])
    labels = [
        numbers[relation] if head else numbers.get(UNSPECIFIED, NONE)
        for sentence in sentences
        for head, relation in zip(sentence.heads, sentence.relations, strict=True)
    ]
    return Treebank(Text.of(sentences), heads, np.where(heads == NONE, NONE, labels), len(numbers))


class Parser(Model):
    """A tagger and an attacher. The attacher learns from predicted tags, since that is what it will meet."""

    attacher_type: type[Attacher]

    def __init__(self, tagger: CrfTagger, relations: list[str], attacher: Attacher) -> None:
        self.tagger, self.relations, self.attacher = tagger, relations, attacher

    @classmethod
    def train(cls, training: Training, settings: ParserSettings) -> Self:
        tagger, relations = train_tagger(training), _relations(training.sentences)
        treebank = _treebank(jackknifed(training, settings.folds), relations)
        training = replace(training, dev=tagged(tagger, training.dev))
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
    def restore(cls, stored: Stored, clusters: Clusters | None) -> Self:
        return cls(
            CrfTagger.restore(stored.part("tagger"), clusters),
            stored.meta["relations"],
            cls.attacher_type.restore(stored.part("attacher"), clusters),
        )
