"""Fits a mixture's weights to held-out text, by EM."""

from collections.abc import Sequence

import numpy as np

from brownclust.lm.mixing.evidence import STATES, Evidence, factor
from brownclust.lm.mixing.mixture import weighted_sums
from brownclust.runtime.jit import lean
from brownclust.runtime.progress import Progress

_MOST_WEIGHT_ROUNDS = 300
_SETTLED = 1e-5
_FACTOR_ROUNDS = 20
_PRIOR = 10.0
"""Each factor is drawn towards 1 as if by this many tokens, so that a little text changes little."""
_FIRST_RATE = 0.7


def fit_weights(evidence: Sequence[Evidence]) -> np.ndarray:
    """One weight for each component. Each is credited with one more token, so that none is zero."""
    probabilities = np.array([part.terms.sum(0) for part in evidence])
    weights = np.full(len(evidence), 1 / len(evidence))
    for _ in range(_MOST_WEIGHT_ROUNDS):
        credits = 1 + weights * np.einsum(
            "ct,t", probabilities, 1 / np.einsum("c,ct", weights, probabilities)
        )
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
    prior = np.log(factors) - factors
    return np.log(sums[0] / sums[1]).sum() + _PRIOR * (prior.sum() - prior[2:, :, :STATES].sum())


def fit_factors(
    evidence: Sequence[Evidence], cues: np.ndarray, weights: np.ndarray, columns: int, progress: Progress
) -> np.ndarray:
    """All factors move at once, and so may overshoot. Such a round is undone, and later ones go slower."""
    factors, rate = np.ones((len(evidence), len(evidence[0].terms), columns)), _FIRST_RATE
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
