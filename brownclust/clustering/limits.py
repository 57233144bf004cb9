"""Refuses impossible requests before the long work."""

import numpy as np

from brownclust.clustering.merge.window import BYTES_PER_PAIR, MAX_CLASSES, MAX_TOKENS
from brownclust.corpus.counts import BigramCounts
from brownclust.errors import BrownclustError, at_least
from brownclust.runtime.machine import check_room

_BYTES_PER_BIGRAM = 48


def check_classes(classes: int) -> None:
    """Refuse a number of classes whose tables cannot be held."""
    at_least("-c", classes, 2)
    if classes > MAX_CLASSES:
        raise BrownclustError(f"{classes:,} classes are over the limit of {MAX_CLASSES:,}; lower -c")
    check_room(BYTES_PER_PAIR * classes**2, f"comparing {classes:,} classes", "lower -c")


def check_size(bigrams: BigramCounts, classes: int) -> None:
    """Refuse counts that cannot be clustered here."""
    if bigrams.counts.sum(dtype=np.float64) > MAX_TOKENS:
        raise BrownclustError(f"the counts hold over {MAX_TOKENS:,} tokens; give fewer count files")
    check_room(
        _BYTES_PER_BIGRAM * bigrams.pairs.size + BYTES_PER_PAIR * classes**2,
        f"clustering {bigrams.pairs.size:,} bigrams in {classes:,} classes",
        "raise --min-count, or lower --max-vocab or -c",
    )
