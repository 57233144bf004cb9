"""What the wcluster and mkcls drop-ins share: reading and clustering as those tools' users expect."""

import logging

from brownclust.classes.clustering import Clustering
from brownclust.clustering.limits import check_classes
from brownclust.clustering.pipeline import FullTree, cluster
from brownclust.clustering.vocabulary import select_words
from brownclust.corpus.counting import count_bigrams
from brownclust.corpus.reading import Counting, Normalisation, Reading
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
    *,
    effort: int = 1,
    full_tree: FullTree = False,
    seed: int = 0,
) -> tuple[Clustering, list[str]]:
    """The clusters, and all of the text's words. With fewer words than classes, each word is a class."""
    check_classes(classes)
    reading, counting = Reading(Normalisation(verbatim=True), stream), Counting(threads, progress=progress)
    listed = None if restrict is None else count_bigrams(restrict, reading, counting).words
    counts = count_bigrams(text, reading, counting)
    chosen = select_words(counts, min_count, None, listed)
    if (size := len(chosen.words)) < 2:
        raise BrownclustError(
            f"{display_name(text)}: fewer than 2 words to cluster; give more text, or leave fewer words out"
        )
    if size < classes:
        logging.getLogger("brownclust").info("There are only %d words, so each is a class.", size)
    classes = min(classes, size)
    clusters = cluster(
        chosen,
        classes,
        effort=effort,
        spelling=False,
        full_tree=full_tree,
        seed=seed,
        threads=threads,
        progress=progress,
    )
    return clusters, counts.words
