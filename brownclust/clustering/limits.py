"""Refuses impossible requests before the long work."""

import numpy as np

from brownclust.clustering.window import BYTES_PER_PAIR, MAX_CLASSES, MAX_TOKENS
from brownclust.corpus.counts import BigramCounts
from brownclust.errors import BrownclustError, at_least
from brownclust.machine import memory_size

_BYTES_PER_BIGRAM = 48


def check_classes(classes: int) -> None:
    """Refuse a number of classes whose tables cannot be held."""
    at_least("-c", classes, 2)
    most = min(MAX_CLASSES, int((memory_size() / BYTES_PER_PAIR) ** 0.5))
    if classes > most:
        raise BrownclustError(
            f"{classes:,} classes need {BYTES_PER_PAIR * classes**2 / 2**30:,.1f} GB of tables, "
            f"and this machine's limit is {most:,} classes; lower -c"
        )


def check_size(bigrams: BigramCounts, classes: int) -> None:
    """Refuse counts that cannot be clustered here."""
    if bigrams.counts.sum(dtype=np.float64) > MAX_TOKENS:
        raise BrownclustError(f"the counts hold over {MAX_TOKENS:,} tokens; give fewer count files")
    if (needed := _BYTES_PER_BIGRAM * bigrams.pairs.size + BYTES_PER_PAIR * classes**2) > memory_size():
        raise BrownclustError(
            f"{bigrams.pairs.size:,} bigrams in {classes:,} classes need {needed / 2**30:,.1f} GB, "
            f"and there are {memory_size() / 2**30:,.1f}; raise --min-count, or lower --max-vocab or -c"
        )
