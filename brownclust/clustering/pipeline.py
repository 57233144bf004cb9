"""From a corpus to clusters: count, choose words, merge, reassign, and build the tree."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.exchange.reassign import PLAIN, SCHEDULES, reassign, schedule_for
from brownclust.clustering.graph import Graph, build_graph
from brownclust.clustering.hierarchy import assemble, build_tree
from brownclust.clustering.limits import check_classes, check_size
from brownclust.clustering.merge.merger import Merger
from brownclust.clustering.objective import class_bigrams
from brownclust.clustering.vocabulary import read_vocabulary, select_words
from brownclust.corpus.counting import count_bigrams
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import (
    POOL,
    Corpus,
    Counting,
    CountOptions,
    Reading,
)
from brownclust.corpus.sources import describe, list_sources
from brownclust.errors import BrownclustError, at_least
from brownclust.files.atomic import check_output
from brownclust.files.text import PathName
from brownclust.formats.loading import load_clusters
from brownclust.runtime.keywords import keywords
from brownclust.runtime.machine import thread_count
from brownclust.runtime.progress import Progress

DEFAULT_CLASSES = 1000
FullTree = bool | Literal["merges"]


@keywords
def cluster(
    corpus: Corpus | BigramCounts,
    classes: int | None = None,
    *,
    effort: int = 1,
    min_count: int = 1,
    max_vocab: int | None = None,
    vocab: PathName | Iterable[str] | None = None,
    init: Clustering | PathName | None = None,
    full_tree: FullTree = False,
    seed: int = 0,
    checkpoint: PathName | None = None,
    checkpoint_every: float = 60.0,
    **options: Unpack[CountOptions],
) -> Clustering:
    """Cluster a corpus's words into `classes` classes: 1000, or as many as `init` has.

    `effort` 0 is Brown's greedy merge alone, and 1 to 3 anneal its result for longer and longer. `init` gives
    classes to start from in place of that merge. `full_tree` goes on below the classes to one path a word;
    at effort 0, "merges" does so by the greedy merges themselves, whose paths can be very long. A run that is
    given a `checkpoint` file saves its state there every `checkpoint_every` seconds, and resumes from it.
    """
    reading, counting = Reading.of(options), Counting.of(options)
    threads, progress = counting.threads, counting.progress
    start = None if init is None else load_clusters(init, reading.decoding)
    if classes is not None or start is None:
        check_classes(classes := DEFAULT_CLASSES if classes is None else classes)
    if effort != 0 and effort not in SCHEDULES:
        raise BrownclustError(f"--effort is {effort}; give 0, 1, 2 or 3")
    if full_tree == "merges" and (effort or start is not None):
        raise BrownclustError("only the greedy merge has merges below the classes; pass effort=0 and no init")
    for name, value, least in (
        ("--min-count", min_count, 1),
        ("--max-vocab", max_vocab, 2),
        ("--seed", seed, 0),
    ):
        at_least(name, least if value is None else value, least)
    listed = None if vocab is None else read_vocabulary(vocab, reading.decoding)
    sources: Any = corpus if isinstance(corpus, BigramCounts) else list_sources(corpus, reading)
    name = "the corpus" if sources is corpus else describe(sources)
    if start is not None:
        reading = reading.under(start.normalisation, start.stream)

    bigrams = select_words(count_bigrams(sources, reading, counting), min_count, max_vocab, listed)
    check_size(bigrams, classes or 2)
    if len(bigrams.words) < (classes or 2):
        limited = ", or loosen --min-count, --max-vocab or --vocab" if bigrams.unigrams[POOL] else ""
        raise BrownclustError(
            f"{name}: {len(bigrams.words):,} words to cluster, fewer than {classes or 2:,} classes; "
            f"lower -c or give more text{limited}"
        )
    graph, labels = build_graph(bigrams), None
    if start is not None:
        labels = _initial_labels(start, bigrams, graph, classes, thread_count(threads))
    saver = None
    if checkpoint is not None:
        check_output(checkpoint, size=bigrams.pairs.nbytes + bigrams.counts.nbytes)
        settings = (classes, effort, seed, None if labels is None else labels.tobytes())
        saver = Checkpoint(checkpoint, checkpoint_every, bigrams, settings)

    if labels is None and classes is not None and not effort:
        clusters = _greedy(bigrams, graph, classes, full_tree == "merges", progress, saver)
    else:
        if labels is None:
            labels = _merged_labels(bigrams, graph, classes or DEFAULT_CLASSES, progress, saver)
        if effort:
            labels = _annealed(bigrams, graph, labels, effort, seed, thread_count(threads), progress, saver)
        clusters = assemble(bigrams, labels, progress=progress)
    if full_tree is True:
        from brownclust.clustering.exchange.subtrees import balanced_suffixes

        clusters = replace(clusters, suffixes=balanced_suffixes(graph, clusters.labels, progress))
    if saver:
        saver.discard()
    return clusters


def _greedy(
    bigrams: BigramCounts,
    graph: Graph,
    classes: int,
    below: bool,
    progress: Progress,
    saver: Checkpoint | None,
) -> Clustering:
    """Brown's own result: the window's classes, and its closing merges as the tree."""
    merger = Merger(graph, classes, pooled=not bigrams.stream)
    merger.take_words(progress, saver)
    merger.close(progress)
    whole = merger.tree()
    nodes, labels = np.unique(whole.owners(classes), return_inverse=True)
    clusters = assemble(bigrams, labels, whole.top(nodes))
    if not below:
        return clusters
    suffixes = [path[len(top) :] for path, top in zip(whole.paths(), clusters.paths, strict=False)]
    return replace(clusters, suffixes=suffixes)


def _merged_labels(
    bigrams: BigramCounts, graph: Graph, classes: int, progress: Progress, saver: Checkpoint | None
) -> np.ndarray:
    if saver and (saved := saver.saved("reassign")):
        return saved["start"].copy()
    merger = Merger(graph, classes, pooled=not bigrams.stream)
    merger.take_words(progress, saver)
    return merger.labels()


def _annealed(
    bigrams: BigramCounts,
    graph: Graph,
    labels: np.ndarray,
    effort: int,
    seed: int,
    threads: int,
    progress: Progress,
    saver: Checkpoint | None,
) -> np.ndarray:
    """Never worse than `labels`: if the noise led somewhere worse, plain passes are used instead."""
    schedule = schedule_for(effort, bigrams.tokens, int(labels.max()) + 1)
    annealed, gain = reassign(graph, labels, schedule, seed, threads, progress=progress, checkpoint=saver)
    return annealed if gain > 0 else reassign(graph, labels, PLAIN, threads=threads, progress=progress)[0]


def _initial_labels(
    start: Clustering, bigrams: BigramCounts, graph: Graph, classes: int | None, threads: int
) -> np.ndarray:
    """`start`'s classes on this corpus, with unknown words placed, merged or split to `classes`."""
    known = start.labels_of(bigrams.words, bigrams.normalisation)
    labels = np.full(known.size, -1, np.int32)
    labels[known >= 0] = np.unique(known[known >= 0], return_inverse=True)[1]
    found = int(labels.max()) + 1
    if found < 2:
        raise BrownclustError(
            f"{start.source}: the corpus's words are in {found} of its classes; check the file"
        )
    check_classes(found)
    if classes is not None and classes > found:  # The most frequent words that lead no class start new ones.
        followers = np.ones(labels.size, bool)
        followers[np.unique(labels, return_index=True)[1][-found:]] = False
        labels[np.flatnonzero(followers)[: classes - found]] = np.arange(found, classes)
    if (unplaced := np.flatnonzero(labels < 0)).size:
        labels = reassign(graph, labels, PLAIN, threads=threads, movable=unplaced)[0]
    if classes is not None and classes < found:
        owners = build_tree(class_bigrams(bigrams, labels, found)).owners(classes)
        labels = np.unique(owners, return_inverse=True)[1][labels].astype(np.int32)
    return labels
