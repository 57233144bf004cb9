"""The classes of a model's class components: clustered from its text, or cut from given clusters.

Each set of classes is (V,) uint32 *labels*: every word id's class symbol, where BOUNDARY and POOL stand for
themselves. Several sets are listed from the coarsest to the finest.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.pipeline import cluster, flat_labels
from brownclust.clustering.recount import with_counts
from brownclust.corpus.counts import BigramCounts, pack_pairs, sum_equal, unpack_pairs
from brownclust.corpus.reading import FIRST_WORD
from brownclust.corpus.runs import Run, merge_runs
from brownclust.errors import BrownclustError
from brownclust.lm.jobs import side_by_side
from brownclust.lm.plan import Plan
from brownclust.lm.training_text import TrainingText
from brownclust.runtime.progress import Progress, silent

SIZES = (50, 100, 140, 200, 300, 450, 700, 1000)
LARGE_TEXT_SIZES = (100, 300, 1000)
LARGE_TEXT = 15_000_000
"""Past this many tokens a class model adds less, and costs much more."""
_CUT_SIZES = (12, 25, *SIZES)
_CLEARLY_COARSER = 0.8
"""A cut of given clusters is worth having if it has under this share of their classes."""
_MOST_CLUSTERED_WORDS = 60_000
_MOST_CLUSTERED_TOKENS = 100_000_000
_CLUSTERING_BYTES = 50
"""About the memory that clustering takes for each distinct bigram."""
_NOTABLE_MISSING_PERCENT = 10


def _as_labels(classes: np.ndarray) -> np.ndarray:
    """From each word's class. Words of class −1 make up one last class, and unused classes make none."""
    dense = np.unique(classes.astype(np.uint32), return_inverse=True)[1]
    return np.concatenate([np.arange(FIRST_WORD), FIRST_WORD + dense]).astype(np.uint32)


def _bigrams(text: TrainingText, chosen: np.ndarray, gaps: Sequence[int], plan: Plan) -> list[BigramCounts]:
    memory = plan.half_memory // len(gaps)
    return side_by_side(
        lambda gap, *_: text.bigrams(chosen, gap, memory),
        gaps,
        plan.threads,
        plan.progress,
        "counting bigrams",
    )


def _views(text: TrainingText, chosen: np.ndarray, count: int, plan: Plan) -> list[BigramCounts]:
    """Counts over the chosen words, for `count` clusterings from the finest to the coarsest.

    A mixture gains from classes that differ, so they take turns: bigram counts damped to their square roots,
    which heeds the variety of a word's neighbours; plain ones; and those with neighbours two away added.
    """
    plain, *distant = _bigrams(text, chosen, [1, 2] if count > 2 else [1], plan)
    if plan.kind != "mix":
        return [plain] * count
    views = [replace(plain, counts=np.ceil(np.sqrt(plain.counts)).astype(np.int64)), plain]
    for far in distant:
        pairs, counts = merge_runs(Run(plain.pairs, plain.counts), Run(far.pairs, far.counts))
        views.append(replace(plain, pairs=pairs, counts=counts))
    return [views[number % len(views)] for number in range(count)]


def _default_sizes(text: TrainingText, counts: np.ndarray, plan: Plan) -> list[int]:
    """They shrink in proportion if the finest would have under two repeated words a class."""
    sizes = LARGE_TEXT_SIZES if text.tokens > LARGE_TEXT else SIZES
    seen, repeated = int(np.count_nonzero(counts)), int(np.count_nonzero(counts > 1))
    scale = min(1, repeated / 2 / sizes[-1])
    return [min(seen, max(2, round(size * scale))) for size in (sizes if plan.kind == "mix" else sizes[-1:])]


def _clustered(
    bigrams: BigramCounts, size: int, effort: int | None, seed: int, threads: int, progress: Progress
) -> np.ndarray:
    """The class of each of the counts' words."""
    if size < 2:
        return np.zeros(len(bigrams.words), np.int32)
    if effort == 0:
        merged = cluster(bigrams, size, effort=0, threads=threads, progress=progress)
        return merged.labels_of(bigrams.words, bigrams.normalisation)
    return flat_labels(bigrams, size, effort, True, seed, threads, progress)


def clustered_classes(text: TrainingText, plan: Plan) -> list[np.ndarray]:
    """Classes of each of the plan's sizes, or of sizes to suit the text. The rarest words share one class."""
    text = text.sample(_MOST_CLUSTERED_TOKENS)
    counts = text.counts[FIRST_WORD : text.symbols]
    seen = int(np.count_nonzero(counts))
    sizes = sorted(set(plan.sizes or _default_sizes(text, counts, plan)), reverse=True)
    if sizes[0] > seen:
        raise BrownclustError(
            f"{seen:,} words to cluster, fewer than {sizes[0]:,} classes; lower -c or give more text"
        )
    chosen = np.argsort(-counts, kind="stable")[: min(seen, _MOST_CLUSTERED_WORDS)]
    rare_classes = int(chosen.size < counts.size)
    # Annealing a large text would take most of the training's time, and gain a mixture almost nothing.
    effort = None if plan.effort == 1 and plan.kind == "mix" and text.tokens > LARGE_TEXT else plan.effort

    def labels(job: tuple[BigramCounts, int], threads: int, progress: Progress) -> np.ndarray:
        (bigrams, size), classes = job, np.full(counts.size, -1)
        classes[chosen] = _clustered(bigrams, size - rare_classes, effort, plan.seed, threads, progress)
        return _as_labels(classes)

    views = _views(text, chosen, len(sizes), plan)
    threads = plan.threads_for(_CLUSTERING_BYTES * max(view.pairs.size for view in views))
    jobs = list(zip(views, sizes, strict=True))
    return side_by_side(labels, jobs, threads, plan.progress, "clustering")[::-1]


def _note_missing(text: TrainingText, clusters: Clustering, missing: np.ndarray) -> None:
    counts = text.counts[FIRST_WORD : text.symbols]
    if not counts[~missing].any():
        raise BrownclustError(f"{clusters.source} has no word of the corpus; check both files and their case")
    if missing.any():
        percent = 100 * counts[missing].sum() / counts.sum()
        logging.getLogger("brownclust").log(
            logging.WARNING if percent > _NOTABLE_MISSING_PERCENT else logging.INFO,
            "%s lacks %s of the corpus's words (%.1f%% of its tokens); they share one more class.",
            clusters.source,
            f"{missing.sum():,}",
            percent,
        )


def _cut_sizes(text: TrainingText, classes: int) -> list[int]:
    """For a mixture: the clusters whole, and cut to give about as many class models as by default."""
    coarser = [size for size in _CUT_SIZES if size < _CLEARLY_COARSER * classes]
    if text.tokens > LARGE_TEXT:
        near, far = classes / 3, classes / 10  # As LARGE_TEXT_SIZES are spaced
        limits = [limit for limit in (far, near) if limit >= _CUT_SIZES[0]]
        coarser = [max(size for size in coarser if size <= limit) for limit in limits]
    most_cuts = len(SIZES) - 1
    return [*coarser[-most_cuts:], classes]


def given_classes(text: TrainingText, clusters: Clustering, plan: Plan) -> list[np.ndarray]:
    """The clusters cut at the plan's sizes; by default whole, and for a mixture at smaller sizes too."""
    missing = clusters.labels_of(text.words, text.normalisation) < 0
    _note_missing(text, clusters, missing)
    sizes = plan.sizes or (_cut_sizes(text, clusters.classes) if plan.kind == "mix" else [clusters.classes])
    if clusters.tree is None and min(sizes) < clusters.classes:
        [bigrams] = _bigrams(text.sample(_MOST_CLUSTERED_TOKENS), np.flatnonzero(~missing), [1], plan)
        clusters = with_counts(clusters, bigrams.over(clusters.words), silent)
    cuts = {}  # By number of classes, since cuts that differ only in unused words are the same here
    for size in sorted(sizes):
        labels = _as_labels(clusters.cut(size).labels_of(text.words, text.normalisation))
        cuts[labels.max()] = labels
    return list(cuts.values())


def _named_like(classes: np.ndarray, others: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Some words' `classes`, renamed one to one as the `others` that they share most tokens with."""
    pairs, shared = sum_equal(pack_pairs(classes, others), counts)
    ours, theirs = unpack_pairs(pairs[np.argsort(-shared, kind="stable")])
    names: dict[int, int] = {}
    free = set(theirs.tolist())
    for own, other in zip(ours.tolist(), theirs.tolist(), strict=True):
        if own not in names and other in free:
            names[own] = other
            free.remove(other)
    names.update(zip(sorted(set(ours.tolist()) - set(names)), sorted(free), strict=True))
    return np.array([names[own] for own in classes.tolist()])


def stand_in_classes(
    text: TrainingText, clusters: Clustering, given: Sequence[np.ndarray], plan: Plan
) -> list[np.ndarray]:
    """Classes like the `given` cuts of `clusters`, but made from `text` alone.

    They have the same sizes and the nearest names, so what is learnt of one class holds for its namesake.
    """
    text = text.sample(_MOST_CLUSTERED_TOKENS)
    counts = text.counts[FIRST_WORD : text.symbols]
    chosen = np.flatnonzero((clusters.labels_of(text.words, text.normalisation) >= 0) & (counts > 0))
    ids, stand_ins = FIRST_WORD + chosen, [labels.copy() for labels in given]
    sizes = [np.unique(labels[ids]).size for labels in given]
    if sizes[-1] < 2:
        return stand_ins
    [bigrams] = _bigrams(text, chosen, [1], plan)
    fresh = cluster(
        bigrams,
        sizes[-1],
        effort=plan.effort,
        spelling=clusters.spelled,
        seed=plan.seed,
        threads=plan.threads,
        progress=plan.progress,
    )
    for labels, size in zip(stand_ins, sizes, strict=True):
        if size > 1:
            classes = fresh.cut(size).labels_of(bigrams.words, text.normalisation)
            labels[ids] = _named_like(classes, labels[ids], counts[chosen])
    return stand_ins
