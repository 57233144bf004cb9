"""The value of a language model: its words and components, and the probabilities that they give."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Normalisation
from brownclust.errors import at_least
from brownclust.lm import scoring
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.scoring import END, UNKNOWN, Scored, WordScore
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
    """The file that the model is mapped from."""
    extras: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Further arrays that are stored with the model, such as the cache's weights."""

    @property
    def kind(self) -> str:
        first, *others = self.mixture.components
        return (
            "mix"
            if others or isinstance(self.mixture, Blend)
            else "word"
            if first.labels is None
            else "class"
        )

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
        return self.normalisation.word(word) in self._ids

    def score(self, sentence: Sentence, *, start: bool = True, end: bool = True) -> float:
        """One sentence's log10 probability. For a fragment, turn off the `start` or `end` mark."""
        return float(self._sentence_scores(self._tokens(sentence), start, end).sum())

    def word_scores(self, sentence: Sentence, *, start: bool = True, end: bool = True) -> list[WordScore]:
        """The terms of `score`: one for each word, and one for the end mark."""
        tokens = self._tokens(sentence)
        scores = self._sentence_scores(tokens, start, end).tolist()
        return list(
            map(WordScore, [*tokens, END], scores, [*(word not in self._ids for word in tokens), False])
        )

    def next(self, context: Sentence = (), top: int | None = 10, *, start: bool = True) -> list[Prediction]:
        """The likeliest words after a sentence's first words, or without `start` after any words.

        Two marks are among them: "<end of sentence>" and "<unknown word>". With `top=None` the result is the
        whole distribution.
        """
        if top is not None:
            at_least("--top", top, 1)
        ids = self._encode(self._tokens(context), start, end=False)
        probabilities = self.mixture.distribution(ids[-self.order :])
        least = np.partition(probabilities, -top)[-top] if top and top < probabilities.size else 0.0
        chosen = np.flatnonzero(probabilities >= least)
        chosen = chosen[np.argsort(-probabilities[chosen], kind="stable")][:top]
        names = (
            self.words[at - FIRST_WORD] if at >= FIRST_WORD else (END, UNKNOWN)[at] for at in chosen.tolist()
        )
        return list(map(Prediction, names, probabilities[chosen].tolist()))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(FIRST_WORD, FIRST_WORD + len(self.words)), strict=True))

    def _tokens(self, sentence: Sentence) -> list[str]:
        """For one sentence, Python's strings are quicker than a Tokeniser, and keep no state."""
        tokens = self.normalisation.words(
            sentence if isinstance(sentence, str) else " ".join(sentence)
        ).split()
        return list("".join(tokens)) if self.normalisation.chars else tokens

    def _encode(self, tokens: list[str], start: bool, end: bool) -> np.ndarray:
        find = self._ids.get
        ids = [*[BOUNDARY] * start, *[find(word, POOL) for word in tokens], *[BOUNDARY] * end]
        return np.array(ids, np.uint32)

    def _sentence_scores(self, tokens: list[str], start: bool, end: bool) -> np.ndarray:
        return np.log10(self.mixture.probabilities(self._encode(tokens, start, end))[int(start) :])

    def scored(self, blocks: Iterable[np.ndarray], threads: int | None) -> Iterator[Scored]:
        """The score of each id of a text, as `token_blocks` gives it."""
        symbols = FIRST_WORD + len(self.words)
        return scoring.score_blocks(
            blocks, self.mixture.probabilities, symbols, self.order, thread_count(threads)
        )
