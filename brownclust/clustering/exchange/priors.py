"""What a word's spelling adds to its gain in each class."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from brownclust.clustering.spelling import Chain, Factors, chains_of
from brownclust.clustering.team import Team
from brownclust.corpus.reading import FIRST_WORD

_WEIGHT = 1.5
"""Spelling counts once for a word, however often it occurs. So it decides for rare words, and no others."""


class Priors(NamedTuple):
    """_WEIGHT · log P(class | spelling), up to a constant for each word, as the sum of two tables' rows."""

    endings: np.ndarray  # (rows, C) float32
    beginnings: np.ndarray  # (rows, C) float32
    rows: np.ndarray  # (2, S) int32: each word's row in each table
    at_home: np.ndarray  # (S,) float32: that sum for the word's own class, with the word itself left out


PriorsOf = Callable[[np.ndarray, int], Priors]
"""Gives the priors that follow from each word's label, or −1 for none, and the number of classes."""


def no_priors(labels: np.ndarray, classes: int) -> Priors:
    nothing, symbols = np.zeros((1, classes), np.float32), FIRST_WORD + labels.size
    return Priors(nothing, nothing, np.zeros((2, symbols), np.int32), np.zeros(symbols, np.float32))


def spelling_priors(words: Sequence[str], team: Team) -> PriorsOf:
    chains = chains_of(words)
    rows = np.pad([chain.rows for chain in chains], [(0, 0), (FIRST_WORD, 0)])

    def priors(labels: np.ndarray, classes: int) -> Priors:
        def weighted_logs(chain: Chain) -> Factors:
            factors = chain.factors(labels, classes)
            for array in factors:
                np.log(array, out=array)
                array *= _WEIGHT
            return factors

        ending, beginning = team.each(weighted_logs, chains)
        return Priors(
            ending.table, beginning.table, rows, np.pad(ending.own + beginning.own, (FIRST_WORD, 0))
        )

    return priors
