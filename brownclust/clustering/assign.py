"""Adds a new corpus's unseen words to existing classes."""

from dataclasses import replace

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.exchange.reassign import PLAIN, reassign
from brownclust.clustering.graph import build_graph
from brownclust.clustering.recount import count_for, with_counts
from brownclust.corpus.counting import Counter
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import FIRST_WORD, Corpus, Counting, Reading
from brownclust.runtime.machine import thread_count


def assign(
    clusters: Clustering, corpus: Corpus | BigramCounts, min_count: int, reading: Reading, counting: Counting
) -> Clustering:
    old = clusters.bigrams
    new, known = count_for(clusters, corpus, reading, counting)
    if (new.normalisation, new.stream) != (old.normalisation, old.stream):
        raise new.mismatch("the corpus", f"{clusters.source} with", old.normalisation, old.stream)
    counts = new.unigrams[FIRST_WORD:]
    unseen = np.flatnonzero((known < 0) & (counts >= min_count))
    words = clusters.words + [
        new.words[place] for place in unseen[np.argsort(-counts[unseen], kind="stable")]
    ]
    counter = Counter(Reading(old.normalisation, old.stream))
    counter.add_counts(old)
    counter.add_counts(new.over(words))
    both = counter.result()
    labels = np.concatenate([clusters.labels, np.full(unseen.size, -1, np.int32)])
    threads, progress = thread_count(counting.threads), counting.progress
    if unseen.size:
        labels, _ = reassign(
            build_graph(both), labels, PLAIN, 0, threads, np.flatnonzero(labels < 0), progress
        )
    suffixes = None if clusters.suffixes is None else clusters.suffixes + [""] * unseen.size
    return with_counts(replace(clusters, words=words, labels=labels, suffixes=suffixes), both, progress)
