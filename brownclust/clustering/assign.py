"""Adds a new corpus's unseen words to existing classes."""

from dataclasses import replace
from itertools import compress

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.classes.vectors import vector_axes
from brownclust.clustering.exchange.priors import spelling_priors
from brownclust.clustering.exchange.reassign import Exchange
from brownclust.clustering.graph import build_graph
from brownclust.clustering.guessing import Guesser
from brownclust.clustering.recount import count_for, with_counts
from brownclust.clustering.spelling import has_spelling
from brownclust.clustering.team import Team
from brownclust.corpus.counting import Counter
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import FIRST_WORD, Corpus, Counting, Reading
from brownclust.runtime.machine import thread_count

_LOYALTY = 4.0
"""What a new word's contexts must gain, in nats, to take it from the class that a look-up gave it before."""
_FEWEST_TO_LEAVE_TWIN = 20
"""With fewer tokens than this, a word's lower-case form says more about it than its own contexts do."""


def _by_spelling(clusters: Clustering, words: list[str], exchange: Exchange) -> np.ndarray:
    """Each new word starts where features had it, and a trained tagger expects it. It needs reason to leave.

    Features give an unseen word the class of its lower-case form, or else a guess.
    """
    new = words[len(clusters) :]
    expected = clusters.labels_of([word.lower() for word in new], clusters.normalisation)
    guessed = expected < 0
    guesser = Guesser(clusters.words, clusters.labels, clusters.names)
    expected[guessed] = guesser.guess(list(compress(new, guessed))).labels
    labels = np.concatenate([clusters.labels, expected])

    priors = spelling_priors(words, exchange.team)(labels, clusters.classes)
    loyal = priors._replace(at_home=priors.at_home + np.float32(_LOYALTY))
    common = exchange.graph.unigrams[FIRST_WORD + len(clusters) :] >= _FEWEST_TO_LEAVE_TWIN
    movable = len(clusters) + np.flatnonzero(guessed | common)
    return replace(exchange, priors_of=lambda *_: loyal).settle(labels, movable, rounds=1)


def assign(
    clusters: Clustering,
    corpus: Corpus | BigramCounts,
    min_count: int,
    reading: Reading,
    counting: Counting,
    spelling: bool = True,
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
    with Team(thread_count(counting.threads)) as team:
        exchange = Exchange(build_graph(both), team, progress=counting.progress)
        if spelling and unseen.size and has_spelling(words):
            labels = _by_spelling(clusters, words, exchange)
        else:
            labels = exchange.place(np.concatenate([clusters.labels, np.full(unseen.size, -1, np.int32)]))
    suffixes = None if clusters.suffixes is None else clusters.suffixes + [""] * unseen.size
    grown = replace(clusters, words=words, labels=labels, suffixes=suffixes, axes=vector_axes(clusters))
    return with_counts(grown, both, counting.progress, team.threads)
