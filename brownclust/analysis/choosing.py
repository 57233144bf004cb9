"""Chooses the number of classes by the perplexity of held-out text at each cut of the tree."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.objective import class_bigrams
from brownclust.clustering.recount import count_for
from brownclust.corpus.counts import BigramCounts, pack_pairs, sum_equal, unpack_pairs
from brownclust.corpus.reading import (
    FIRST_WORD,
    POOL,
    Corpus,
    Counting,
    CountOptions,
    Reading,
)
from brownclust.formats.plot import line_plot
from brownclust.runtime.keywords import keywords
from brownclust.runtime.progress import silent

_DISCOUNT = 0.75
_TOLERANCE = 1.01


@dataclass(frozen=True, eq=False)
class Curve:
    """Held-out perplexity of the class bigram model at every cut."""

    classes: np.ndarray
    """2 to C."""
    perplexities: np.ndarray
    tokens: int
    """Held-out tokens scored, end marks included."""
    oov: int
    """Held-out tokens left out because they have no class."""

    @property
    def recommended(self) -> int:
        """The fewest classes that come within 1% of the least perplexity."""
        return int(self.classes[np.argmax(self.perplexities <= _TOLERANCE * self.perplexities.min())])

    @property
    def still_falling(self) -> bool:
        """Whether the last tenth of the classes still helped, so that a larger C may do better."""
        return bool(
            self.recommended > 0.9 * self.classes[-1] or self.perplexities.argmin() == self.classes.size - 1
        )

    def landmarks(self) -> dict[int, float]:
        """The perplexity at round numbers of classes, at the recommended one, and at the most."""
        round_numbers = {step * 10**power // 10 for power in range(5) for step in (10, 15, 20, 30, 50, 70)}
        shown = round_numbers | {self.recommended, self.classes[-1]}
        points = zip(self.classes.tolist(), self.perplexities.tolist(), strict=True)
        return {classes: perplexity for classes, perplexity in points if classes in shown}

    def plot(self) -> str:
        """An SVG document."""
        points = self.landmarks()
        series = {
            "held-out text": list(points.items()),
            "recommended": [(self.recommended, points[self.recommended])],
        }
        return line_plot(series, "Class bigram perplexity at each cut", "Classes", "Perplexity", log_x=True)


class _ClassModel:
    """P(b | a) by absolute discounting, backing off to b's share, as classes are merged."""

    def __init__(self, train: BigramCounts, held_out: BigramCounts) -> None:
        self.sizes = train.unigrams.astype(np.float64)
        self.counts = np.zeros((self.sizes.size, self.sizes.size))
        self.counts[unpack_pairs(train.pairs)] = train.counts
        self.kinds = np.count_nonzero(self.counts, axis=1)
        self.left, self.right = (ids.astype(np.intp) for ids in unpack_pairs(held_out.pairs))
        self.weights = held_out.counts

    def log_likelihood(self) -> float:
        """Σ log P(b | a) / n(b), over the held-out pairs that end in a class or a boundary."""
        left, right, sizes = self.left, self.right, self.sizes
        share = sizes[right] / sizes.sum()
        seen = np.maximum(self.counts[left, right] - _DISCOUNT, 0) + _DISCOUNT * self.kinds[left] * share
        chance = np.divide(seen, sizes[left], out=share, where=sizes[left] > 0)
        scored = right != POOL
        return float(np.sum(self.weights[scored] * np.log(chance[scored] / sizes[right[scored]])))

    def merge(self, kept: int, gone: int, tidy: bool) -> None:
        counts = self.counts
        self.kinds -= (counts[:, kept] > 0) & (counts[:, gone] > 0)
        for table in (counts, counts.T, self.sizes):
            table[kept] += table[gone]
            table[gone] = 0
        self.kinds[kept] = np.count_nonzero(counts[kept])
        self.left[self.left == gone], self.right[self.right == gone] = kept, kept
        if tidy:
            pairs, self.weights = sum_equal(pack_pairs(self.left, self.right), self.weights)
            self.left, self.right = (ids.astype(np.intp) for ids in unpack_pairs(pairs))


@keywords
def choose_classes(
    clusters: Clustering, held_out: Corpus | BigramCounts, **options: Unpack[CountOptions]
) -> Curve:
    """Score held-out text at every cut. Unknown words serve as context but are not predicted."""
    train, tree, progress = clusters.bigrams, clusters.merge_order(), options.get("progress", silent)
    counts, _ = count_for(clusters, held_out, Reading.of(options, clusters), Counting.of(options))
    if counts.stream != train.stream:
        raise counts.mismatch(
            "the held-out text", f"{clusters.source} with", train.normalisation, train.stream
        )
    # A word that the clusters' own corpus lacks has no probability, so it is unknown too.
    test = counts.over(
        [word if count else "" for word, count in zip(clusters.words, clusters.counts, strict=True)]
    )
    model = _ClassModel(*(class_bigrams(side, clusters.labels, clusters.classes) for side in (train, test)))
    scored = (test.unigrams > 0) & (np.arange(test.unigrams.size) != POOL)
    words = float(np.sum(test.unigrams[scored] * np.log(train.unigrams[scored])))
    slots, likelihoods = list(range(FIRST_WORD, FIRST_WORD + clusters.classes)), []
    for done, (zero, one) in enumerate(tree.merges.tolist()):
        likelihoods.append(words + model.log_likelihood())
        model.merge(slots[zero], slots[one], tidy=done % 50 == 49)
        slots.append(slots[zero])
        progress("scoring cuts", done, clusters.classes)
    tokens = int(test.unigrams[scored].sum())
    perplexities = np.exp(-np.array(likelihoods[::-1]) / tokens)
    return Curve(np.arange(2, clusters.classes + 1), perplexities, tokens, int(test.unigrams[POOL]))
