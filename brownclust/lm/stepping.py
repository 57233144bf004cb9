"""Scoring one word at a time, as a decoder does."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.store.contexts import advance
from brownclust.lm.store.table import ABSENT, look_up

State = tuple[int, ...]
"""All that a model remembers of the words so far. Equal states give every continuation the same score."""


class Stepper(NamedTuple):
    step: Callable[[State, int], tuple[float, State, int]]
    """From a state and an id: the log10 probability, the next state, and the length of the n-gram matched."""
    nothing: State
    """Before a fragment."""
    start: State
    """Before a sentence."""


def matched_lengths(mixture: Mixture | Blend, ids: np.ndarray) -> np.ndarray:
    """For each id, the length of the longest n-gram that ends in it, in the word model if there is one."""
    if isinstance(mixture, Blend):
        return np.max(
            [matched_lengths(own, own_ids.take(ids)) for own, own_ids, _ in mixture.members], axis=0
        )
    first = mixture.components[0]
    return np.count_nonzero(look_up(first.table, first.symbols_of(ids)).nodes != ABSENT, axis=0)


def _step_by_ids(
    mixture: Mixture | Blend, remembered: int, state: State, word: int
) -> tuple[float, State, int]:
    """For any model. The state is the last few ids."""
    history = (*state, word)
    ids = np.array(history, np.uint32)
    after = history[-1:] if word == BOUNDARY else history[max(0, len(history) - remembered) :]
    return float(np.log10(mixture.probabilities(ids)[-1])), after, int(matched_lengths(mixture, ids)[-1])


def stepper(mixture: Mixture | Blend) -> Stepper:
    """A word model's state is nodes in its table. That saves finding them again, and lets more states
    agree."""
    first, *others = mixture.components
    if isinstance(mixture, Blend) or others or first.labels is not None or mixture.order == 1:
        return Stepper(partial(_step_by_ids, mixture, mixture.order - 1), (), (BOUNDARY,))
    step = partial(advance, first.table.data, first.table.unigrams)
    nothing = (int(ABSENT),) * (mixture.order - 1)
    return Stepper(step, nothing, step(nothing, BOUNDARY)[1])
