"""SRILM's classes file: `CLASS-00001 p word` rows."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np

from brownclust.classes.clustering import Clustering


def class_name(label: int) -> str:
    """Numbered from 1, as `ngram-class` does."""
    return f"CLASS-{label + 1:05d}"


def expansion_lines(rows: Iterable[tuple[str, float, str]]) -> Iterator[str]:
    """From (class, P(word | class), word). p is always written, or SRILM takes a numeric word for it."""
    return (f"{name} {probability:.9g} {word}\n" for name, probability, word in rows)


def srilm_lines(clusters: Clustering) -> Iterator[str]:
    """p is the word's share of its class's count. A class with no counts is shared equally."""
    if not clusters.counts.any():
        logging.getLogger("brownclust").warning(
            "%s holds no counts, so a class's words are equally likely; pass --corpus TEXT.", clusters.source
        )
    for label, places in enumerate(clusters.members):
        counts = clusters.counts[places]
        shares = counts / counts.sum(dtype=float) if counts.any() else np.full(places.size, 1 / places.size)
        words = [clusters.words[place] for place in places.tolist()]
        yield from expansion_lines(zip([class_name(label)] * len(words), shares.tolist(), words, strict=True))
