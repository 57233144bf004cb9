"""Seeded texts, and slow definitions to hold the fast code to."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from brownclust.corpus.counts import unpack_pairs

EDGE, POOLED = ("boundary",), ("pool",)


def random_sentences(seed, words=20, sentences=60, longest=9):
    """Zipfian words, with repeats side by side and one-word lines."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(1, words + 1)
    result = []
    for _ in range(sentences):
        tokens = rng.choice(words, rng.integers(1, longest + 1), p=shares / shares.sum())
        result.append([f"w{token}" for token in np.repeat(tokens, 1 + (rng.random(tokens.size) < 0.15))])
    return result


def planted_sentences(seed, classes=6, per_class=8, sentences=600):
    """Words named c<class>_<number>, where a class is nearly always followed by one of the next two."""
    rng = np.random.default_rng(seed)
    result = []
    for _ in range(sentences):
        labels = np.cumsum(rng.choice([1, 1, 1, 2], rng.integers(3, 12))) % classes
        result.append([f"c{label}_{rng.integers(per_class)}" for label in labels])
    return result


def write(path, sentences):
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), encoding="utf-8")
    return path


def slow_pairs(sentences, stream=False):
    """Adjacent tokens. With `stream` there are no boundaries."""
    edge = [] if stream else [EDGE]
    return Counter(pairwise(edge + [token for words in sentences if words for token in [*words, *edge]]))


def slow_ami(sentences, classes, stream=False):
    """The definition, in bits, for a dict of words' classes."""
    pairs, left, right = Counter(), Counter(), Counter()
    for pair, count in slow_pairs(sentences, stream).items():
        a, b = (EDGE if word == EDGE else classes.get(word, POOLED) for word in pair)
        pairs[a, b] += count
        left[a] += count
        right[b] += count
    total = pairs.total()
    return sum(n * math.log2(n * total / left[a] / right[b]) for (a, b), n in pairs.items()) / total


def spelled(counts):
    """BigramCounts as a Counter like `slow_pairs`'s."""
    names = [EDGE, POOLED, *counts.words]
    rows = zip(*unpack_pairs(counts.pairs), counts.counts.tolist(), strict=True)
    return Counter({(names[a], names[b]): count for a, b, count in rows})


def paths_of(clusters):
    return dict(zip(clusters.words, clusters.paths, strict=True))
