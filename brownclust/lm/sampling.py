"""Draws sentences from a model."""

from collections.abc import Iterator

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture
from brownclust.runtime.jit import lean

_RUN = 64


@lean
def _run_sum(weights: np.ndarray, start: int) -> float:
    run = weights[start : start + _RUN]
    sums = 0.0, 0.0, 0.0, 0.0  # Four at once, since each addition waits for the one before.
    for at in range(0, run.size - 3, 4):
        sums = sums[0] + run[at], sums[1] + run[at + 1], sums[2] + run[at + 2], sums[3] + run[at + 3]
    total = (sums[0] + sums[1]) + (sums[2] + sums[3])
    for at in range(run.size - run.size % 4, run.size):
        total += run[at]
    return total


@lean
def _draw(weights: np.ndarray, chance: float) -> int:
    """The id at which the running total passes the share `chance` of the whole."""
    left = 0.0
    for start in range(0, weights.size, _RUN):
        left += _run_sum(weights, start)
    left, start = left * chance, 0
    while start + _RUN < weights.size and (run := _run_sum(weights, start)) <= left:
        left, start = left - run, start + _RUN
    chosen = BOUNDARY
    for at in range(start, weights.size):
        if weights[at] > 0:
            chosen, left = at, left - weights[at]
            if left < 0:
                break
    return chosen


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
