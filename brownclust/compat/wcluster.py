"""wcluster's three files, and its whole run."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.classes.storage import paths_text
from brownclust.clustering.pipeline import FullTree
from brownclust.compat.drop_in import cluster_verbatim
from brownclust.corpus.counts import pack_pairs, sum_equal, unpack_pairs
from brownclust.corpus.reading import FIRST_WORD
from brownclust.errors import at_least
from brownclust.files.atomic import atomic_text, check_outputs
from brownclust.files.text import PathName
from brownclust.runtime.progress import Progress, silent


def _default_folder(text: PathName, classes: int, restrict: PathName | None = None) -> str:
    """`NAME-c1000-p1.out`, with `-RNAME` under --restrict."""

    def stem(path: PathName) -> str:
        return os.path.basename(path).rsplit(".", 1)[0]

    return f"{stem(text)}-c{classes}-p1{f'-R{stem(restrict)}' if restrict else ''}.out"


def _word_pairs(clusters: Clustering) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The left word, the right word and the count of each bigram of two clustered words."""
    left, right = unpack_pairs(clusters.bigrams.pairs)
    kept = (left >= FIRST_WORD) & (right >= FIRST_WORD)
    return left[kept] - FIRST_WORD, right[kept] - FIRST_WORD, clusters.bigrams.counts[kept]


def _divergences(labels: np.ndarray, words: np.ndarray, others: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each word, the sum over neighbouring classes b of p log(p / q), where p = P(b | word).

    q is the count of b beside the word's class, over that class's count on both sides.
    """
    classes = int(labels.max()) + 1
    both_sides = np.bincount(labels[words], counts, classes) + np.bincount(labels[others], counts, classes)
    keys, counts = sum_equal(pack_pairs(words, labels[others]), counts)
    words, beside = unpack_pairs(keys)
    cells = np.unique(pack_pairs(labels[words], beside), return_inverse=True)[1]
    p = counts / np.bincount(words, counts)[words]
    q = np.bincount(cells, counts)[cells] / both_sides[labels[words]]
    return np.bincount(words, p * np.log(p / q), labels.size)


def map_lines(clusters: Clustering) -> Iterator[str]:
    """How far each word's left and right contexts are from its class's, in the order of `paths`."""
    left, right, counts = _word_pairs(clusters)
    before = _divergences(clusters.labels, right, left, counts).tolist()
    after = _divergences(clusters.labels, left, right, counts).tolist()
    words, paths, frequencies = clusters.words, clusters.paths, clusters.counts.tolist()
    for at in sorted(range(len(words)), key=paths.__getitem__):
        path = paths[at]
        yield f"{words[at]}\t{path}-L {before[at]:g}\t{path}-R {after[at]:g}\t{path}-freq {frequencies[at]}\n"


def collocs_lines(clusters: Clustering, top: int = 500) -> Iterator[str]:
    """The largest q = p(a,b) log2 p(a,b) / (p(a) p(b)) among the first C words. Unseen pairs have q = 0."""
    left, right, counts = _word_pairs(clusters)
    size, tokens = clusters.classes, clusters.bigrams.tokens
    first = (left < size) & (right < size)
    left, right, joint = left[first], right[first], counts[first] / max(tokens - 1, 1)
    shares = clusters.counts[:size] / tokens
    cells = left.astype(np.int64) * size + right
    unseen = np.setdiff1d(np.arange(max(size**2 - cells.size - top, 0), size**2), cells)
    q = np.append(joint * np.log2(joint / (shares[left] * shares[right])), np.zeros(unseen.size))
    cells = np.append(cells, unseen)
    for at in np.lexsort((-cells, -q))[:top]:
        yield f"{q[at]:g}\t{clusters.words[cells[at] // size]}\t{clusters.words[cells[at] % size]}\n"


def wcluster(
    text: PathName,
    output_dir: PathName | None = None,
    *,
    classes: int = 1000,
    min_occur: int = 1,
    restrict: PathName | None = None,
    paths: PathName | None = None,
    map: PathName | None = None,
    collocs: PathName | None = None,
    ncollocs: int = 500,
    no_prune: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
) -> Clustering:
    """Do what wcluster does with these flags, and write its three files, all or none."""
    at_least("--ncollocs", ncollocs, 0)
    folder = output_dir or _default_folder(text, classes, restrict)
    named = {"paths": paths, "map": map, "collocs": collocs}
    files = [os.fspath(file or os.path.join(folder, name)) for name, file in named.items()]
    check_outputs(files, [text, restrict])
    below: FullTree = "merges" if no_prune else False
    clusters, _ = cluster_verbatim(
        text, classes, min_occur, restrict, True, threads, progress, effort=0, full_tree=below
    )
    contents = [[paths_text(clusters)], map_lines(clusters), collocs_lines(clusters, ncollocs)]
    with ExitStack() as stack:
        for file, lines in zip(files, contents, strict=True):
            stream = stack.enter_context(atomic_text(file))
            stream.writelines(lines)
            stream.flush()
    logging.getLogger("brownclust").info("Wrote %d classes to %s", clusters.classes, ", ".join(files))
    return clusters
