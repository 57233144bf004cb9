"""A language model, with all that can be done to it. Methods import their kernels only when called."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import chain
from typing import TYPE_CHECKING, Self, Unpack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import Corpus, Reading, TextOptions
from brownclust.corpus.sources import describe, record_batches
from brownclust.corpus.tokens import Tokeniser, document_blocks
from brownclust.errors import BrownclustError, no_words
from brownclust.files.text import PathName
from brownclust.lm import documents, scoring, storage
from brownclust.lm.model import Model
from brownclust.lm.scoring import Perplexity, SentenceScore
from brownclust.lm.text import text_sources
from brownclust.lm.vocabularies import shared_reading
from brownclust.runtime.keywords import keywords
from brownclust.runtime.machine import thread_count
from brownclust.runtime.progress import Progress, silent

if TYPE_CHECKING:
    from brownclust.lm.filtering.selection import FilterSummary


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

    @classmethod
    @keywords
    def mix(
        cls,
        models: Iterable[Model | PathName],
        valid: Corpus | None = None,
        *,
        weights: Sequence[float] | None = None,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Self:
        """Interpolate models or their files, over all their words. Give `weights`, or fit on `valid`."""
        from brownclust.lm.interpolation import interpolated

        loaded = list(map(_opened, [models] if isinstance(models, Model | str | os.PathLike) else models))
        return cls.of(
            interpolated(loaded, valid, weights, Reading.of(options), thread_count(threads), progress)
        )

    @property
    def weights(self) -> list[float]:
        """The weight of each model that `mix` was given. Any other model is one whole."""
        from brownclust.lm.interpolation import MODEL_WEIGHTS

        return self.extras.get(MODEL_WEIGHTS, np.ones(1)).tolist()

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

    @keywords
    def perplexities(
        self,
        documents: Corpus,
        *,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Iterator[float]:
        """Each record's or line's perplexity, lazily: the figure that `filter` writes."""
        return self._ratings("perplexity", documents, None, Reading.of(options), threads, progress)

    @keywords
    def differences(
        self,
        documents: Corpus,
        against: Model | PathName,
        *,
        threads: int | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> Iterator[float]:
        """Each record's or line's cross-entropy under this model, less that under a general one, lazily.

        It is in log10 units for each token. The lower it is, the more like this model's text is the record.
        """
        return self._ratings(
            "difference", documents, _opened(against), Reading.of(options), threads, progress
        )

    def _ratings(
        self,
        measure: str,
        corpus: Corpus,
        against: Model | None,
        asked: Reading,
        threads: int | None,
        progress: Progress,
    ) -> Iterator[float]:
        from brownclust.lm.filtering.rating import Rater

        reading = shared_reading([self] if against is None else [self, against], asked)
        batches = record_batches(text_sources(corpus, reading), reading, progress)
        rated = Rater(self, against, reading.normalisation).rated(batches, thread_count(threads))
        return chain.from_iterable(ratings[measure].tolist() for _, ratings in rated)

    @keywords
    def filter(
        self,
        documents: Corpus,
        output: PathName,
        *,
        keep: float | str | None = None,
        min_perplexity: float | None = None,
        max_perplexity: float | None = None,
        buckets: bool = False,
        against: Model | PathName | None = None,
        max_difference: float | None = None,
        threads: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
        **options: Unpack[TextOptions],
    ) -> "FilterSummary":
        """Write the records that meet every condition, in their own order and layout, with `perplexity`.

        `keep` is a share, as 0.3 or "30%", lowest first. `buckets` adds CCNet's head, middle or tail. With a
        general model `against`, records get their `difference` too, and are ranked by it. If `output` is a
        folder, each file gives a file there, finished ones are not done again, and a Dask `scheduler` may
        share them out. Python's own objects are written as JSON Lines.
        """
        from brownclust.lm.filtering.job import Job
        from brownclust.lm.filtering.running import run
        from brownclust.lm.filtering.selection import Selection, share_of

        selection = Selection(
            keep=None if keep is None else share_of(keep),
            min_perplexity=min_perplexity,
            max_perplexity=max_perplexity,
            max_difference=max_difference,
            buckets=buckets,
            by_difference=against is not None,
        )
        general = None if against is None else _opened(against)
        reading = shared_reading([self] if general is None else [self, general], Reading.of(options))
        files = [self.source, None if general is None else general.source, options.get("subwords")]
        if scheduler is not None and threads is None:
            threads = 1  # A worker already runs a shard on each of its cores.
        job = Job(self, general, reading, selection, thread_count(threads), files)
        return run(job, text_sources(documents, reading), output, scheduler, progress)


def _opened(model: Model | PathName) -> Model:
    return model if isinstance(model, Model) else LanguageModel.load(model)
