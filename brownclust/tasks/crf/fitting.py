"""Training a linear chain, and choosing how far it trusts its clusters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from brownclust.tasks.crf import passive_aggressive
from brownclust.tasks.crf.attributes import Describe, Features
from brownclust.tasks.crf.design import Design
from brownclust.tasks.crf.likelihood import Likelihood, label_probabilities
from brownclust.tasks.crf.linear_chain import Fitting, LinearChain
from brownclust.tasks.lbfgs import minimise
from brownclust.tasks.protocol import Sentence, Training
from brownclust.tasks.trust import LEVELS, best_level, blend, trials

_TRIAL_ITERATIONS = {"lbfgs": 20, "pa": 3}
_NEGLIGIBLE = 0.002
"""Weights below this share of the largest are dropped, which about halves a model at no cost in accuracy."""
_RARE = 10
"""L-BFGS guesses a weight's curvature as the root of this plus how often its feature was seen."""


def _steps(design: Design, fitting: Fitting, seed: int) -> Iterator[np.ndarray]:
    if fitting.algorithm == "pa":
        return passive_aggressive.passes(design.bags, design.layout, design.chains, seed)
    likelihood = Likelihood(design.bags, design.layout, design.chains)
    return minimise(likelihood, (likelihood.support() + _RARE) ** -0.5, fitting.l1, fitting.l2)


def _weights(design: Design, fitting: Fitting, training: Training, stage: str) -> np.ndarray:
    weights = np.zeros(design.layout.size, np.float32)
    for done, found in enumerate(islice(_steps(design, fitting, training.seed), fitting.iterations), 1):
        weights = found
        training.progress(stage, done, fitting.iterations)
    return weights


@dataclass(frozen=True)
class _Pair:
    """Two sets of weights for one design: found without its clusters, and with them."""

    design: Design
    plain: np.ndarray
    clustered: np.ndarray

    @classmethod
    def train(cls, design: Design, fitting: Fitting, training: Training, trust: float | None) -> "_Pair":
        """Weights that will have no share under `trust` are left at zero."""
        plain = clustered = np.zeros(design.layout.size, np.float32)
        if trust != 1:
            stage = "Training without clusters"
            plain = design.widened(_weights(design.without_clusters(), fitting, training, stage))
        if trust != 0:
            clustered = _weights(design, fitting, training, "Training the CRF")
        return cls(design, plain, clustered)

    def errors(self, gold: Sequence[Sentence], describe: Describe) -> np.ndarray:
        """For each of LEVELS, the squared error of the labels' probabilities (Brier's score).

        On a few sentences it is far steadier than accuracy.
        """
        plain, clustered = map(self.design.chain, (self.plain, self.clustered))
        numbers = {name: number for number, name in enumerate(plain.labels)}
        labels = np.array([numbers.get(tag, -1) for sentence in gold for tag in sentence.tags])
        right = labels[:, None] == np.arange(len(numbers))
        described = plain.described(gold, describe)
        scores, lengths = (plain.scores(described), clustered.scores(described)), described.batch.lengths

        def error(trust: float) -> float:
            transitions = blend(plain.transitions, clustered.transitions, trust)
            found = label_probabilities(blend(*scores, trust), lengths, transitions)
            return float(np.square(found - right).sum())

        return np.array(list(map(error, LEVELS)))


def _held_out_errors(
    training: Training, describe: Describe, features: Features, fitting: Fitting
) -> np.ndarray:
    quick = replace(fitting, iterations=min(fitting.iterations, _TRIAL_ITERATIONS[fitting.algorithm]))
    errors = np.zeros(len(LEVELS))
    for rest, held_out in trials(training.sentences):
        pair = _Pair.train(Design.of(rest, describe, features), quick, training, trust=None)
        errors += pair.errors(held_out, describe)
    return errors


def _pruned(weights: np.ndarray) -> np.ndarray:
    sizes = np.abs(weights)
    return weights * (sizes >= _NEGLIGIBLE * sizes.max())


def train_chain(
    training: Training, describe: Describe, features: Features, fitting: Fitting
) -> tuple[LinearChain, float]:
    """The chain, and the trust that it puts in the features from clusters."""
    design = Design.of(training.sentences, describe, features)
    if not features.clustered:
        return design.chain(_pruned(_weights(design, fitting, training, "Training the CRF"))), 0.0
    trust = fitting.trust
    if trust is None and not training.dev:
        trust = best_level(_held_out_errors(training, describe, features, fitting), "the tags")
    pair = _Pair.train(design, fitting, training, trust)
    if trust is None:
        trust = best_level(pair.errors(training.dev, describe), "the tags")
    return design.chain(_pruned(blend(pair.plain, pair.clustered, trust))), trust
