"""From a corpus to clusters: count, choose words, merge, reassign, and build the tree."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Unpack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.exchange.priors import no_priors, spelling_priors
from brownclust.clustering.exchange.reassign import Exchange
from brownclust.clustering.exchange.schedule import EFFORTS
from brownclust.clustering.exchange.subtrees import balanced_suffixes
from brownclust.clustering.graph import Graph, build_graph
from brownclust.clustering.hierarchy import assemble, build_tree, build_tree_quickly
from brownclust.clustering.limits import check_classes, check_size
from brownclust.clustering.merge.merger import Merger
from brownclust.clustering.spelling import has_spelling
from brownclust.clustering.starts import cheap_start, given_start
from brownclust.clustering.team import Team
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
_QUICK_ROUNDS = 3
FullTree = bool | Literal["merges"]


@keywords
def cluster(
    corpus: Corpus | BigramCounts,
    classes: int | None = None,
    *,
    effort: int = 1,
    spelling: bool = True,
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

    `effort` 0 is Brown's greedy merge alone, and 1 to 3 anneal for longer and longer. Annealing also heeds
    how rare words are spelled, unless `spelling` is false. `init` gives classes to start from in place of the
    merge. `full_tree` goes on below the classes to one path a word; at effort 0, "merges" does so by the
    greedy merges themselves, whose paths can be very long. A run that is given a `checkpoint` file saves its
    state there every `checkpoint_every` seconds, and resumes from it.
    """
    reading, counting = Reading.of(options), Counting.of(options)
    threads, progress = thread_count(counting.threads), counting.progress
    start = None if init is None else load_clusters(init, reading.decoding)
    if classes is not None or start is None:
        check_classes(classes := DEFAULT_CLASSES if classes is None else classes)
    if effort != 0 and effort not in EFFORTS:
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

    bigrams = select_words(count_bigrams(sources, reading, counting), min_count, max_vocab, listed, threads)
    check_size(bigrams, classes or 2)
    if len(bigrams.words) < (classes or 2):
        limited = ", or loosen --min-count, --max-vocab or --vocab" if bigrams.unigrams[POOL] else ""
        raise BrownclustError(
            f"{name}: {len(bigrams.words):,} words to cluster, fewer than {classes or 2:,} classes; "
            f"lower -c or give more text{limited}"
        )
    graph = build_graph(bigrams)
    spelled = spelling and effort > 0 and has_spelling(bigrams.words)

    with Team(threads) as team:
        priors_of = spelling_priors(bigrams.words, team) if spelled else no_priors
        exchange = Exchange(graph, team, priors_of, seed, progress)
        labels = None if start is None else given_start(start, bigrams, classes, exchange)
        saver = None
        if checkpoint is not None:
            check_output(checkpoint, size=bigrams.pairs.nbytes + bigrams.counts.nbytes, kind="checkpoint")
            settings = (classes, effort, seed, spelled, None if labels is None else labels.tobytes())
            saver = Checkpoint(checkpoint, checkpoint_every, bigrams, settings)

        classes = classes or DEFAULT_CLASSES  # Needed from here on only if there are no labels yet
        if effort:
            labels = cheap_start(graph, classes, team, progress, saver) if labels is None else labels
            labels = exchange.anneal(labels, effort, saver)
            clusters = assemble(bigrams, labels, partial(build_tree_quickly, team=team, progress=progress))
        elif labels is not None:
            clusters = assemble(bigrams, labels, partial(build_tree, team=team, progress=progress))
        else:
            clusters = _greedy(bigrams, graph, classes, full_tree == "merges", team, progress, saver)
    if full_tree is True:
        clusters = replace(clusters, suffixes=balanced_suffixes(graph, clusters.labels, progress))
    if saver:
        saver.discard()
    return replace(clusters, spelled=spelled)


def flat_labels(
    bigrams: BigramCounts,
    classes: int,
    effort: int | None,
    spelling: bool,
    seed: int,
    threads: int,
    progress: Progress,
) -> np.ndarray:
    """The class of each of the counts' words, which are by falling count. No tree is built.

    `effort` is 1 to 3, or None for no annealing: a few plain passes then settle the start.
    """
    check_classes(classes)
    check_size(bigrams, classes)
    graph = build_graph(bigrams)
    with Team(threads) as team:
        spelled = spelling and has_spelling(bigrams.words)
        priors_of = spelling_priors(bigrams.words, team) if spelled else no_priors
        exchange = Exchange(graph, team, priors_of, seed, progress)
        start = cheap_start(graph, classes, team, progress, None)
        if effort is None:
            return exchange.settle(start, np.arange(start.size), _QUICK_ROUNDS)
        return exchange.anneal(start, effort)


def _greedy(
    bigrams: BigramCounts,
    graph: Graph,
    classes: int,
    below: bool,
    team: Team,
    progress: Progress,
    saver: Checkpoint | None,
) -> Clustering:
    """Brown's own result: the window's classes, and its closing merges as the tree."""
    merger = Merger(graph, classes, team, pooled=not bigrams.stream)
    merger.take_words(progress, saver)
    merger.close(progress)
    whole = merger.tree()
    nodes, labels = np.unique(whole.owners(classes), return_inverse=True)
    clusters = assemble(bigrams, labels, lambda _: whole.top(nodes))
    if not below:
        return clusters
    suffixes = [path[len(top) :] for path, top in zip(whole.paths(), clusters.paths, strict=False)]
    return replace(clusters, suffixes=suffixes)
