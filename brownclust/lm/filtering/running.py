"""Checks a filter's output before any work, and chooses between one file and a folder of shards."""

import os

from brownclust.corpus.folders import Found
from brownclust.corpus.parts import Source
from brownclust.errors import BrownclustError
from brownclust.files.atomic import check_output
from brownclust.files.destinations import descriptor
from brownclust.files.text import PathName
from brownclust.lm.filtering.job import Job, filter_to_file
from brownclust.lm.filtering.selection import FilterSummary
from brownclust.lm.filtering.shards import filter_to_folder
from brownclust.runtime.progress import Progress


def _is_folder(output: PathName, sources: list[Source]) -> bool:
    """It is one already, or is spelled as one; or it is a new name with no extension, for shards."""
    name = os.fspath(output)
    if os.path.isdir(name) or name.endswith(("/", os.sep)):
        return True
    are_shards = len(sources) > 1 or isinstance(sources[0], Found)
    is_new = bool(name) and descriptor(name) is None and not os.path.exists(name)
    return are_shards and is_new and not os.path.splitext(name)[1]


def run(
    job: Job, sources: list[Source], output: PathName, scheduler: str | None, progress: Progress
) -> FilterSummary:
    if _is_folder(output, sources):
        return filter_to_folder(job, sources, output, scheduler, progress)
    if scheduler is not None:
        raise BrownclustError(
            "--scheduler gives each worker whole shards; name a folder with -o, as in -o out/"
        )
    check_output(output, [*sources, *job.model_files])
    return filter_to_file(job, sources, output, progress)
