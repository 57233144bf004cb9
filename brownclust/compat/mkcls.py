"""mkcls's whole run."""

from brownclust.classes.clustering import Clustering
from brownclust.compat.drop_in import cluster_verbatim
from brownclust.files.atomic import check_outputs
from brownclust.files.text import PathName
from brownclust.formats.mkcls import mkcls_files, write_mkcls
from brownclust.runtime.progress import Progress, silent


def mkcls(
    text: PathName,
    output: PathName,
    *,
    classes: int = 100,
    min_count: int = 1,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Clustering:
    """Do what `mkcls -cCLASSES -mMIN_COUNT -pTEXT -VOUTPUT opt` does, by annealing with no spelling."""
    check_outputs(mkcls_files(output), [text])
    clusters, words = cluster_verbatim(text, classes, min_count, None, False, threads, progress, seed=seed)
    write_mkcls(clusters, output, [word for word in words if word not in clusters.index])
    return clusters
