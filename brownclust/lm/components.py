"""Estimates a text's components, side by side.

A component is asked for by its labels (see `classes`), and the word model by None.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from brownclust.lm.estimate.kneser_ney import estimate
from brownclust.lm.estimate.ngrams import Workshop
from brownclust.lm.estimate.pruning import RANKING_BYTES, Candidates
from brownclust.lm.jobs import side_by_side
from brownclust.lm.mixing.component import Component, class_component
from brownclust.lm.plan import Plan
from brownclust.lm.sizing import Offer
from brownclust.lm.store.packing import FINE
from brownclust.lm.store.table import Table
from brownclust.lm.training_text import TrainingText
from brownclust.runtime.progress import Progress

Labels = np.ndarray | None
_MIXED_CLASS_PRECISION = 3
"""Bits kept of each value of a mixture's class models, whose errors cancel out."""
_BYTES_A_CANDIDATE = 1.5
"""So there are over twice as many candidates as could fit, if one component took the whole file."""
_LEAST_CANDIDATES = 3_000_000
_COUNTING_BYTES = 100 << 20
"""About the memory in which one thread counts and packs."""


def _complete(counts: np.ndarray, labels: Labels, table: Table) -> Component:
    return Component(table) if labels is None else class_component(table, labels, counts)


def _emission_counts(text: TrainingText) -> np.ndarray:
    """A word of the vocabulary that was never seen gets as much of its class as one seen once."""
    return np.maximum(text.counts[: text.symbols], 1)


def estimated(text: TrainingText, classes: Sequence[Labels], plan: Plan) -> list[Component]:
    """Pruned by counts alone."""
    counts = _emission_counts(text)

    def component(labels: Labels, threads: int, progress: Progress) -> Component:
        of_classes = labels is not None
        precision = _MIXED_CLASS_PRECISION if of_classes and plan.kind == "mix" else FINE
        workshop = Workshop(plan.allowance, threads, progress)
        table = estimate(text.as_symbols(labels), plan.thresholds(of_classes), workshop, precision)
        return _complete(counts, labels, table)

    return side_by_side(
        component, classes, plan.threads_for(_COUNTING_BYTES), plan.progress, "counting n-grams"
    )


def offered(text: TrainingText, classes: Sequence[Labels], size: int, plan: Plan) -> list[Offer]:
    """To be pruned further, for a file of `size` bytes."""
    counts, most = _emission_counts(text), max(_LEAST_CANDIDATES, int(size / _BYTES_A_CANDIDATE))

    def offer(labels: Labels, threads: int, progress: Progress) -> Offer:
        workshop = Workshop(plan.allowance, threads, progress)
        candidates = Candidates(text.as_symbols(labels), plan.thresholds(labels is not None), most, workshop)
        return Offer(candidates, partial(_complete, counts, labels))

    ranking_bytes = RANKING_BYTES * min(most, text.tokens * plan.order)
    threads = plan.threads_for(max(_COUNTING_BYTES, ranking_bytes))
    return side_by_side(offer, classes, threads, plan.progress, "counting n-grams")
