"""LanguageModel: training, scoring, prediction and export."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Corpus, Normalisation, Reading
from brownclust.corpus.sources import describe
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError, at_least, no_words
from brownclust.files.text import PathName
from brownclust.lm import scoring
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.scoring import END, UNKNOWN, Perplexity, Scored, SentenceScore, WordScore
from brownclust.lm.text import text_sources, without_blank_lines
from brownclust.runtime.machine import thread_count
from brownclust.runtime.progress import Progress, silent

if TYPE_CHECKING:
    from brownclust.classes.clustering import Clusters

Sentence = str | Sequence[str]
"""A line of text, or its tokens. Either is normalised as the training text was."""


class Prediction(NamedTuple):
    word: str
    probability: float


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """An n-gram model of words, of their classes, or a mixture of both. Threads may share one."""

    words: list[str]
    """The vocabulary: the training text's words, in order of first appearance."""
    normalisation: Normalisation
    mixture: Mixture
    source: str | None = None
    """The file that the model is mapped from."""

    @classmethod
    def train(
        cls,
        corpus: Corpus,
        valid: Corpus | None = None,
        *,
        order: int = 5,
        kind: str = "mix",
        clusters: "Clusters | PathName | None" = None,
        classes: int | Sequence[int] | None = None,
        fixed_weights: bool = False,
        effort: int = 1,
        seed: int = 0,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Any,
    ) -> "LanguageModel":
        """Train on a corpus, which is read only once. `kind` is word, class or mix.

        Class models have as many classes as `classes` says: cut from `clusters`, or else clustered here with
        `effort` and `seed`. A mixture's weights are fitted on `valid`, or else on part of the corpus; they
        depend on the context unless `fixed_weights`. `options` are those of `Reading.of`.
        """
        from brownclust.lm.training import Plan, train

        sizes = [] if classes is None else np.atleast_1d(classes).tolist()
        plan = Plan(
            order, kind, clusters, sizes, fixed_weights, effort, seed, thread_count(threads), progress
        )
        return train(corpus, valid, plan, options)

    @classmethod
    def load(cls, path: PathName) -> "LanguageModel":
        """Open a saved model by memory map."""
        from brownclust.lm.storage import read

        return read(path)

    def save(self, path: PathName) -> None:
        from brownclust.lm.storage import save

        save(self, path)

    def export(self, path: PathName, *, threads: int | None = None, progress: Progress = silent) -> list[str]:
        """Write a word model as the ARPA file `path`; any other kind as files in the folder `path`.

        Returns the files' names.
        """
        from brownclust.lm import export

        if self.kind == "word":
            files: dict[str, Iterable[bytes]] = {os.fspath(path): self.arpa(threads)}
        else:
            files = export.folder_files(self.mixture, self.words, path, thread_count(threads))
        export.write_files(files, self.source, progress)
        return list(files)

    def arpa(self, threads: int | None = None) -> Iterator[bytes]:
        """A word model's ARPA file, in pieces."""
        from brownclust.lm.export import word_arpa

        if self.kind != "word":
            raise BrownclustError(f"a {self.kind} model is exported as several files; name a folder with -o")
        return word_arpa(self.mixture, self.words, thread_count(threads))

    @property
    def kind(self) -> str:
        first, *others = self.mixture.components
        return "mix" if others else "word" if first.labels is None else "class"

    @property
    def order(self) -> int:
        return self.mixture.components[0].table.order

    @property
    def components(self) -> list[dict[str, Any]]:
        """For each n-gram model inside: its classes (None for words), its n-grams and its fixed weight."""
        return [
            {"classes": component.classes, "ngrams": component.table.grams.size, "weight": weight}
            for component, weight in zip(self.mixture.components, self.mixture.weights.tolist(), strict=True)
        ]

    def __repr__(self) -> str:
        return f"<LanguageModel: {self.kind}, order {self.order}, {len(self.words):,} words>"

    def __contains__(self, word: str) -> bool:
        return self.normalisation.word(word) in self._ids

    def perplexity(
        self, corpus: Corpus, *, threads: int | None = None, progress: Progress = silent, **options: Any
    ) -> Perplexity:
        """Of a corpus, less its blank lines. `options` are encoding, encoding_errors and json_field."""
        sources = text_sources(corpus)
        blocks = token_blocks(sources, self._reading(options), self._tokeniser(), threads, progress)
        result = scoring.perplexity(self._scored(without_blank_lines(blocks), threads))
        if result is None:
            raise no_words(describe(sources))
        return result

    def scores(
        self,
        corpus: Corpus,
        *,
        words: bool = False,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Any,
    ) -> Iterator[SentenceScore]:
        """A score for every line of a corpus, lazily; a blank one is an empty sentence.

        With `words`, each word's score too. `options` are as for `perplexity`.
        """
        sources = text_sources(corpus)
        tokeniser = self._tokeniser()
        blocks = token_blocks(sources, self._reading(options), tokeniser, 1 if words else threads, progress)
        scores = scoring.sentence_scores(
            self._scored(blocks, threads), _speller(tokeniser) if words else None
        )
        if (first := next(scores, None)) is None:
            raise no_words(describe(sources))
        return chain([first], scores)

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
        """A fragment follows an unknown word, which is no context at all."""
        find = self._ids.get
        ids = [BOUNDARY if start else POOL, *[find(word, POOL) for word in tokens], *[BOUNDARY] * end]
        return np.array(ids, np.uint32)

    def _sentence_scores(self, tokens: list[str], start: bool, end: bool) -> np.ndarray:
        return np.log10(self.mixture.probabilities(self._encode(tokens, start, end))[1:])

    def _reading(self, options: dict[str, Any]) -> Reading:
        return replace(Reading.of(**options), normalisation=self.normalisation)

    def _tokeniser(self) -> Tokeniser:
        return Tokeniser(self.normalisation, self.words)

    def _scored(self, blocks: Iterable[np.ndarray], threads: int | None) -> Iterator[Scored]:
        symbols = FIRST_WORD + len(self.words)
        return scoring.score_blocks(
            blocks, self.mixture.probabilities, symbols, self.order, thread_count(threads)
        )


def _speller(tokeniser: Tokeniser) -> Callable[[list[int]], list[str]]:
    """Spells ids, those of the unknown words that the tokeniser has met included."""
    names = [END, UNKNOWN]

    def spell(ids: list[int]) -> list[str]:
        names.extend(tokeniser.words(len(names)))
        return [names[symbol] for symbol in ids]

    return spell
