"""The objective: the average mutual information of adjacent classes.

Brown et al. 1992 show in section 3 that the classes which maximise it give the likeliest class bigram model.
"""

import math
from dataclasses import replace

import numpy as np

from brownclust.clustering.information import f_table, g
from brownclust.corpus.counts import BigramCounts, pack_pairs, unpack_pairs
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD
from brownclust.runtime.jit import inline, lean

_CELLS_PER_PAIR = 2
"""Up to this size, adding into a table of all pairs of classes beats sorting the bigrams."""


def slots_of(labels: np.ndarray) -> np.ndarray:
    """Each symbol's slot: the boundary's and the pool's own, then each word's class, or the pool for −1."""
    return np.concatenate([np.arange(FIRST_WORD), labels + FIRST_WORD]).astype(np.int32)


def informative_pairs(bigrams: BigramCounts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The left ids, right ids and counts that mutual information covers: under `stream`, no boundary's."""
    left, right = unpack_pairs(bigrams.pairs)
    kept = (left != BOUNDARY) & (right != BOUNDARY) if bigrams.stream else slice(None)
    return left[kept], right[kept], bigrams.counts[kept]


@lean
def _add_pairs(
    left: np.ndarray, right: np.ndarray, counts: np.ndarray, slots: np.ndarray, table: np.ndarray
) -> None:
    for at in range(counts.size):
        table[slots[left[at]], slots[right[at]]] += counts[at]


def class_bigrams(bigrams: BigramCounts, labels: np.ndarray, classes: int) -> BigramCounts:
    """The counts with each word replaced by its class; a word labelled −1 goes to the pool."""
    size = FIRST_WORD + classes
    if size**2 > _CELLS_PER_PAIR * bigrams.pairs.size:
        pairs, counts = bigrams.relabel(slots_of(labels))
    else:
        table = np.zeros((size, size), np.int64)
        _add_pairs(*unpack_pairs(bigrams.pairs), bigrams.counts, slots_of(labels), table)
        cells = np.nonzero(table)
        pairs, counts = pack_pairs(*cells), table[cells]
    return replace(bigrams, words=list(map(str, range(classes))), pairs=pairs, counts=counts)


def mutual_information(bigrams: BigramCounts) -> float:
    """I = Σ p(a,b) log₂ p(a,b) / (p(a) p(b)) over adjacent symbols, each p from the counts of pairs."""
    left, right, counts = informative_pairs(bigrams)
    counts = counts.astype(np.float64)
    total = counts.sum()
    expected = np.bincount(left, counts)[left] * np.bincount(right, counts)[right]
    return float(np.sum(counts * np.log2(counts * total / expected)) / total) if total else 0.0


@inline
def _pool(kept: np.ndarray, gone: np.ndarray, table: np.ndarray) -> float:
    """Move one line of counts onto another. Returns the sum of their g."""
    gain = 0.0
    for at in range(kept.size):
        if gone[at] > 0:
            gain += g(table, kept[at], gone[at])
            kept[at] += gone[at]
            gone[at] = 0
    return gain


@lean
def _merge_loss(counts: np.ndarray, totals: np.ndarray, kept: int, gone: int, table: np.ndarray) -> float:
    """Merge two slots, and return the paper's L in nats times bigrams."""
    spread = _pool(totals[:, kept], totals[:, gone], table)
    rows = _pool(counts[kept], counts[gone], table)
    return spread - rows - _pool(counts[:, kept], counts[:, gone], table)


def merge_losses(by_class: BigramCounts, merges: np.ndarray) -> np.ndarray:
    """What each of these merges of classes takes from `mutual_information`, in bits."""
    left, right, pair_counts = informative_pairs(by_class)
    counts = np.zeros((by_class.unigrams.size,) * 2, np.int64)
    counts[left, right] = pair_counts
    totals, table = np.stack([counts.sum(1), counts.sum(0)]), f_table(int(by_class.unigrams.sum()))
    slots, losses = list(range(FIRST_WORD, len(counts))), []
    for zero, one in merges.tolist():
        losses.append(_merge_loss(counts, totals, slots[zero], slots[one], table))
        slots.append(slots[zero])
    return np.array(losses) / (math.log(2) * max(1, pair_counts.sum()))
