"""A component's probability taken apart by order, and what the context says about trusting each part.

Unrolled, Kneser-Ney is itself a mixture. Order n adds the term share_n(w) · reach_n, where reach_n is the
product of the higher orders' backoffs, and over all words those terms sum to the mass
(1 − backoff_n) · reach_n. A mixture scales each order of each component by a factor f that depends on the
context alone, so that it still sums to one:

    P(w | h) = Σ weight · f(h) · term(w) / Σ weight · f(h) · mass

f is a product of table entries: one for the order's own state, and one for each of the context's cues.
"""

from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL
from brownclust.lm.store.bits import choose
from brownclust.lm.store.matching import STRETCH, Matches, make_room, match
from brownclust.runtime.jit import inline, kernel, lean

_FANOUT_BINS, _BACKOFF_BINS = 12, 8
STATES = _FANOUT_BINS * _BACKOFF_BINS
"""A table of factors has a row for each order. Its first columns are for states, and the rest for cues."""


class Evidence(NamedTuple):
    """Each is (order, T)."""

    terms: np.ndarray
    masses: np.ndarray
    states: np.ndarray  # uint8: the context's fanout and backoff, in bins. Together they tell its count.


@inline
def _log2_bin(value: float, bins: int) -> int:
    """The whole part of log2(value), from 0 to bins − 1 whatever the value."""
    return min(max(int(np.float32(value).view(np.int32) >> 23) - 127, 0), bins - 1)


@inline
def _fanout_bin(fanout: int) -> int:
    """0, 1, 2, 3 to 4, 5 to 8, and so on."""
    return _log2_bin(max(4 * fanout - 2, 1), _FANOUT_BINS)


@inline
def _state(fanout: int, backoff: float) -> int:
    trust = _log2_bin(np.float32(1) / (backoff * backoff), _BACKOFF_BINS)
    return _fanout_bin(fanout) * _BACKOFF_BINS + trust


@inline
def _take_apart(found: Matches, emissions: np.ndarray) -> Evidence:
    """`emissions` is (T,): each word's probability within its class."""
    shape = (len(found.shares), emissions.size)
    evidence = Evidence(np.empty(shape), np.empty(shape), np.empty(shape, np.uint8))
    reach = np.ones(shape[1])
    for row in range(shape[0] - 1, -1, -1):
        for place in range(shape[1]):
            backoff = found.backoffs[row, place]
            evidence.terms[row, place] = found.shares[row, place] * reach[place] * emissions[place]
            evidence.masses[row, place] = (1.0 - backoff) * reach[place]
            reach[place] *= backoff
            evidence.states[row, place] = _state(found.fanouts[row, place], backoff)
    return evidence


@kernel
def evidence_in(
    data: np.ndarray, roots: np.ndarray, symbols: np.ndarray, emissions: np.ndarray, order: int
) -> Evidence:
    """Of the table whose arrays are `data` and `roots`."""
    found, room = make_room(order, symbols.size)
    match(data, roots, symbols, found, room)
    return _take_apart(found, emissions)


def factor_columns(order: int, symbols: int) -> int:
    """The width of a table of factors, when the cues' classes have this many symbols."""
    return STATES + order * _FANOUT_BINS + 2 * symbols


@kernel
def class_cues(classes: np.ndarray, symbols: int, order: int) -> np.ndarray:
    """(T, 3): the columns that each place's context selects. `set_length_cues` fills in the first.

    The other two stand for the `classes` of the last two words, as far as the order and the sentence go back.
    """
    cues, first = np.empty((classes.size, 3), np.uint32), STATES + order * _FANOUT_BINS
    for place in range(classes.size):
        last = classes[place - 1] if place > 0 else POOL  # Before a fragment nothing is known.
        last = last if order > 1 else BOUNDARY
        before = classes[place - 2] if place > 1 else POOL
        before = before if last != BOUNDARY and order > 2 else BOUNDARY
        cues[place, 1], cues[place, 2] = first + last, first + symbols + before
    return cues


@lean
def set_length_cues(states: np.ndarray, cues: np.ndarray) -> None:
    """The first cue is the length and fanout of the longest context that one component has `states` for."""
    for place in range(len(cues)):
        longest = 0
        for row in range(len(states)):
            fanout = states[row, place] // _BACKOFF_BINS
            longest = choose(fanout > 0, row * _FANOUT_BINS + fanout, longest)
        cues[place, 0] = STATES + longest


@inline
def factor(factors: np.ndarray, row: int, state: int, cues: np.ndarray, place: int) -> float:
    cued = factors[row, cues[place, 0]] * factors[row, cues[place, 1]] * factors[row, cues[place, 2]]
    return factors[row, state] * cued


@lean
def add_evidence(
    evidence: Evidence, cues: np.ndarray, weight: float, factors: np.ndarray, sums: np.ndarray
) -> None:
    """Add one component to the numerators `sums[0]` and the denominators `sums[1]`."""
    for row in range(len(factors)):
        for place in range(len(cues)):
            scale = weight * factor(factors, row, evidence.states[row, place], cues, place)
            sums[0, place] += scale * evidence.terms[row, place]
            sums[1, place] += scale * evidence.masses[row, place]


@inline
def _add_row(
    found: Matches,
    row: int,
    skipped: int,
    states: np.ndarray,
    cues: np.ndarray,
    factors: np.ndarray,
    own: np.ndarray,
) -> None:
    """One step of Horner's rule, from the shortest context to the longest, for both of a component's sums."""
    shares, backoffs = found.shares[row, skipped:], found.backoffs[row, skipped:]
    for place in range(len(cues)):
        scale, backoff = factor(factors, row, states[row, place], cues, place), np.float64(backoffs[place])
        own[0, place] = scale * shares[place] + backoff * own[0, place]
        own[1, place] = scale * (1 - backoff) + backoff * own[1, place]


@kernel
def add_table(
    data: np.ndarray,
    roots: np.ndarray,
    symbols: np.ndarray,
    emissions: np.ndarray,
    cues: np.ndarray,
    sets_cues: bool,
    weight: float,
    factors: np.ndarray,
    sums: np.ndarray,
) -> None:
    """As `evidence_in`, perhaps `set_length_cues`, and `add_evidence`; but without storing the Evidence."""
    order, most = len(factors), min(symbols.size, STRETCH)
    found, room = make_room(order, most + order)
    states, own = np.empty((order, most), np.uint8), np.empty((2, most))
    for start in range(0, symbols.size, STRETCH):
        history, stretch_cues = min(start, order - 1), cues[start : start + STRETCH]
        match(data, roots, symbols[start - history : start + STRETCH], found, room)
        for row in range(order):
            fanouts, backoffs = found.fanouts[row, history:], found.backoffs[row, history:]
            for place in range(len(stretch_cues)):
                states[row, place] = _state(fanouts[place], backoffs[place])
        if sets_cues:
            set_length_cues(states, stretch_cues)
        own[:] = 0
        for row in range(order):
            _add_row(found, row, history, states, stretch_cues, factors, own)
        for place in range(len(stretch_cues)):
            at = np.uint64(start + place)
            sums[0, at] += weight * emissions[at] * own[0, place]
            sums[1, at] += weight * own[1, place]


@kernel
def scale_orders(
    masses: np.ndarray, states: np.ndarray, cues: np.ndarray, weights: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    """weight · f(h) / Σ weight · f(h) · mass. Like `masses` and `states`, it is (components, order, T)."""
    scales, totals = np.empty_like(masses), np.zeros(len(cues))
    for part in range(len(factors)):
        own = factors[part]
        for row in range(len(own)):
            for place in range(len(cues)):
                scale = weights[part] * factor(own, row, states[part, row, place], cues, place)
                scales[part, row, place] = scale
                totals[place] += scale * masses[part, row, place]
    for part, row, place in np.ndindex(scales.shape):
        scales[part, row, place] /= totals[place]
    return scales
