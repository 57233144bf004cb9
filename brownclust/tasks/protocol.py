"""What a model gives the frame, and what the frame gives a model.

A model is a subclass of `Model`, named in `registry.MODELS`. It sees only `Sentence`s; the frame reads and
writes files, scores, and stores the clusters. What `predict` is given and must return depends on the task:

    task     given                                       returns the sentence with
    tag      words                                       tags
    segment  words, each one character                   tags, each B, M, E or S
    morph    words, the stretches of text between spaces new words that spell the same text, and their tags
    parse    words; tags only if gold ones are asked for tags (those given, or its own), heads and relations

Training sentences have everything in the last column. No sentence is ever empty. A gold parse has no cycle
and no head out of range, but may have crossing arcs and several roots; a predicted one has exactly one root.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.runtime.progress import Progress, silent

VECTOR_UNIT = np.float32(127)
"""A model keeps word vectors in eight bits, as multiples of one over this."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words and what is known of them, in lists of one length. An empty list means "not known"."""

    words: list[str]
    tags: list[str] = field(default_factory=list)
    heads: list[int] = field(default_factory=list)
    """As in CoNLL-U: 0 is the root, and the first word is 1."""
    relations: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Stored:
    """A model as JSON and arrays. Bytes, such as safetensors, go in as `np.frombuffer(data, np.uint8)`.

    Arrays come back read-only, with their checksums verified.
    """

    meta: dict[str, Any]
    arrays: Mapping[str, np.ndarray]

    def including(self, name: str, other: "Stored") -> "Stored":
        """This with `other` inside it, as a parser holds its tagger. `name` must not be a key of `meta`."""
        inner = {f"{name}/{key}": array for key, array in other.arrays.items()}
        return Stored(self.meta | {name: other.meta}, {**self.arrays, **inner})

    def part(self, name: str) -> "Stored":
        """The inverse of `including`."""
        start = name + "/"
        inner = {
            key.removeprefix(start): array for key, array in self.arrays.items() if key.startswith(start)
        }
        return Stored(self.meta[name], inner)


@dataclass(frozen=True)
class Training:
    """All that one training is given. To train a model within a model, use `dataclasses.replace`."""

    sentences: Sequence[Sentence]
    dev: Sequence[Sentence] = ()
    """Gold sentences to tune and stop on. Empty without `--dev`."""
    clusters: Clustering | None = None
    vectors: Callable[[], np.ndarray | None] = lambda: None
    """Gives an int8 vector for each entry of a look-up in `clusters`, if they have the counts for that."""
    seed: int = 0
    threads: int = 1
    progress: Progress = silent
    score: Callable[[Sequence[Sentence], Sequence[Sentence]], float] = lambda gold, predicted: 0.0
    """The task's main figure in percent (accuracy, F1 or UAS), from gold and predicted sentences."""
    keep: Callable[["Model"], object] = lambda model: None
    """Call with each best model so far. It is stored at once, so that an interruption keeps it."""


class Model(ABC):
    """One way of doing one task."""

    Settings: ClassVar[type[Any]]
    """A frozen dataclass whose fields are made by `settings.setting`. Each becomes an option of the CLI."""

    @classmethod
    @abstractmethod
    def train(cls, training: Training, settings: Any) -> Self:
        """Learn from `training.sentences`. The same seed must give the same model."""

    @abstractmethod
    def predict(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """One result for each sentence, in order. Files arrive in batches of some 100,000 words."""

    @abstractmethod
    def store(self) -> Stored:
        """Everything that `restore` needs, except the clusters."""

    @classmethod
    @abstractmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        """The inverse of `store`, given the clusters that training had."""
