"""The classes of a model's class components: clustered from its text, or cut from given clusters.

Each result is (V,) uint32: every word id's class symbol, where BOUNDARY and POOL stand for themselves.
"""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.pipeline import cluster
from brownclust.clustering.recount import with_counts
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import FIRST_WORD
from brownclust.corpus.runs import Run, merge_runs
from brownclust.errors import BrownclustError
from brownclust.lm.text import Text
from brownclust.runtime.progress import Progress, silent

SIZES = (50, 100, 140, 200, 300, 450, 700, 1000)
LARGE_TEXT_SIZES = (100, 300, 1000)
LARGE_TEXT = 15_000_000
"""Past this many tokens a class model adds less, and costs gigabytes."""
_MIN_COUNT = 2
_MOST_CLUSTERED = 60_000


def _default_sizes(text: Text) -> Sequence[int]:
    return LARGE_TEXT_SIZES if text.ids.size > LARGE_TEXT else SIZES


def _symbols(labels: np.ndarray) -> np.ndarray:
    """From each word's label. Words labelled −1 make up one last class, and unused labels make none."""
    dense = np.unique(labels.astype(np.uint32), return_inverse=True)[1]
    return np.concatenate([np.arange(FIRST_WORD), FIRST_WORD + dense]).astype(np.uint32)


def _views(text: Text, chosen: np.ndarray, count: int, mixed: bool) -> list[BigramCounts]:
    """Counts over the chosen words, for `count` clusterings from the finest to the coarsest.

    A mixture gains from classes that differ, so they take turns: bigram counts damped to their square roots,
    which heeds the variety of a word's neighbours; plain ones; and those with neighbours two away added.
    """
    plain = text.bigrams().select(chosen)
    if not mixed:
        return [plain] * count
    views = [replace(plain, counts=np.ceil(np.sqrt(plain.counts)).astype(np.int64)), plain]
    if count > len(views):
        far = text.bigrams(gap=2).select(chosen)
        pairs, counts = merge_runs(Run(plain.pairs, plain.counts), Run(far.pairs, far.counts))
        views.append(replace(plain, pairs=pairs, counts=counts))
    return [views[number % len(views)] for number in range(count)]


def _cluster_all(
    jobs: list[tuple[BigramCounts, int]], effort: int, seed: int, threads: int, progress: Progress
) -> list[np.ndarray]:
    """For each (counts, classes), the labels of the counts' words. The jobs run side by side."""
    stopped = threading.Event()

    def check(*_: object) -> None:
        if stopped.is_set():
            raise CancelledError

    def labels(counts: BigramCounts, classes: int) -> np.ndarray:
        check()
        if classes < 2:
            return np.zeros(len(counts.words), np.int32)
        share = max(1, threads // len(jobs))
        clusters = cluster(counts, classes, effort=effort, seed=seed, threads=share, progress=check)
        return clusters.labels[[clusters.index[word] for word in counts.words]]

    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(labels, *job) for job in jobs]
            while waiting := wait(futures, timeout=0.1).not_done:
                progress("clustering", len(futures) - len(waiting), len(futures))
                for future in set(futures) - waiting:
                    future.result()
            return [future.result() for future in futures]
        finally:
            stopped.set()


def clustered_classes(
    text: Text, sizes: Sequence[int], mixed: bool, effort: int, seed: int, threads: int, progress: Progress
) -> list[np.ndarray]:
    """Classes of each size, or of sizes to suit the text. The rarest words share one of the classes."""
    counts = text.counts[FIRST_WORD:]
    seen = int(np.count_nonzero(counts))
    frequent = min(int(np.count_nonzero(counts >= _MIN_COUNT)), _MOST_CLUSTERED)
    if not sizes:
        scale = min(1, frequent / 2 / SIZES[-1])
        sizes = [min(seen, max(2, round(size * scale))) for size in _default_sizes(text)][
            0 if mixed else -1 :
        ]
    sizes = sorted(set(sizes), reverse=True)
    if sizes[0] > seen:
        raise BrownclustError(
            f"{seen:,} words to cluster, fewer than {sizes[0]:,} classes; lower -c or give more text"
        )
    chosen = np.argsort(-counts, kind="stable")[: max(frequent, sizes[0])]
    clustered = [size - (chosen.size < counts.size) for size in sizes]
    jobs = list(zip(_views(text, chosen, len(sizes), mixed), clustered, strict=True))
    labels = np.full((len(jobs), counts.size), -1)
    labels[:, chosen] = _cluster_all(jobs, effort, seed, threads, progress)
    return [_symbols(row) for row in labels[::-1]]


def given_classes(text: Text, clusters: Clustering, sizes: Sequence[int], mixed: bool) -> list[np.ndarray]:
    """The clusters cut at each size; by default whole, and for a mixture at smaller sizes too."""
    missing = clusters.labels_of(text.words, text.normalisation) < 0
    if missing.all():
        raise BrownclustError(f"{clusters.source} has no word of the corpus; check both files and their case")
    if missing.any():
        counts = text.counts[FIRST_WORD:]
        share = 100 * counts[missing].sum() / counts.sum()
        logging.getLogger("brownclust").log(
            logging.WARNING if share > 10 else logging.INFO,
            "%s lacks %s of the corpus's words (%.1f%% of its tokens); they share one more class.",
            *(clusters.source, f"{missing.sum():,}", share),
        )
    if not sizes:
        smaller = [size for size in (12, 25, *SIZES) if size < 0.8 * clusters.classes and mixed]
        if text.ids.size > LARGE_TEXT:
            smaller = smaller[-3::-3][:2]
        sizes = [*smaller[1 - len(SIZES) :], clusters.classes]
    if clusters.tree is None and min(sizes) < clusters.classes:
        clusters = with_counts(clusters, text.bigrams().over(clusters.words), silent)
    cuts = [_symbols(clusters.cut(size).labels_of(text.words, text.normalisation)) for size in sorted(sizes)]
    return list(
        {int(labels.max()): labels for labels in cuts}.values()
    )  # Cuts may differ only in unused words.
