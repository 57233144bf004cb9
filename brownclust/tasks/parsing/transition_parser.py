"""The greedy arc-standard parser with sparse features."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.features.paths import PathFeatures
from brownclust.tasks.crf.tagger import CrfTagger
from brownclust.tasks.parsing import arc_standard, linear
from brownclust.tasks.parsing.epochs import inherited
from brownclust.tasks.parsing.parser import Attacher, Parser, ParserSettings
from brownclust.tasks.parsing.templates import PREFIXES, attributes, templates, uses_clusters
from brownclust.tasks.parsing.treebank import Text, Treebank, make_treebank
from brownclust.tasks.protocol import Stored, Training
from brownclust.tasks.settings import setting
from brownclust.tasks.trust import LEVELS, best_level, blend, trials

_STEP = 8192  # Views between reports of progress.
_TRIAL_EPOCHS = 3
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
    def passes(
        cls, treebank: Treebank, training: Training, settings: Settings, clustered: bool
    ) -> Iterator[np.ndarray]:
        """The averaged weights after each pass. Unless `clustered`, the clusters' features are left out."""
        views, actions = treebank.oracle()
        size = np.clip(_WEIGHTS_PER_VIEW * len(views), _FEWEST_WEIGHTS, _MOST_WEIGHTS) + treebank.relations
        weights, lag = np.zeros(size, np.float32), np.zeros(size)
        learner = linear.Learner(weights, lag, float(settings.margin), float(settings.dropout))
        features = cls(weights, treebank.relations, training.clusters)._features(treebank.text)
        always_dropped = uses_clusters(features.templates) & (not clustered)
        random, steps = np.random.default_rng([training.seed, clustered]), 0
        for _ in range(settings.epochs):
            order = random.permutation(len(views))
            for first in range(0, order.size, _STEP):
                rows = order[first : first + _STEP]
                noise = random.random((rows.size, len(features.templates)), np.float32)
                noise -= always_dropped
                linear.learn(features, learner, views[rows], actions[rows], steps, noise)
                steps += rows.size
                training.progress("Training the parser", steps, settings.epochs * order.size)
            yield (weights - lag / max(steps, 1)).astype(np.float32)

    @classmethod
    def epochs(cls, treebank: Treebank, training: Training, settings: Settings) -> Iterator[Self]:
        trust = 0.0 if training.clusters is None else settings.trust or 0.0  # `tuned` has chosen it.
        plain, clustered = (cls.passes(treebank, training, settings, each) for each in (False, True))
        if trust in (0, 1):
            passes = clustered if trust else plain
        else:
            passes = map(partial(blend, trust=trust), plain, clustered)
        return (cls(weights, treebank.relations, training.clusters) for weights in passes)

    @classmethod
    def at_each_level(cls, treebank: Treebank, training: Training, settings: Settings) -> Iterator[Self]:
        """The trained attacher, with each of the LEVELS of trust."""
        (plain,) = deque(cls.passes(treebank, training, settings, clustered=False), maxlen=1)
        (clustered,) = deque(cls.passes(treebank, training, settings, clustered=True), maxlen=1)
        for trust in LEVELS:
            yield cls(blend(plain, clustered, trust), treebank.relations, training.clusters)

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

    @classmethod
    def tuned(cls, settings: Any, training: Training, tagger: CrfTagger, relations: list[str]) -> Any:
        """Chooses the trust, after a few passes."""
        if training.clusters is None or settings.trust is not None:
            return settings
        quick = replace(settings, epochs=min(settings.epochs, _TRIAL_EPOCHS))
        splits = [(training.sentences, training.dev)] if training.dev else trials(training.sentences)
        errors = np.zeros(len(LEVELS))
        for rest, held_out in splits:
            attachers = SparseAttacher.at_each_level(make_treebank(rest, relations), training, quick)
            parsers = (cls(tagger, relations, attacher) for attacher in attachers)
            errors -= [training.score(held_out, parser.predict(held_out)) for parser in parsers]
        smoothed = np.polyval(np.polyfit(LEVELS, errors, 2), LEVELS)  # Greedy parses are noisy.
        return replace(settings, trust=best_level(smoothed, "the arcs"))
