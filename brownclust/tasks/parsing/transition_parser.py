"""The greedy arc-standard parser with sparse features."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.features.paths import PathFeatures
from brownclust.tasks.parsing import arc_standard, linear
from brownclust.tasks.parsing.epochs import inherited
from brownclust.tasks.parsing.parser import Attacher, Parser, ParserSettings
from brownclust.tasks.parsing.templates import PREFIXES, attributes, templates
from brownclust.tasks.parsing.treebank import Text, Treebank
from brownclust.tasks.protocol import Stored, Training
from brownclust.tasks.settings import setting

_STEP = 8192  # Views between reports of progress.
_WEIGHTS_PER_VIEW, _FEWEST_WEIGHTS, _MOST_WEIGHTS = 24, 1 << 16, 1 << 25


@dataclass(frozen=True)
class Settings(ParserSettings):
    epochs: int = inherited(ParserSettings, "epochs", 12)
    margin: float = setting(30.0, "How far the right answer must lead every other.", least=0, most=1e4)
    dropout: float = setting(0.2, "The share of features left out of each update.", least=0, most=0.9)


class SparseAttacher(Attacher):
    def __init__(self, weights: np.ndarray, relations: int, clusters: Clustering | None) -> None:
        self.weights, self.relations = weights, relations
        self.paths = None if clusters is None else PathFeatures(clusters, PREFIXES)
        self.templates = templates(clusters is not None)

    def _features(self, text: Text) -> linear.Features:
        return linear.Features(attributes(text.words, text.tags, self.paths), *self.templates, self.relations)

    @classmethod
    def epochs(cls, treebank: Treebank, training: Training, settings: Settings) -> Iterator[Self]:
        views, actions = treebank.oracle()
        size = np.clip(_WEIGHTS_PER_VIEW * len(views), _FEWEST_WEIGHTS, _MOST_WEIGHTS) + treebank.relations
        weights, lag = np.zeros(size, np.float32), np.zeros(size)
        learner = linear.Learner(weights, lag, float(settings.margin), float(settings.dropout))
        attacher = cls(weights, treebank.relations, training.clusters)
        features = attacher._features(treebank.text)
        random, steps = np.random.default_rng(training.seed), 0
        for _ in range(settings.epochs):
            order = random.permutation(len(views))
            for first in range(0, order.size, _STEP):
                rows = order[first : first + _STEP]
                noise = random.random((rows.size, len(features.templates)), np.float32)
                linear.learn(features, learner, views[rows], actions[rows], steps, noise)
                steps += rows.size
                training.progress("Training the parser", steps, settings.epochs * order.size)
            attacher.weights = (weights - lag / max(steps, 1)).astype(np.float32)
            yield attacher

    def attach(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        return arc_standard.parse(text.starts, partial(linear.choose, self._features(text), self.weights))

    def store(self) -> Stored:
        """Only the weights' ratios matter, so they are scaled to fill 16 bits."""
        scale = np.iinfo(np.int16).max / max(np.abs(self.weights).max(), 1)
        return Stored(
            {"relations": self.relations}, {"weights": np.rint(self.weights * scale).astype(np.int16)}
        )

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        return cls(stored.arrays["weights"].astype(np.float32), stored.meta["relations"], clusters)


class TransitionParser(Parser):
    Settings = Settings
    attacher_type = SparseAttacher
