"""What the wcluster and mkcls drop-ins share: reading and clustering as those tools' users expect."""

import logging
from typing import Any

from brownclust.classes.clustering import Clusters
from brownclust.clustering.limits import check_classes
from brownclust.clustering.pipeline import cluster
from brownclust.clustering.vocabulary import select_words
from brownclust.corpus.counting import count
from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name
from brownclust.runtime.progress import Progress


def cluster_verbatim(
    text: PathName,
    classes: int,
    min_count: int,
    restrict: PathName | None,
    stream: bool,
    threads: int | None,
    progress: Progress,
    **settings: Any,
) -> tuple[Clusters, list[str]]:
    """The clusters, and all of the text's words. With fewer words than classes, each word is a class."""
    check_classes(classes)
    listed = None if restrict is None else count(restrict, verbatim=True, threads=threads).words
    counts = count(text, stream=stream, verbatim=True, threads=threads, progress=progress)
    chosen = select_words(counts, min_count, None, listed)
    if (size := len(chosen.words)) < 2:
        raise BrownclustError(
            f"{display_name(text)}: fewer than 2 words to cluster; give more text, or leave fewer words out"
        )
    if size < classes:
        logging.getLogger("brownclust").info("There are only %d words, so each is a class.", size)
    return cluster(chosen, min(classes, size), threads=threads, progress=progress, **settings), counts.words
