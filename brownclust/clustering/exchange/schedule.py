"""What each pass of annealing does, and how hot it is."""

from typing import NamedTuple

import numpy as np

EFFORTS = {1: (10, 15, 4), 2: (50, 100, 10), 3: (300, 700, 20)}
"""For each effort, the passes with spare classes, the passes that follow their merging, and plain passes."""
_AFFORDABLE_BIGRAMS, _MOST_PATIENCE = 600_000, 3
"""With a half or a third of this many distinct bigrams, the default cools twice or thrice as slowly."""
_REHEAT = 0.6
"""The share of the first heat with which passes go on once the spare classes are gone."""
_LATE_SHARE = 1 / 3
"""The rarest words take part only in this last share of those passes, and in the plain ones."""
_RARE_SHARE, _RARE_COUNT = 0.03, 10
_MOST_COMMON_WORDS = 100_000
MOST_ANNEALED_WORDS = 500_000
"""Any further words are too many, and too rare, to be worth more than one plain round at the end."""
LEADING_WORDS_PER_CLASS = 3
"""The commonest words give the classes their shape. So it is their behaviour that a run observes."""
_HEAT_PER_LEAD = 0.65
_LEAST_HEAT = 2.5
_LONGEST_ROUND = 5
_MOST_MOVES = 2.0
"""Shortlists are stale once the leading words have moved this many times each, on average."""


class Pass(NamedTuple):
    warmth: float = 0.0
    """The share of the run's heat."""
    spares: bool = False
    """Whether the spare classes are still there."""
    all_words: bool = True


def annealing_passes(effort: int, bigrams: int) -> list[Pass]:
    """A plain pass that places the words and finds the heat, two coolings, and plain passes."""
    with_spares, without, plain = EFFORTS[effort]
    if effort == 1:
        patience = min(max(_AFFORDABLE_BIGRAMS // max(bigrams, 1), 1), _MOST_PATIENCE)
        with_spares, without = patience * with_spares, patience * without
    first = [0.0, *np.linspace(1, 0, with_spares, endpoint=False)]
    second = np.linspace(1, 0, without, endpoint=False)
    return [
        *(Pass(warmth, spares=True, all_words=False) for warmth in first),
        *(Pass(_REHEAT * left, all_words=left < _LATE_SHARE + 0.5 / without) for left in second),
        *[Pass()] * plain,
    ]


def common_words(counts: np.ndarray) -> int:
    """How many words anneal throughout. The rest, alone and together, are too rare to shape classes."""
    enough = int(np.searchsorted(np.cumsum(counts), (1 - _RARE_SHARE) * counts.sum())) + 1
    return min(max(enough, int(np.count_nonzero(counts >= _RARE_COUNT))), _MOST_COMMON_WORDS)


def heat_for(leads: np.ndarray, counts: np.ndarray) -> float:
    """A heat that loosens about a third of the leading words. A word's temperature is heat · √count.

    `leads` is how far each one's best class is ahead of its second best, or NaN if it could not move.
    """
    scaled = (leads / np.sqrt(np.maximum(counts, 1)))[np.isfinite(leads)]
    return max(_LEAST_HEAT, _HEAT_PER_LEAD * float(np.median(scaled))) if scaled.size else _LEAST_HEAT


def round_is_over(passes: int, moves_per_word: float) -> bool:
    """Whether to score every class again, this many passes and moves of leading words after the last time."""
    return passes >= _LONGEST_ROUND or moves_per_word >= _MOST_MOVES
