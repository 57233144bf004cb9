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
from brownclust.corpus.tokens import Tokeniser, document_blocks
from brownclust.errors import BrownclustError, no_words
from brownclust.files.text import PathName
from brownclust.lm import documents, scoring, storage
from brownclust.lm.model import Model
from brownclust.lm.scoring import Perplexity, SentenceScore
from brownclust.lm.text import text_sources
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
        size: int | None = None,
        prune: int | Sequence[int] | None = None,
        min_count: int = 1,
        max_vocab: int | None = None,
        vocab: PathName | Iterable[str] | None = None,
        effort: int = 1,
        seed: int = 0,
        threads: int | None = None,
        memory: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Self:
        """Train on a corpus, which is read only once. `kind` is word, class or mix.

        Class models have as many classes as `classes` says: cut from `clusters`, or else clustered here with
        `effort` and `seed`. A mixture's weights are fitted on `valid`, or else on part of the corpus; they
        depend on the context unless `fixed_weights`.

        `size` is the most bytes that the saved file may take. `prune` gives a count for each order, the last
        repeated, and leaves out the n-grams that occur no more often. The vocabulary is the words of `vocab`
        (a list, or a file of one a line), or else of the corpus; `min_count` and `max_vocab` narrow it. Past
        `memory` bytes, half of the machine's by default, training goes on in the temporary folder.
        """
        from brownclust.lm.plan import Plan
        from brownclust.lm.training import train

        plan = Plan(
            order=order,
            kind=kind,
            clusters=clusters,
            sizes=[] if classes is None else np.atleast_1d(classes).tolist(),
            fixed_weights=fixed_weights,
            effort=effort,
            seed=seed,
            threads=thread_count(threads),
            progress=progress,
            prune=[] if prune is None else np.atleast_1d(prune).tolist(),
            size=size,
            min_count=min_count,
            max_vocab=max_vocab,
            vocab=vocab,
            memory=memory,
        )
        return cls.of(train(corpus, valid, plan, Reading.of(options)))

    @classmethod
    @keywords
    def load(
        cls,
        path: PathName,
        *,
        classes: PathName | None = None,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Self:
        """Open a saved model by memory map, or read an ARPA file.

        `classes` is SRILM's classes file, for an ARPA file of classes. Options such as `lowercase` say how
        an ARPA file's training text was prepared, and are applied to all text that the model scores.
        """
        return cls.of(storage.read(path, classes, Reading.of(options), threads, progress))

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        """A mapped model pickles as its path, so that processes share its memory."""
        return type(self).of, (storage.for_pickling(self),)

    def save(self, path: PathName) -> None:
        storage.save(self, path)

    def export(self, path: PathName, *, threads: int | None = None, progress: Progress = silent) -> list[str]:
        """Write a word model, or a mix of them, as the ARPA file `path`; any other as a folder of files.

        Returns the files' names.
        """
        from brownclust.lm import export

        if export.is_one_file(self.mixture):
            files: dict[str, Iterable[bytes]] = {os.fspath(path): self.arpa(threads)}
        else:
            files = export.folder_files(self.mixture, self.words, path, thread_count(threads))
        export.write_files(files, self.source, progress)
        return list(files)

    def arpa(self, threads: int | None = None) -> Iterator[bytes]:
        """A word model's ARPA file, in pieces."""
        from brownclust.lm.export import is_one_file, word_arpa

        if not is_one_file(self.mixture):
            raise BrownclustError(f"a {self.kind} model is exported as several files; name a folder with -o")
        return word_arpa(self.mixture, self.words, thread_count(threads))

    @keywords
    def perplexity(
        self,
        corpus: Corpus,
        *,
        cache: bool = False,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Perplexity:
        """Of a corpus, less its blank lines. With `cache`, the model adapts to each record or file."""
        reading = Reading.of(options).under(self.normalisation)
        sources = text_sources(corpus, reading)
        tokeniser = Tokeniser(reading.normalisation, self.words)
        blocks = documents.without_blank_lines(
            document_blocks(sources, reading, tokeniser, threads, progress)
        )
        result = scoring.perplexity(documents.scored(self, blocks, cache, threads))
        if result is None:
            raise no_words(describe(sources))
        return result

    @keywords
    def scores(
        self,
        corpus: Corpus,
        *,
        words: bool = False,
        cache: bool = False,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Iterator[SentenceScore]:
        """A score for every record of a corpus, or for every line of plain text, lazily.

        A blank line is an empty sentence. With `words`, each word's score is given too. With `cache`, the
        model adapts to each record or file.
        """
        reading = Reading.of(options).under(self.normalisation)
        sources = text_sources(corpus, reading)
        tokeniser = Tokeniser(reading.normalisation, self.words)
        blocks = document_blocks(sources, reading, tokeniser, 1 if words else threads, progress)
        scores = documents.row_scores(self, blocks, cache, threads, tokeniser if words else None)
        if (first := next(scores, None)) is None:
            raise no_words(describe(sources))
        return chain([first], scores)
