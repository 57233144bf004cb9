"""Draws sentences from a model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture
from brownclust.runtime.jit import inline, kernel

_RUN = 64


@partial(kernel, fastmath={"reassoc"})
def _run_sums(weights: np.ndarray) -> np.ndarray:
    """Unlike a running total, these can be vectorised."""
    sums = np.empty((weights.size + _RUN - 1) // _RUN)
    for number in range(sums.size):
        run, total = weights[number * _RUN : (number + 1) * _RUN], 0.0
        for at in range(run.size):
            total += run[at]
        sums[number] = total
    return sums


@inline
def _passing(weights: np.ndarray, left: float) -> tuple[int, float]:
    """Where the running total passes `left`, and how far into that weight. Never at a weight of 0."""
    chosen, inside = 0, left
    for at in range(weights.size):
        if weights[at] > 0 and left >= 0:
            chosen, inside, left = at, left, left - weights[at]
    return chosen, inside


@kernel
def _draw(weights: np.ndarray, chance: float) -> int:
    """The id at which the running total passes the share `chance` of the whole."""
    sums = _run_sums(weights)
    run, left = _passing(sums, chance * sums.sum())
    return run * _RUN + _passing(weights[run * _RUN : (run + 1) * _RUN], left)[0]


def _next_id(probabilities: np.ndarray, temperature: float, chance: float) -> int:
    probabilities[POOL] = 0  # The unknown word has no spelling.
    if temperature == 0:
        return int(probabilities.argmax())
    if temperature == 1:
        return _draw(probabilities, chance)
    ratios = (probabilities / probabilities.max()).astype(
        np.float32
    )  # NumPy vectorises only these logarithms.
    with np.errstate(divide="ignore", over="ignore"):
        sharpness = np.clip(1 / temperature, 1e-30, 1e30).astype(np.float32)
        return _draw(np.exp(np.log(ratios) * sharpness), chance)


def continuations(
    mixture: Mixture | Blend, context: list[int], count: int, temperature: float, most: int, seed: int
) -> Iterator[list[int]]:
    """`count` ways to finish a sentence that starts with `context`, each of at most `most` ids.

    Each id is drawn in proportion to its probability to the power 1 / `temperature`.
    """
    random, order = np.random.default_rng(seed), mixture.order
    for _ in range(count):
        ids = list(context)
        while len(ids) - len(context) < most:
            probabilities = mixture.distribution(np.array(ids[-order:], np.uint32))
            if (drawn := _next_id(probabilities, temperature, random.random())) == BOUNDARY:
                break
            ids.append(drawn)
        yield ids[len(context) :]
