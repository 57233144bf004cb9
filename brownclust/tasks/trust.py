"""Keeping clusters from doing harm.

Clusters that have seen the labelled text look more reliable in training than they are on new text, and the
other features are then left undertrained. So a model forgets the words that the clusters may know only from
that text. And a linear model is trained both without the clusters and with them: its *trust* is the share
that the second set of weights has in the blend of the two.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.tasks.protocol import VECTOR_UNIT, Sentence, Training
from brownclust.tasks.settings import setting

LEVELS = (1.0, 0.8, 0.6, 0.4, 0.2, 0.0)
"""The trusts that are tried. Of equally good ones, the first is taken."""
_PARTS, _MOST_TRIALS = 5, 2
_ENOUGH_TOKENS, _MOST_TOKENS = 2500, 100_000
"""No further part is held out once they add up to the first. A trial takes a sample of at most the second."""
_STRAY_SHARE = 0.01
"""A corpus may hold k copies of the training set if all but this share of the words are k times as common."""


def trust_setting() -> Any:
    return setting(
        None,
        "How far to rely on the clusters, from 0 to 1. By default the best on --dev, or else on held-out "
        "training sentences.",
        least=0,
        most=1,
        kind=float,
    )


def blend(plain: np.ndarray, clustered: np.ndarray, trust: float) -> np.ndarray:
    return (1 - trust) * plain + trust * clustered


def best_level(errors: np.ndarray, what: str) -> float:
    """The one of LEVELS that has the least error."""
    trust = LEVELS[errors.argmin()]
    logging.getLogger("brownclust").info("Trust in the clusters, for %s: %g.", what, trust)
    return trust


def _parts(sentences: Sequence[Sentence]) -> list[slice]:
    """Runs of sentences, since neighbours share their rare words."""
    ends = [len(sentences) * part // _PARTS for part in range(_PARTS + 1)]
    return [slice(start, end) for start, end in pairwise(ends) if start < end]


def trials(sentences: Sequence[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """Sentences to train on, and others to score on."""
    stride = 1 + sum(len(sentence.words) for sentence in sentences) // _MOST_TOKENS
    sample, tokens = list(sentences[::stride]), 0
    for part in reversed(_parts(sample)[-_MOST_TRIALS:] if len(sample) > 1 else []):
        yield sample[: part.start] + sample[part.stop :], sample[part]
        if (tokens := tokens + sum(len(sentence.words) for sentence in sample[part])) >= _ENOUGH_TOKENS:
            return


def _independent_words(clusters: Clustering, sentences: Sequence[Sentence]) -> np.ndarray:
    """The places of the clustered words that a model may use.

    A word is left out if it occurs in only one part of the training set, and the corpus's copies of that set
    account for its whole count. Training then meets words without a class about as often as new text will.
    No class is emptied.
    """
    if np.ptp(clusters.counts) == 0:  # A class file without real counts
        return np.arange(len(clusters))
    seen, parts = np.zeros(len(clusters), np.int64), np.zeros(len(clusters), np.int64)
    for part in _parts(sentences):
        tally = Counter(word for sentence in sentences[part] for word in sentence.words)
        places = np.array(
            [-1 if (place := clusters.find(word)) is None else place for word in tally], np.intp
        )
        counts = np.bincount(places + 1, list(tally.values()), len(clusters) + 1)[1:].astype(np.int64)
        seen += counts
        parts += counts > 0
    multiples = clusters.counts[seen > 0] // seen[seen > 0]
    copies = max(np.quantile(multiples, _STRAY_SHARE, method="lower"), 1) if multiples.size else 1
    kept = (parts != 1) | (clusters.counts != copies * seen)
    kept[np.unique(clusters.labels, return_index=True)[1]] = True
    return np.flatnonzero(kept)


def with_clusters(training: Training, clusters: Clustering) -> Training:
    """The training, given as much of these clusters as is safe to use."""
    from brownclust.features.vectors import entry_vectors  # Running a model needs no SciPy.

    places = _independent_words(clusters, training.sentences)
    numbers = places.tolist()
    kept = replace(
        clusters,
        words=[clusters.words[place] for place in numbers],
        counts=clusters.counts[places],
        labels=clusters.labels[places],
        suffixes=clusters.suffixes and [clusters.suffixes[place] for place in numbers],
        fetch_bigrams=None,
        axes=None,
    )

    @cache
    def vectors() -> np.ndarray | None:
        if clusters.fetch_bigrams is None:
            return None
        return np.rint(entry_vectors(clusters, places) * VECTOR_UNIT).astype(np.int8)

    return replace(training, clusters=kept, vectors=vectors)
