"""Filters each file into a file of its own, and never twice with the same settings.

A hidden folder among the outputs holds a note on each finished step, and for shares each shard's ratings.
"""

import hashlib
import json
import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from brownclust.corpus.distributed import map_on_workers
from brownclust.corpus.folders import Found
from brownclust.corpus.layouts import named_layout
from brownclust.corpus.parts import Source
from brownclust.corpus.reading import Normalisation
from brownclust.corpus.records import PARQUET
from brownclust.corpus.sources import describe
from brownclust.errors import BrownclustError
from brownclust.files.atomic import atomic_bytes, atomic_text, check_outputs, remove_partials
from brownclust.files.text import PathName, cannot_open, display_name, is_remote
from brownclust.lm.filtering.job import Job, can_be_reread, no_records, stored_values, with_stored_ratings
from brownclust.lm.filtering.ranking import Cut
from brownclust.lm.filtering.selection import FilterSummary, Tally
from brownclust.lm.model import Model
from brownclust.runtime.progress import Progress, silent

NOTES = ".filter"


class _Shard(NamedTuple):
    source: str
    output: str
    notes: str
    """The start of the names of its files in the hidden folder."""
    size: int
    key: str
    """Changes with anything that could change its ratings."""
    first: int = 0
    """The place of its first record among all."""

    @property
    def ratings(self) -> str:
        return f"{self.notes}.ratings"


class _Done(NamedTuple):
    result: Any
    earlier: bool


def _digest(*things: Any) -> str:
    return hashlib.sha256(ascii(things).encode()).hexdigest()[:32]


def _stamp(name: str) -> tuple[int, str]:
    """A file's size, and something that changes when the file does."""
    try:
        if not is_remote(name):
            status = os.stat(name)
            return status.st_size, f"{status.st_size} {status.st_mtime_ns}"
        import fsspec

        system, path = fsspec.url_to_fs(name)
        about = system.info(path)
    except Exception as error:  # Each remote file system raises its own types.
        raise cannot_open(name, error) from None
    return about.get("size") or 0, _digest(about)


def _model_key(model: Model | None) -> Any:
    """A model that is in no file cannot be told from another, and so never resumes."""
    if model is None:
        return None
    return _stamp(model.source) if model.source and os.path.isfile(model.source) else os.urandom(16)


def _inner_names(sources: list[str]) -> list[str]:
    """Each file's path from the deepest folder that holds all that were named."""
    paths, folders = [], []
    for source in sources:
        path = f"/{display_name(source)}" if is_remote(source) else Path(os.path.abspath(source)).as_posix()
        paths.append(posixpath.normpath(path.partition("::")[0]))
        folders.append(posixpath.dirname(paths[-1]))
        if isinstance(source, Found):
            folders.append(paths[-1].removesuffix(source.inside))
    top = posixpath.commonpath(folders)
    return [posixpath.relpath(path, top) for path in paths]


def _shards(job: Job, sources: list[str], names: list[str], folder: str) -> Iterator[_Shard]:
    reading = replace(job.reading, normalisation=Normalisation()), job.reading.normalisation.stored()
    settings = _digest(_model_key(job.model), _model_key(job.against), reading, job.selection.selects)
    for source, name in zip(sources, names, strict=True):
        size, stamp = _stamp(source)
        source = source if is_remote(source) else os.path.abspath(source)
        output, notes = os.path.join(folder, name), os.path.join(folder, NOTES, _digest(name))
        yield _Shard(source, output, notes, size, _digest(settings, stamp))


def _once(note: str, key: str, product: str, work: Callable[[], Any]) -> _Done:
    """The result of `work`, which writes `product`; from the note if both are as that work left them."""

    def state() -> list[str | None]:
        return [key, _stamp(product)[1] if os.path.exists(product) else None]

    with suppress(OSError, ValueError, TypeError):  # A note that is missing or damaged only means work.
        saved, result = json.loads(Path(note).read_bytes())
        if saved == state():
            return _Done(result, earlier=True)
    remove_partials(product)
    result = work()
    with atomic_text(note) as stream:
        json.dump([state(), result], stream)
    return _Done(result, earlier=False)


def _rate(job: Job, shard: _Shard, progress: Progress = silent) -> _Done:
    """Store a shard's ratings. The result is their number."""

    def work() -> int:
        records = 0
        with atomic_bytes(shard.ratings) as stream:
            for _, ratings in job.rated(job.batches([shard.source], progress)):
                records += ratings.size
                stream.write(ratings.tobytes())
        return records

    return _once(f"{shard.notes}.rated", shard.key, shard.ratings, work)


def _write(job: Job, cuts: dict[str, Cut], shard: _Shard, progress: Progress = silent) -> _Done:
    """Write a shard's output. The result is the rows of its tally."""

    def work() -> list[tuple[int, int, int]]:
        batches = job.batches([shard.source], progress)
        if cuts:
            with open(shard.ratings, "rb") as file:
                rated = with_stored_ratings(batches, file, display_name(shard.source))
                tally = job.write(rated, shard.output, cuts, shard.first)
        else:
            tally = job.write(job.rated(batches), shard.output, cuts)
        if not tally.records:
            _write_nothing(shard.output)
        return tally.rows()

    key = _digest(shard.key, job.selection, cuts, shard.first)
    return _once(f"{shard.notes}.written", key, shard.output, work)


def _write_nothing(output: str) -> None:
    """An empty shard gives an empty file; or none for Parquet, whose readers would refuse it."""
    if named_layout(output) == PARQUET:
        Path(output).unlink(missing_ok=True)
    else:
        with atomic_bytes(output):
            pass


def _run(
    step: Callable[..., _Done], shards: list[_Shard], stage: str, scheduler: str | None, progress: Progress
) -> Iterator[_Done]:
    """Each shard's step, in order. Progress is in stored bytes."""
    starts = list(accumulate((shard.size for shard in shards), initial=0))

    def report(start: int, _: str, done: int, __: int | None) -> None:
        progress(stage, start + done, starts[-1] or None)

    steps: Iterator[_Done]
    if scheduler is None:
        steps = (step(shard, partial(report, start)) for shard, start in zip(shards, starts, strict=False))
    else:
        steps = map_on_workers(step, shards, scheduler, lambda shard: display_name(shard.source))
    for end, done in zip(starts[1:], steps, strict=True):
        progress(stage, end, starts[-1] or None)
        yield done


def _values(shards: list[_Shard], measure: str) -> Iterator[np.ndarray]:
    for shard in shards:
        with open(shard.ratings, "rb") as file:
            yield from stored_values(file, measure)


def _check_folder(folder: PathName, sources: list[str]) -> None:
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise BrownclustError(f"{folder} is a file, and shards need a folder; give another name with -o")
    read = {source.removesuffix(source.inside) for source in sources if isinstance(source, Found)}
    for name in read:
        if not is_remote(name) and Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(name)):
            raise BrownclustError(
                f"{folder} is within the input {name}, and would be read next time; give another with -o"
            )


def filter_to_folder(
    job: Job, sources: list[Source], folder: PathName, scheduler: str | None, progress: Progress
) -> FilterSummary:
    files = [source for source in sources if isinstance(source, str) and can_be_reread(source)]
    if len(files) < len(sources):
        raise BrownclustError(
            f"{folder} is a folder, which needs files to name its shards; name a file with -o"
        )
    _check_folder(folder, files)
    names = _inner_names(files)
    outputs = [os.path.join(folder, name) for name in names]
    check_outputs(outputs, [*files, *job.model_files])
    shards = list(_shards(job, files, names, os.path.abspath(folder)))

    cuts, tally, resumed = {}, Tally(), 0
    if job.selection.shares:
        sizes = [done.result for done in _run(partial(_rate, job), shards, "scoring", scheduler, progress)]
        cuts = job.selection.cuts(partial(_values, shards, job.selection.measure), sum(sizes))
        firsts = accumulate(sizes, initial=0)
        shards = [shard._replace(first=first) for shard, first in zip(shards, firsts, strict=False)]
    for done in _run(
        partial(_write, job, cuts), shards, "writing" if cuts else "filtering", scheduler, progress
    ):
        tally.add_rows(done.result)
        resumed += done.earlier
    if not tally.records:
        raise no_records(describe(sources))
    return tally.summary(job.selection, cuts, list(filter(os.path.exists, outputs)), resumed)
