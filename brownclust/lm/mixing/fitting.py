"""Fits a mixture's weights to held-out text, by EM."""

from collections.abc import Sequence

import numpy as np

from brownclust.corpus.reading import POOL
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.evidence import STATES, Evidence, factor, factor_columns
from brownclust.lm.mixing.mixture import Mixture, cues_of, weighted_sums
from brownclust.runtime.jit import lean
from brownclust.runtime.progress import Progress

_MOST_WEIGHT_ROUNDS = 300
_SETTLED = 1e-5
_FACTOR_ROUNDS = 20
_PRIOR = 10.0
"""Each factor is drawn towards 1 as if by this many tokens, so that a little text changes little."""
_FIRST_RATE = 0.7


def informative(ids: np.ndarray) -> np.ndarray:
    """The places of held-out ids by which to judge. The first id and unknown words are only context."""
    return 1 + np.flatnonzero(ids[1:] != POOL)


def fit_weights(probabilities: np.ndarray) -> np.ndarray:
    """A weight for each row of (models, T). Each is credited with one more token, so that none is zero."""
    weights = np.full(len(probabilities), 1 / len(probabilities))
    for _ in range(_MOST_WEIGHT_ROUNDS):
        mixed = np.einsum("c,ct", weights, probabilities)  # Unlike `@`, the same sum on any threads
        credits = 1 + weights * np.einsum("ct,t", probabilities, 1 / mixed)
        before, weights = weights, credits / credits.sum()
        if np.abs(weights - before).max() < _SETTLED:
            break
    return weights


@lean
def _add_credits(
    evidence: Evidence, cues: np.ndarray, factors: np.ndarray, scales: np.ndarray, credits: np.ndarray
) -> None:
    """For each factor, add up its order's part of the probability after seeing each word, and before."""
    for row in range(len(factors)):
        for place in range(len(cues)):
            state = evidence.states[row, place]
            scale = factor(factors, row, state, cues, place)
            after = scale * evidence.terms[row, place] * scales[0, place]
            before = scale * evidence.masses[row, place] * scales[1, place]
            for column in (np.uint32(state), cues[place, 0], cues[place, 1], cues[place, 2]):
                credits[row, column, 0] += after
                credits[row, column, 1] += before


def _steps(
    evidence: Sequence[Evidence], cues: np.ndarray, weights: np.ndarray, factors: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    """What EM would multiply each factor by, if it were the only one to change."""
    credits = np.zeros((*factors.shape, 2))
    for part, weight, table, own in zip(evidence, weights, factors, credits, strict=True):
        _add_credits(part, cues, table, weight / sums, own)
    credits[1:, :, :STATES] = credits[1:, :, :STATES].sum(0)  # Class models share their states' factors.
    return (credits[..., 0] + _PRIOR) / (credits[..., 1] + _PRIOR * factors)


def _log_posterior(factors: np.ndarray, sums: np.ndarray) -> float:
    numerators, denominators = sums
    prior = np.log(factors) - factors
    repeated = prior[2:, :, :STATES]  # The shared factors count once.
    return np.log(numerators / denominators).sum() + _PRIOR * (prior.sum() - repeated.sum())


def _fit_factors(
    evidence: Sequence[Evidence],
    cues: np.ndarray,
    weights: np.ndarray,
    factors: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """All factors move at once, and so may overshoot. Such a round is undone, and later ones go slower."""
    rate = _FIRST_RATE
    sums = weighted_sums(evidence, cues, weights, factors)
    for done in range(_FACTOR_ROUNDS):
        progress("fitting weights", done, _FACTOR_ROUNDS)
        trial = factors * _steps(evidence, cues, weights, factors, sums) ** rate
        trial_sums = weighted_sums(evidence, cues, weights, trial)
        if _log_posterior(trial, trial_sums) > _log_posterior(factors, sums):
            factors, sums = trial, trial_sums
        else:
            rate /= 2
    return factors


def _as_stored(factors: np.ndarray) -> np.ndarray:
    """Rounded so that each takes two bytes in the file, and read-only as they will be when read from it."""
    limits = np.finfo(np.float16)
    rounded = factors.clip(limits.smallest_normal, limits.max).astype(np.float16).astype(np.float64)
    rounded.setflags(write=False)
    return rounded


def neutral_mixture(components: list[Component], fixed_weights: bool) -> Mixture:
    """Equal weights that no context changes, in arrays of the size that fitted ones will have."""
    weights = np.full(len(components), 1 / len(components))
    if fixed_weights or len(components) == 1:
        return Mixture(components, weights)
    order, coarsest = components[0].table.order, components[1].table.symbols
    return Mixture(components, weights, np.ones((len(components), order, factor_columns(order, coarsest))))


def fit_mixture(neutral: Mixture, held: np.ndarray, progress: Progress) -> Mixture:
    """With the weights that best predict `held`: a start mark, then ids that the components never saw."""
    components, places = neutral.components, informative(held)
    if neutral.factors is None:
        probabilities = np.array([component.probabilities(held)[places] for component in components])
        return Mixture(components, fit_weights(probabilities))
    evidence, coarsest = [component.evidence(held) for component in components], components[1]
    cues = cues_of(coarsest.symbols_of(held), coarsest.table.symbols, evidence)[places]
    for number, part in enumerate(evidence):  # In place, so that there is one copy at a time
        evidence[number] = Evidence(*(array.take(places, 1) for array in part))
    weights = fit_weights(np.array([part.terms.sum(0) for part in evidence]))
    factors = _fit_factors(evidence, cues, weights, neutral.factors, progress)
    return Mixture(components, weights, _as_stored(factors))
