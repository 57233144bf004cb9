"""A linear chain's likelihood and its gradient, by the forward-backward algorithm.

A *bag* is a set of attributes, each with a value. Whatever one word type tells the token at one offset from
it is a single bag, which all of that type's tokens share. So most of the work is done once for each type.
"""

from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import inline, kernel

_FLOOR = np.float32(-40)
"""No label scores further than this below a token's best. Tinier probabilities are very slow to multiply."""


class Bags(NamedTuple):
    """A sparse matrix of bags by attributes, in rows."""

    starts: np.ndarray
    """(bags + 1,) uint64."""
    attributes: np.ndarray
    """(entries,) uint32."""
    values: np.ndarray
    """(entries,) float32."""


class Layout(NamedTuple):
    """Which pairs of an attribute and a label have a weight. The transitions' weights follow theirs."""

    starts: np.ndarray
    """(attributes + 1,) uint64: where each attribute's weights start."""
    labels: np.ndarray
    """(pairs,) uint16: each weight's label, rising within an attribute."""
    width: int
    """The number of labels."""

    @property
    def size(self) -> int:
        return self.labels.size + self.width**2

    def transitions(self, weights: np.ndarray) -> np.ndarray:
        """A (labels, labels) view of the last weights."""
        return weights[self.labels.size :].reshape(self.width, self.width)


class Chains(NamedTuple):
    """Labelled sentences, end to end."""

    bags: np.ndarray
    """(tokens, slots) uint32: each token's bags."""
    labels: np.ndarray
    """(tokens,) uint16."""
    starts: np.ndarray
    """(sentences + 1,) int64."""


@inline
def add_bag_scores(
    bags: Bags, layout: Layout, weights: np.ndarray, bag: int, scores: np.ndarray, row: int
) -> None:
    """Adds what one bag gives each label to one row of `scores`."""
    width = np.uint64(layout.width)
    for entry in range(bags.starts[bag], bags.starts[bag + 1]):
        attribute, value = bags.attributes[entry], bags.values[entry]
        first, last = layout.starts[attribute], layout.starts[attribute + np.uint32(1)]
        if last - first == width:  # The same sum as below, in a form that vectorises.
            for label in range(width):
                scores[row, label] += value * weights[first + label]
        else:
            for at in range(first, last):
                scores[row, layout.labels[at]] += value * weights[at]


@kernel
def _score_bags(bags: Bags, layout: Layout, weights: np.ndarray, scores: np.ndarray) -> None:
    scores[:] = 0
    for bag in range(len(scores)):
        add_bag_scores(bags, layout, weights, bag, scores, bag)


@kernel
def _add_to_weights(bags: Bags, layout: Layout, amounts: np.ndarray, totals: np.ndarray) -> None:
    """The transpose of `_score_bags`: from an amount for each bag and label, to a total for each weight."""
    width = np.uint64(layout.width)
    for bag in range(len(amounts)):
        for entry in range(bags.starts[bag], bags.starts[bag + 1]):
            attribute, value = bags.attributes[entry], bags.values[entry]
            first, last = layout.starts[attribute], layout.starts[attribute + np.uint32(1)]
            if last - first == width:
                for label in range(width):
                    totals[first + label] += value * amounts[bag, label]
            else:
                for at in range(first, last):
                    totals[at] += value * amounts[bag, layout.labels[at]]


@kernel
def _score_tokens(chains: Chains, bag_scores: np.ndarray, scores: np.ndarray) -> float:
    """Fills `scores`, each token's less its best. Returns the sum of those of the right labels."""
    right, width = 0.0, scores.shape[1]
    for token in range(len(scores)):
        scores[token] = 0
        for slot in range(chains.bags.shape[1]):
            bag = chains.bags[token, slot]
            for label in range(width):
                scores[token, label] += bag_scores[bag, label]
        best = scores[token, 0]
        for label in range(width):
            best = max(best, scores[token, label])
        right += scores[token, chains.labels[token]] - best
        for label in range(width):
            scores[token, label] = max(scores[token, label] - best, _FLOOR)
    return right


@kernel
def _add_to_bags(chains: Chains, amounts: np.ndarray, totals: np.ndarray) -> None:
    for token in range(len(amounts)):
        for slot in range(chains.bags.shape[1]):
            bag = chains.bags[token, slot]
            for label in range(amounts.shape[1]):
                totals[bag, label] += amounts[token, label]


@kernel
def _forward(factors: np.ndarray, links: np.ndarray, forward: np.ndarray) -> float:
    """One sentence's forward probabilities, and the logarithm of the total over all labellings.

    Each token's row of both `forward` and `factors` is divided by what makes the former add up to one.
    """
    log_total, width = 0.0, len(links)
    for token in range(len(factors)):
        forward[token] = token == 0
        for before in range(width if token else 0):
            share = forward[token - 1, before]
            for label in range(width):
                forward[token, label] += share * links[before, label]
        total = np.float32(0)
        for label in range(width):
            forward[token, label] *= factors[token, label]
            total += forward[token, label]
        inverse = np.float32(1) / total
        for label in range(width):
            forward[token, label] *= inverse
            factors[token, label] *= inverse
        log_total += np.log(total)
    return log_total


@kernel
def _backward(factors: np.ndarray, links_back: np.ndarray, forward: np.ndarray, pairs: np.ndarray) -> None:
    """Turns one sentence's `factors` into each label's probability, and adds to `pairs`."""
    width = len(pairs)
    backward, onward = np.ones(width, np.float32), np.empty(width, np.float32)
    for token in range(len(factors) - 1, -1, -1):
        for label in range(width):
            onward[label] = backward[label] * factors[token, label]
            factors[token, label] = backward[label] * forward[token, label]
            backward[label] = 0
        for label in range(width if token else 0):
            ahead, behind = onward[label], forward[token - 1, label]
            for other in range(width):
                backward[other] += ahead * links_back[label, other]
                pairs[label, other] += behind * onward[other]


@kernel
def _marginals(starts: np.ndarray, factors: np.ndarray, links: np.ndarray, pairs: np.ndarray) -> float:
    """From exponentiated scores to probabilities, in place. Returns the logarithm of the partition function.

    `pairs` times `links` is then the expected count of each transition.
    """
    log_total, longest = 0.0, 0
    for sentence in range(starts.size - 1):
        longest = max(longest, starts[sentence + 1] - starts[sentence])
    forward, links_back = np.empty((longest, len(links)), np.float32), links.T.copy()
    for sentence in range(starts.size - 1):
        rows = factors[starts[sentence] : starts[sentence + 1]]
        log_total += _forward(rows, links, forward)
        _backward(rows, links_back, forward, pairs)
    return log_total


def label_probabilities(scores: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """(tokens, labels): each label's probability at each token, from scores as `best_labels` takes them."""
    factors = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _FLOOR))
    links = np.exp(np.maximum(transitions - transitions.max(), _FLOOR))
    _marginals(np.cumsum([0, *lengths]), factors, links, np.zeros_like(links))
    return factors


class Likelihood:
    """From weights to the negative log-likelihood of the right labels, and its gradient."""

    def __init__(self, bags: Bags, layout: Layout, chains: Chains) -> None:
        self._bags, self._layout, self._chains = bags, layout, chains
        self._by_bag = np.empty((bags.starts.size - 1, layout.width), np.float32)
        self._by_token = np.empty((chains.labels.size, layout.width), np.float32)
        self._right = np.arange(chains.labels.size) * layout.width + chains.labels
        following = np.delete(np.arange(chains.labels.size), chains.starts[:-1])
        self._transitions = np.zeros((layout.width, layout.width))
        np.add.at(self._transitions, (chains.labels[following - 1], chains.labels[following]), 1)

    def _totals(self, bags: Bags) -> np.ndarray:
        totals = np.zeros(self._layout.size, np.float32)
        self._by_bag[:] = 0
        _add_to_bags(self._chains, self._by_token, self._by_bag)
        _add_to_weights(bags, self._layout, self._by_bag, totals)
        return totals

    def support(self) -> np.ndarray:
        """For each weight, the sum of its attribute's squared values at the tokens that have its label."""
        self._by_token[:] = 0
        self._by_token.ravel()[self._right] = 1
        support = self._totals(self._bags._replace(values=self._bags.values**2))
        self._layout.transitions(support)[:] = self._transitions
        return support

    def __call__(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        layout, by_token = self._layout, self._by_token
        transitions = layout.transitions(weights)
        _score_bags(self._bags, layout, weights, self._by_bag)
        right = _score_tokens(self._chains, self._by_bag, by_token)
        lowered = transitions - transitions.max()
        right += (lowered * self._transitions).sum()
        links, pairs = np.exp(np.maximum(lowered, _FLOOR)), np.zeros_like(transitions)
        log_total = _marginals(self._chains.starts, np.exp(by_token, out=by_token), links, pairs)
        by_token.ravel()[self._right] -= 1
        gradient = self._totals(self._bags)
        layout.transitions(gradient)[:] = pairs * links - self._transitions
        return log_total - right, gradient
