"""A language model, with all that can be done to it. Methods import their kernels only when called."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import chain
from typing import Self, Unpack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import Corpus, Reading, TextOptions
from brownclust.corpus.sources import describe
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError, no_words
from brownclust.files.text import PathName
from brownclust.lm import scoring, storage
from brownclust.lm.model import Model
from brownclust.lm.scoring import END, UNKNOWN, Perplexity, SentenceScore
from brownclust.lm.text import text_sources, without_blank_lines
from brownclust.runtime.keywords import keywords
from brownclust.runtime.machine import thread_count
from brownclust.runtime.progress import Progress, silent


class LanguageModel(Model):
    """An n-gram model of words, of their classes, or a mixture of both. Threads may share one."""

    @classmethod
    def of(cls, value: Model) -> Self:
        """The same value, with these methods."""
        return cls(**{field.name: getattr(value, field.name) for field in fields(value)})

    @classmethod
    @keywords
    def train(
        cls,
        corpus: Corpus,
        valid: Corpus | None = None,
        *,
        order: int = 5,
        kind: str = "mix",
        clusters: Clustering | PathName | None = None,
        classes: int | Sequence[int] | None = None,
        fixed_weights: bool = False,
        effort: int = 1,
        seed: int = 0,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Self:
        """Train on a corpus, which is read only once. `kind` is word, class or mix.

        Class models have as many classes as `classes` says: cut from `clusters`, or else clustered here with
        `effort` and `seed`. A mixture's weights are fitted on `valid`, or else on part of the corpus; they
        depend on the context unless `fixed_weights`.
        """
        from brownclust.lm.training import Plan, train

        sizes = [] if classes is None else np.atleast_1d(classes).tolist()
        plan = Plan(
            order, kind, clusters, sizes, fixed_weights, effort, seed, thread_count(threads), progress
        )
        return cls.of(train(corpus, valid, plan, Reading.of(options)))

    @classmethod
    def load(cls, path: PathName) -> Self:
        """Open a saved model by memory map."""
        return cls.of(storage.read(path))

    def save(self, path: PathName) -> None:
        storage.save(self, path)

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

    @keywords
    def perplexity(
        self,
        corpus: Corpus,
        *,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Perplexity:
        """Of a corpus, less its blank lines."""
        reading = Reading.of(options).under(self.normalisation)
        sources = text_sources(corpus, reading)
        tokeniser = Tokeniser(reading.normalisation, self.words)
        blocks = token_blocks(sources, reading, tokeniser, threads, progress)
        result = scoring.perplexity(self.scored(without_blank_lines(blocks), threads))
        if result is None:
            raise no_words(describe(sources))
        return result

    @keywords
    def scores(
        self,
        corpus: Corpus,
        *,
        words: bool = False,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Iterator[SentenceScore]:
        """A score for every line of a corpus, lazily; a blank one is an empty sentence.

        With `words`, each word's score too.
        """
        reading = Reading.of(options).under(self.normalisation)
        sources = text_sources(corpus, reading)
        tokeniser = Tokeniser(reading.normalisation, self.words)
        blocks = token_blocks(sources, reading, tokeniser, 1 if words else threads, progress)
        scores = scoring.sentence_scores(self.scored(blocks, threads), _speller(tokeniser) if words else None)
        if (first := next(scores, None)) is None:
            raise no_words(describe(sources))
        return chain([first], scores)


def _speller(tokeniser: Tokeniser) -> Callable[[list[int]], list[str]]:
    """Spells ids, those of the unknown words that the tokeniser has met included."""
    names = [END, UNKNOWN]

    def spell(ids: list[int]) -> list[str]:
        names.extend(tokeniser.words(len(names)))
        return [names[symbol] for symbol in ids]

    return spell
