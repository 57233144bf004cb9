"""The value of a language model: its words and components, and the probabilities that they give."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Normalisation
from brownclust.errors import BrownclustError, at_least
from brownclust.lm import scoring
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.sampling import continuations
from brownclust.lm.scoring import END, UNKNOWN, Scored, WordScore
from brownclust.lm.stepping import State, Stepper, stepper
from brownclust.runtime.machine import thread_count

Sentence = str | Sequence[str]
"""A line of text, or its tokens. Either is normalised as the training text was."""


class Prediction(NamedTuple):
    word: str
    probability: float


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An n-gram model of words, of their classes, or a mixture of both. Threads may share one."""

    words: list[str]
    """The vocabulary: the training text's words, in order of first appearance."""
    normalisation: Normalisation
    mixture: Mixture | Blend
    source: str | None = None
    """The absolute path of the file that the model was opened from."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further arrays that are stored with the model, such as the cache's weights."""

    @property
    def kind(self) -> str:
        if isinstance(self.mixture, Blend) or len(self.mixture.components) > 1:
            return "mix"
        return "word" if self.mixture.components[0].labels is None else "class"

    @property
    def order(self) -> int:
        return self.mixture.order

    @property
    def components(self) -> list[dict[str, Any]]:
        """For each n-gram model inside: its classes (None for words), its n-grams and its fixed weight."""
        weights = self.mixture.weights
        if isinstance(self.mixture, Blend):
            members = zip(weights, self.mixture.members, strict=True)
            weights = np.concatenate([weight * member.mixture.weights for weight, member in members])
        return [
            {"classes": component.classes, "ngrams": component.table.ngrams, "weight": weight}
            for component, weight in zip(self.mixture.components, weights.tolist(), strict=True)
        ]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.kind}, order {self.order}, {len(self.words):,} words>"

    def __contains__(self, word: str) -> bool:
        return self.normalisation.word(word) in self.ids

    def score(self, sentence: Sentence, *, start: bool = True, end: bool = True) -> float:
        """One sentence's log10 probability. For a fragment, turn off the `start` or `end` mark."""
        return float(self._sentence_scores(self.normalisation.split(sentence), start, end).sum())

    def word_scores(self, sentence: Sentence, *, start: bool = True, end: bool = True) -> list[WordScore]:
        """The terms of `score`: one for each word, and one for the end mark."""
        tokens = self.normalisation.split(sentence)
        scores = self._sentence_scores(tokens, start, end).tolist()
        return list(
            map(WordScore, [*tokens, END], scores, [*(word not in self.ids for word in tokens), False])
        )

    def next(self, context: Sentence = (), top: int | None = 10, *, start: bool = True) -> list[Prediction]:
        """The likeliest words after a sentence's first words, or without `start` after any words.

        Two marks are among them: "<end of sentence>" and "<unknown word>". With `top=None` the result is the
        whole distribution.
        """
        if top is not None:
            at_least("--top", top, 1)
        ids = self._encode(self.normalisation.split(context), start, end=False)
        probabilities = self.mixture.distribution(ids[-self.order :])
        least = np.partition(probabilities, -top)[-top] if top and top < probabilities.size else 0.0
        chosen = np.flatnonzero(probabilities >= least)
        chosen = chosen[np.argsort(-probabilities[chosen], kind="stable")][:top]
        names = (
            self.words[at - FIRST_WORD] if at >= FIRST_WORD else (END, UNKNOWN)[at] for at in chosen.tolist()
        )
        return list(map(Prediction, names, probabilities[chosen].tolist()))

    def state(self, *, start: bool = True) -> State:
        """The state for `step` before a sentence's first word, or without `start` before a fragment's."""
        return self.stepper.start if start else self.stepper.nothing

    def step(self, state: State, word: str | None) -> tuple[float, State]:
        """One word's log10 probability, and the state after it. None is the end of the sentence."""
        symbol = (
            BOUNDARY
            if word is None
            else self.ids.get(word) or self.ids.get(self.normalisation.word(word), POOL)
        )
        score, after, _ = self.stepper.step(state, symbol)
        return score, after

    def sample(
        self,
        count: int = 10,
        context: Sentence = (),
        *,
        temperature: float = 1.0,
        max_words: int = 200,
        seed: int = 0,
    ) -> Iterator[list[str]]:
        """Draws `count` sentences, lazily. Each starts with `context`, and goes on for up to `max_words`.

        A `temperature` below 1 favours likely words, and one above 1 rare words; 0 always takes the
        likeliest. The unknown word is never drawn.
        """
        at_least("-n", count, 0)
        at_least("--max-words", max_words, 1)
        at_least("--seed", seed, 0)
        if not 0 <= temperature < math.inf:
            raise BrownclustError(f"--temperature is {temperature}; give a number from 0 up, such as 0.8")
        opening = self.normalisation.split(context)
        ids = self._encode(opening, start=True, end=False).tolist()
        endings = continuations(self.mixture, ids, count, temperature, max_words, seed)
        return ([*opening, *(self.words[symbol - FIRST_WORD] for symbol in ending)] for ending in endings)

    @cached_property
    def stepper(self) -> Stepper:
        return stepper(self.mixture)

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each word's id."""
        return dict(zip(self.words, range(FIRST_WORD, FIRST_WORD + len(self.words)), strict=True))

    def _encode(self, tokens: list[str], start: bool, end: bool) -> np.ndarray:
        find = self.ids.get
        ids = [*[BOUNDARY] * start, *[find(word, POOL) for word in tokens], *[BOUNDARY] * end]
        return np.array(ids, np.uint32)

    def _sentence_scores(self, tokens: list[str], start: bool, end: bool) -> np.ndarray:
        return scoring.log10(self.mixture.probabilities(self._encode(tokens, start, end))[int(start) :])

    def scored(self, blocks: Iterable[np.ndarray], threads: int | None) -> Iterator[Scored]:
        """The score of each id of a text, as `token_blocks` gives it."""
        symbols = FIRST_WORD + len(self.words)
        return scoring.score_blocks(
            blocks, self.mixture.probabilities, symbols, self.order, thread_count(threads)
        )
