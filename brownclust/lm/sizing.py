"""Spends a number of bytes on the n-grams, and the components, that are worth most."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from brownclust.errors import BrownclustError
from brownclust.lm.estimate.pruning import Candidates
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.fitting import fit_weights, informative
from brownclust.lm.store.levels import Level
from brownclust.lm.store.packing import FINE, pack
from brownclust.lm.store.table import Table
from brownclust.runtime.progress import Progress

_PRECISION = 1
"""Bits kept of each value. The n-grams that another bit would displace are worth more."""
_BITS_BESIDES_SYMBOL = 10
"""About what an n-gram takes on top of its last symbol."""
_GUESSED_NGRAM_BYTES = 3.3
_LEAST_NGRAM_BYTES = 0.5
_UNSPENT = 0.005
"""The share of the size that may be left over."""
_MOST_TRIES = 10
_NO_WORDS, _NO_SHARES = np.empty(0, np.uint32), np.empty(0, np.float32)


class Offer(NamedTuple):
    """A component that may be had at any size."""

    candidates: Candidates
    complete: Callable[[Table], Component]
    weight: float = 1.0
    """Its weight in the mixture, by which its n-grams' worths are scaled."""

    @property
    def scale(self) -> float:
        """From an n-gram's worth to the component, to its worth to the mixture for each bit."""
        return self.weight / ((self.candidates.symbols - 1).bit_length() + _BITS_BESIDES_SYMBOL)

    def component(self, price: float, precision: int = _PRECISION) -> Component:
        """With the n-grams whose bits are each worth this much."""
        return self.complete(self.candidates.table(price / self.scale, precision))


class Budget(NamedTuple):
    size: int
    size_of: Callable[[list[Component]], int]
    """The bytes of the file that these components would make."""


class _Try(NamedTuple):
    ngrams: float
    size: int


def _price_for(ngrams: float, offers: Sequence[Offer]) -> float:
    """The price at which about this many n-grams are bought; zero for all of them."""
    samples = [offer.candidates.sample * offer.scale for offer in offers]
    stands_for = [offer.candidates.ngrams / max(offer.candidates.sample.size, 1) for offer in offers]
    prices = np.concatenate(samples)
    dearest_first = np.argsort(-prices, kind="stable")
    bought = np.repeat(stands_for, [sample.size for sample in samples])[dearest_first].cumsum()
    return float(np.append(prices[dearest_first], 0)[np.searchsorted(bought, ngrams)])


def _affordable(offers: Sequence[Offer], budget: Budget) -> list[Component] | None:
    """The largest components that fit, found by the method of false position. None if none do."""
    best = [offer.component(np.inf) for offer in offers]
    under = bare = _Try(0, budget.size_of(best))
    if bare.size > budget.size:
        return None
    over, ngram_bytes = None, _GUESSED_NGRAM_BYTES
    for _ in range(_MOST_TRIES):
        if under.size >= (1 - _UNSPENT) * budget.size:
            break
        ngrams = under.ngrams + ((1 - _UNSPENT / 2) * budget.size - under.size) / ngram_bytes
        price = _price_for(ngrams, offers)
        components = [offer.component(price) for offer in offers]
        tried = _Try(ngrams, budget.size_of(components))
        if tried.size > budget.size:
            over = tried
        elif price == 0:
            exact = [offer.component(0, FINE) for offer in offers]
            return exact if budget.size_of(exact) <= budget.size else components
        else:
            best, under = components, tried
        other = over or bare
        ngram_bytes = max((other.size - under.size) / (other.ngrams - under.ngrams), _LEAST_NGRAM_BYTES)
    return best


def _too_small(budget: Budget, least: list[Component]) -> BrownclustError:
    return BrownclustError(
        f"--size is {budget.size:,} bytes, and the vocabulary alone takes {budget.size_of(least):,}; "
        "raise it, or give --max-vocab or --min-count"
    )


def check_vocabulary_fits(symbols: int, order: int, budget: Budget) -> None:
    """Before any counting: refuse a size that a word model with only its unigrams would pass."""
    levels = []
    for length in range(2, order + 1):
        contexts = symbols if length == 2 else 0
        levels.append(
            Level(np.zeros(contexts, np.uint32), np.ones(contexts, np.float32), _NO_WORDS, _NO_SHARES)
        )
    least = [Component(pack(np.ones(symbols, np.float32), levels))]
    if budget.size_of(least) > budget.size:
        raise _too_small(budget, least)


def within(offers: Sequence[Offer], budget: Budget) -> list[Component]:
    """All the components, pruned to fit."""
    if components := _affordable(offers, budget):
        return components
    raise _too_small(budget, [offer.component(np.inf) for offer in offers])


def _loss(probabilities: np.ndarray, weights: np.ndarray) -> float:
    return -np.log(np.einsum("c,ct", weights / weights.sum(), probabilities)).sum()


def _least_earning(components: Sequence[Component], probabilities: np.ndarray, weights: np.ndarray) -> int:
    """The class model that the mixture would miss least, for its bytes."""
    loss, numbers = _loss(probabilities, weights), np.arange(len(components))
    earnings = [
        (_loss(probabilities, weights * (numbers != number)) - loss) / components[number].table.nbytes
        for number in numbers[1:]
    ]
    return 1 + int(np.argmin(earnings))


def worthwhile(
    offers: Sequence[Offer], budget: Budget, held: np.ndarray, progress: Progress
) -> tuple[dict[int, Offer], list[Component]]:
    """By number, the offers that earn their bytes, with their weights; and the components that they give.

    The first always stays. The others, which are class models, are dropped one at a time, as long as the
    n-grams that their bytes buy for the rest predict the `held` ids better.
    """
    class_models, places = len(offers) - 1, informative(held)
    trial = {0: offers[0]}  # To start with, it weighs as much as all the others.
    trial |= {number: offers[number]._replace(weight=1 / class_models) for number in range(1, len(offers))}
    best, least_loss = None, np.inf
    while True:
        progress("pruning", len(offers) - len(trial), len(offers))
        alone, tried = len(trial) == 1, list(trial.values())
        components = within(tried, budget) if alone else _affordable(tried, budget)
        if components is None:
            trial.popitem()
            continue
        probabilities = np.array([component.probabilities(held)[places] for component in components])
        weights = fit_weights(probabilities)
        loss = _loss(probabilities, weights)
        if best is not None and loss >= least_loss:
            return best
        best, least_loss = (trial, components), loss
        if alone:
            return best
        numbers = list(trial)
        dropped = numbers[_least_earning(components, probabilities, weights)]
        trial = {
            number: offers[number]._replace(weight=weight)
            for number, weight in zip(numbers, weights.tolist(), strict=True)
            if number != dropped
        }
