"""A network with one hidden layer, which scales each expert by what is known of the history."""

from functools import partial
from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import kernel

_HIDDEN = 32
_BATCH, _PASSES = 256, 6
_RATE, _MOMENTUM, _STEADINESS = 0.01, 0.9, 0.99
"""Adam's step size and its two rates of decay (Kingma and Ba, 2015)."""
_PRIOR = 12.0
"""The weights' precision before any text is seen, so that a little text changes little."""
_WIDEST = np.float32(30)
_summing = partial(kernel, fastmath={"reassoc", "contract"})


class Opinions(NamedTuple):
    """The experts' view of each place in a text."""

    terms: np.ndarray  # (T, experts) float32
    masses: np.ndarray  # (T, experts) float32
    cues: np.ndarray  # (T, cues) float32: figures about the history, all of about the same size
    last_classes: np.ndarray  # (T,) uint32: the class of the word before


class Gate(NamedTuple):
    inner: np.ndarray
    """(cues + classes, hidden) float32. The last word's class chooses the hidden layer's bias."""
    outer: np.ndarray
    """(experts, hidden + 1) float32. The last column is the bias."""


@_summing
def _open(gate: Gate, opinions: Opinions, place: int, hidden: np.ndarray, scales: np.ndarray) -> None:
    """Fill in the hidden layer, and each expert's scale."""
    cues, units = opinions.cues.shape[1], gate.inner.shape[1]
    for unit in range(units):
        hidden[unit] = gate.inner[cues + opinions.last_classes[place], unit]
    for cue in range(cues):
        value = opinions.cues[place, cue]
        for unit in range(units):
            hidden[unit] += value * gate.inner[cue, unit]
    for unit in range(units):
        hidden[unit] = max(hidden[unit], np.float32(0))
    for expert in range(scales.size):
        total = gate.outer[expert, units]
        for unit in range(units):
            total += gate.outer[expert, unit] * hidden[unit]
        scales[expert] = np.exp(min(max(total, -_WIDEST), _WIDEST))


@_summing
def _sums(opinions: Opinions, place: int, scales: np.ndarray) -> tuple[float, float]:
    """The probability's numerator and denominator."""
    term = mass = 0.0
    for expert in range(scales.size):
        term += scales[expert] * opinions.terms[place, expert]
        mass += scales[expert] * opinions.masses[place, expert]
    return term, mass


@kernel
def gated(gate: Gate, opinions: Opinions) -> np.ndarray:
    """(T,) float64: the probability at each place."""
    hidden, scales = np.empty_like(gate.inner[0]), np.empty(len(gate.outer))
    probabilities = np.empty(len(opinions.terms))
    for place in range(probabilities.size):
        _open(gate, opinions, place, hidden, scales)
        term, mass = _sums(opinions, place, scales)
        probabilities[place] = term / mass
    return probabilities


@_summing
def slopes(gate: Gate, opinions: Opinions, places: np.ndarray) -> Gate:
    """The gradient of the log probability of these places, by back-propagation."""
    result = Gate(np.zeros_like(gate.inner), np.zeros_like(gate.outer))
    hidden, scales = np.empty_like(gate.inner[0]), np.empty(len(gate.outer))
    back, cues, units = np.empty_like(hidden), opinions.cues.shape[1], hidden.size
    for place in places:
        _open(gate, opinions, place, hidden, scales)
        term, mass = _sums(opinions, place, scales)
        back[:] = 0
        for expert in range(scales.size):
            after, before = opinions.terms[place, expert] / term, opinions.masses[place, expert] / mass
            slope = np.float32(scales[expert] * (after - before))
            result.outer[expert, units] += slope
            for unit in range(units):
                result.outer[expert, unit] += slope * hidden[unit]
                back[unit] += slope * gate.outer[expert, unit]
        for unit in range(units):
            back[unit] *= hidden[unit] > 0
            result.inner[cues + opinions.last_classes[place], unit] += back[unit]
        for cue in range(cues):
            value = opinions.cues[place, cue]
            for unit in range(units):
                result.inner[cue, unit] += value * back[unit]
    return result


def fit_gate(opinions: Opinions, places: np.ndarray, classes: int) -> Gate:
    """The gate that best predicts these places, starting from one that scales nothing."""
    chance, cues = np.random.default_rng(0), opinions.cues.shape[1]
    centre, spread = opinions.cues.mean(0), opinions.cues.std(0) + np.float32(0.01)
    standard = opinions._replace(cues=(opinions.cues - centre) / spread)
    inner = chance.standard_normal((cues + classes, _HIDDEN), np.float32) / np.float32(np.sqrt(cues))
    inner[cues:] = 0
    gate = Gate(inner, np.zeros((opinions.terms.shape[1], _HIDDEN + 1), np.float32))
    means, squares = [np.zeros_like(part) for part in gate], [np.zeros_like(part) for part in gate]

    order = np.concatenate([chance.permutation(places) for _ in range(_PASSES)])
    steps = order.size // _BATCH
    for step, batch in enumerate(order[: steps * _BATCH].reshape(steps, _BATCH), 1):
        unbiased = (1 - _STEADINESS**step) ** 0.5 / (1 - _MOMENTUM**step)
        rate = _RATE * unbiased * (1 - step / steps)
        for weights, slope, mean, square in zip(
            gate, slopes(gate, standard, batch), means, squares, strict=True
        ):
            slope = slope / _BATCH - _PRIOR / places.size * weights
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _STEADINESS) * (slope * slope - square)
            weights += rate * mean / (np.sqrt(square) + 1e-8)

    inner[:cues] /= spread[:, None]  # From here on the gate takes cues as they come.
    inner[cues:] -= (centre[:, None] * inner[:cues]).sum(0)
    return gate
