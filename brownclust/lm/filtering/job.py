"""Filters one stream of records into one output."""

import os
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import IO

import numpy as np

from brownclust.corpus.parts import Source
from brownclust.corpus.reading import Reading
from brownclust.corpus.records import TEXT, Records
from brownclust.corpus.sources import describe, record_batches
from brownclust.errors import BrownclustError
from brownclust.files.scratch import ScratchFile
from brownclust.files.text import PathName, is_remote
from brownclust.formats.records import record_file
from brownclust.lm.filtering.ranking import Cut
from brownclust.lm.filtering.rating import RATING, Rater
from brownclust.lm.filtering.selection import FilterSummary, Selection, Tally
from brownclust.lm.model import Model
from brownclust.runtime.progress import Progress

Rated = Iterable[tuple[Records, np.ndarray]]
"""Batches, each with its records' RATINGs."""
_RATINGS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Job:
    """All that decides what becomes of a record. It can be sent to a worker."""

    model: Model
    against: Model | None
    reading: Reading
    selection: Selection
    threads: int
    model_files: list[PathName | None]
    """Inputs, like the records, which no output may replace."""

    @cached_property
    def _rater(self) -> Rater:
        return Rater(self.model, self.against, self.reading.normalisation)

    def batches(self, sources: list[Source], progress: Progress) -> Iterator[Records]:
        """A blank line of plain text is no record to choose. Where all are written, it keeps its row."""
        for batch in record_batches(sources, self.reading, progress):
            if batch.layout == TEXT and self.selection.selects:
                batch = _filled_lines(batch)
            if batch.texts:
                yield batch

    def rated(self, batches: Iterable[Records]) -> Rated:
        return self._rater.rated(batches, self.threads)

    def write(self, rated: Rated, output: PathName, cuts: dict[str, Cut], first: int = 0) -> Tally:
        """Write what is kept. `first` is the place of the first record, among all that `cuts` are of."""
        tally, selection = Tally(), self.selection
        with record_file(output) as file:
            for batch, ratings in rated:
                kept, fields = selection.kept(ratings, cuts, first), selection.fields(ratings, cuts, first)
                is_corpus = batch.layout == TEXT and selection.selects and not selection.buckets
                file.write(batch, kept, {} if is_corpus else fields)
                tally.add(selection.bins(ratings), kept)
                first += ratings.size
        return tally


def _filled_lines(batch: Records) -> Records:
    filled = list(map(str.strip, batch.originals))
    return replace(
        batch,
        texts=list(compress(batch.texts, filled)),
        numbers=list(compress(batch.numbers, filled)),
        originals=list(compress(batch.originals, filled)),
    )


def _staged(progress: Progress, stage: str) -> Progress:
    """Reports reading under another name."""
    return lambda _, done, total: progress(stage, done, total)


def stored_values(file: IO[bytes], measure: str) -> Iterator[np.ndarray]:
    """One field of a file of RATINGs."""
    file.seek(0)
    while data := file.read(_RATINGS_AT_ONCE * RATING.itemsize):
        yield np.frombuffer(data, RATING)[measure]


def with_stored_ratings(batches: Iterable[Records], file: IO[bytes], name: str) -> Rated:
    """Pairs records, as they are read again, with the ratings that they were given."""
    changed = BrownclustError(f"{name}: changed while it was being read; run this again once it is complete")
    file.seek(0)
    for batch in batches:
        ratings = np.frombuffer(file.read(len(batch.texts) * RATING.itemsize), RATING)
        if ratings.size < len(batch.texts):
            raise changed
        yield batch, ratings
    if file.read(1):
        raise changed


def can_be_reread(source: Source) -> bool:
    return isinstance(source, str) and source != "-" and (is_remote(source) or os.path.isfile(source))


def no_records(name: str) -> BrownclustError:
    return BrownclustError(f"{name}: holds no records; give a file with text in it")


def _unpickled(file: IO[bytes]) -> Iterator[Records]:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)


def _ranked(
    job: Job, sources: list[Source], output: PathName, progress: Progress
) -> tuple[Tally, dict[str, Cut]]:
    """A share needs two passes. Only the ratings wait on disk, unless the records came down a pipe."""
    rereads, records = all(map(can_be_reread, sources)), 0
    with ScratchFile() as ratings, ScratchFile() as copies:
        for batch, own in job.rated(job.batches(sources, _staged(progress, "scoring"))):
            records += own.size
            ratings.write(own.tobytes())
            if not rereads:
                copies.write(pickle.dumps(batch))
        cuts = job.selection.cuts(lambda: stored_values(ratings, job.selection.measure), records)
        batches = job.batches(sources, _staged(progress, "writing")) if rereads else _unpickled(copies)
        return job.write(with_stored_ratings(batches, ratings, describe(sources)), output, cuts), cuts


def filter_to_file(job: Job, sources: list[Source], output: PathName, progress: Progress) -> FilterSummary:
    if job.selection.shares:
        tally, cuts = _ranked(job, sources, output, progress)
    else:
        batches, cuts = job.batches(sources, _staged(progress, "filtering")), {}
        tally = job.write(job.rated(batches), output, cuts)
    if not tally.records:
        raise no_records(describe(sources))
    return tally.summary(job.selection, cuts, [os.fspath(output)])
