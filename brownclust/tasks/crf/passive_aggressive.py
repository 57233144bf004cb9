"""Averaged passive-aggressive training of a linear chain (PA-I of Crammer et al. 2006)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import kernel
from brownclust.tasks.crf.likelihood import Bags, Chains, Layout, add_bag_scores

_LONGEST_STEP = 1.0


class _Learner(NamedTuple):
    weights: np.ndarray
    lag: np.ndarray
    """The sum of the updates, each times the step it was made at: the average is weights - lag / steps."""
    difference: np.ndarray
    """Within one update, the right labels' features less the predicted ones'. Zero between updates."""


@kernel
def _best_labels(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Viterbi, for one sentence. It overwrites `scores`."""
    tokens, width = scores.shape
    reached = np.empty(width, np.float32)
    for token in range(1, tokens):
        reached[:] = -np.inf
        for before in range(width):
            score = scores[token - 1, before]
            for label in range(width):
                reached[label] = max(reached[label], score + transitions[before * width + label])
        for label in range(width):
            scores[token, label] += reached[label]
    labels = np.zeros(tokens, np.uint16)
    for token in range(tokens - 1, -1, -1):
        for label in range(width):
            if token < tokens - 1:
                scores[token, label] += transitions[label * width + labels[token + 1]]
            if scores[token, label] > scores[token, labels[token]]:
                labels[token] = label
    return labels


@kernel
def _differing_features(
    bags: Bags, layout: Layout, token_bags: np.ndarray, right: np.ndarray, found: np.ndarray
) -> list[tuple[np.int64, float]]:
    """Each weight that one labelling uses and the other does not, with its value; negative for `found`."""
    features, transitions = [], layout.labels.size
    for token in range(right.size):
        if token:
            features.append((np.int64(transitions + right[token - 1] * layout.width + right[token]), 1.0))
            features.append((np.int64(transitions + found[token - 1] * layout.width + found[token]), -1.0))
        if right[token] == found[token]:
            continue
        for bag in token_bags[token]:
            for entry in range(bags.starts[bag], bags.starts[bag + 1]):
                attribute = bags.attributes[entry]
                for at in range(layout.starts[attribute], layout.starts[attribute + 1]):
                    if layout.labels[at] == right[token]:
                        features.append((np.int64(at), np.float64(bags.values[entry])))
                    elif layout.labels[at] == found[token]:
                        features.append((np.int64(at), -np.float64(bags.values[entry])))
    return features


@kernel
def _update(learner: _Learner, features: list[tuple[np.int64, float]], margin: float, step: int) -> None:
    """The least change that makes the right labels lead the predicted ones by `margin`."""
    weights, lag, difference = learner
    for at, value in features:
        difference[at] += value
    lead = squared_length = 0.0
    for at, value in features:
        lead += weights[at] * value
        squared_length += difference[at] * value
    rate = min(_LONGEST_STEP, (margin - lead) / squared_length) if squared_length > 0 else 0.0
    for at, value in features:
        weights[at] += rate * value
        lag[at] += rate * value * step
        difference[at] = 0


@kernel
def _learn(
    bags: Bags, layout: Layout, chains: Chains, learner: _Learner, order: np.ndarray, step: int
) -> None:
    for sentence in order:
        first, last = chains.starts[sentence], chains.starts[sentence + 1]
        token_bags, right = chains.bags[first:last], chains.labels[first:last]
        scores = np.zeros((right.size, layout.width), np.float32)
        for token in range(right.size):
            for slot in range(token_bags.shape[1]):
                add_bag_scores(bags, layout, learner.weights, token_bags[token, slot], scores, token)
        found = _best_labels(scores, learner.weights[layout.labels.size :])
        wrong = 0
        for token in range(right.size):
            wrong += found[token] != right[token]
        if wrong:
            _update(learner, _differing_features(bags, layout, token_bags, right, found), wrong**0.5, step)
        step += 1


def passes(bags: Bags, layout: Layout, chains: Chains, seed: int) -> Iterator[np.ndarray]:
    """The averaged weights after each pass over the sentences, for ever."""
    learner = _Learner(np.zeros(layout.size, np.float32), np.zeros(layout.size), np.zeros(layout.size))
    random, steps = np.random.default_rng(seed), 0
    while True:
        order = random.permutation(chains.starts.size - 1)
        _learn(bags, layout, chains, learner, order, steps)
        steps += order.size
        yield (learner.weights - learner.lag / steps).astype(np.float32)
