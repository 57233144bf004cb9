"""From a corpus to a model: read it once, find classes, fit the weights, and estimate each component."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Corpus, Reading
from brownclust.corpus.sources import Source
from brownclust.corpus.tokens import Tokeniser
from brownclust.errors import BrownclustError, at_least
from brownclust.files.text import PathName
from brownclust.formats.loading import load_clusters
from brownclust.lm.classes import clustered_classes, given_classes
from brownclust.lm.estimate.kneser_ney import estimate
from brownclust.lm.mixing.component import Component, class_component
from brownclust.lm.mixing.evidence import Evidence, factor_columns
from brownclust.lm.mixing.fitting import fit_factors, fit_weights
from brownclust.lm.mixing.mixture import Mixture, cues_of
from brownclust.lm.model import Model
from brownclust.lm.text import Text, hold_out, pool_unknown, read_whole, text_sources
from brownclust.runtime.machine import check_room
from brownclust.runtime.progress import Progress

KINDS = ("word", "class", "mix")
MAX_ORDER = 10
MAX_CLASS_MODELS = 32
HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 250_000
_log = logging.getLogger("brownclust")


@dataclass(frozen=True)
class Plan:
    """The arguments of `LanguageModel.train`."""

    order: int
    kind: str
    clusters: Clustering | PathName | None
    sizes: Sequence[int]
    fixed_weights: bool
    effort: int
    seed: int
    threads: int
    progress: Progress

    def __post_init__(self) -> None:
        if not 1 <= self.order <= MAX_ORDER:
            raise BrownclustError(f"--order is {self.order}; give 1 to {MAX_ORDER}")
        if self.kind not in KINDS:
            raise BrownclustError(f"--kind is {self.kind}; give word, class or mix")
        if self.kind == "word" and (self.sizes or self.clusters is not None):
            raise BrownclustError("a word model has no classes; drop -c and --clusters, or change --kind")
        if len(self.sizes) > (most := MAX_CLASS_MODELS if self.kind == "mix" else 1):
            raise BrownclustError(
                f"-c gives {len(self.sizes)} sizes; --kind {self.kind} takes at most {most}"
            )
        for size in self.sizes:
            at_least("-c", size, 2)


def _classes(text: Text, plan: Plan) -> list[np.ndarray]:
    mixed = plan.kind == "mix"
    if isinstance(plan.clusters, Clustering):
        return given_classes(text, plan.clusters, plan.sizes, mixed)
    return clustered_classes(text, plan.sizes, mixed, plan.effort, plan.seed, plan.threads, plan.progress)


def _component(text: Text, labels: np.ndarray | None, plan: Plan) -> Component:
    ids, symbols, stage = text.ids, text.symbols, "counting word n-grams"
    if labels is not None:
        ids, symbols = labels[ids], int(labels.max()) + 1
        stage = f"counting n-grams of {symbols - FIRST_WORD} classes"
    table = estimate(
        ids, symbols, plan.order, plan.threads, lambda done: plan.progress(stage, done, ids.size)
    )
    return Component(table) if labels is None else class_component(table, labels, np.maximum(text.counts, 1))


def _weights(
    evidence: list[Evidence], coarsest: np.ndarray, symbols: int, plan: Plan
) -> tuple[np.ndarray, np.ndarray | None]:
    """Unknown words are context but no evidence: what they get says nothing of a component's worth."""
    known = np.flatnonzero(coarsest != POOL)[1:]
    cues = cues_of(coarsest, symbols, evidence)[known]
    for number, part in enumerate(evidence):
        evidence[number] = Evidence(*(array.take(known, 1) for array in part))
    weights = fit_weights(evidence)
    if plan.fixed_weights:
        return weights, None
    factors = fit_factors(evidence, cues, weights, factor_columns(plan.order, symbols), plan.progress)
    factors.setflags(write=False)
    return weights, factors


def _fitted(text: Text, held: np.ndarray, plan: Plan, keep: bool) -> tuple[Mixture, list[np.ndarray]]:
    """The mixture for `text` that suits the ids `held`, with its components if `keep`; and its classes."""
    ids = np.insert(np.where(text.counts[held] > 0, held, np.uint32(POOL)), 0, BOUNDARY)
    classes, components, evidence = _classes(text, plan), [], []
    for labels in (None, *classes):
        component = _component(text, labels, plan)
        if labels is None:  # A class model has about three quarters as many n-grams.
            size = component.table.nbytes
            check_room(
                size + size * len(classes) * 3 // 4,
                "this mixture",
                "give fewer sizes with -c, or --kind word",
            )
        evidence.append(component.evidence(ids))
        components += [component] if keep else []
        del component
    return Mixture(components, *_weights(evidence, classes[0][ids], int(classes[0].max()) + 1, plan)), classes


def _mixture(text: Text, valid: np.ndarray | None, plan: Plan) -> Mixture:
    if valid is not None:
        sample = hold_out(valid, MOST_HELD_OUT)[1] if valid.size > 1.2 * MOST_HELD_OUT else valid
        return _fitted(text, sample, plan, keep=True)[0]
    if plan.clusters is not None:
        _log.warning(
            "If these clusters were made from this corpus they will be overrated; pass --valid TEXT."
        )
    rest, held = hold_out(text.ids, min(int(HELD_OUT_SHARE * text.ids.size), MOST_HELD_OUT))
    mixture, classes = _fitted(replace(text, ids=rest), held, plan, keep=False)
    del rest
    if held.size:
        _log.info("Fitted the weights on %s held-out tokens; now training on all the text.", f"{held.size:,}")
    else:
        _log.info("The corpus is too small to hold any out, so the weights are equal.")
    return mixture._replace(components=[_component(text, labels, plan) for labels in (None, *classes)])


def _valid_sources(valid: Corpus, training: list[Source], reading: Reading) -> list[Source]:
    sources = text_sources(valid, reading)
    used = {os.path.realpath(name) for name in training if isinstance(name, str)}
    for name in sources:
        if isinstance(name, str) and os.path.realpath(name) in used:
            raise BrownclustError(
                f"{name} is both training text and --valid; give other text, or drop --valid"
            )
    return sources


def train(corpus: Corpus, valid: Corpus | None, plan: Plan, reading: Reading) -> Model:
    sources = text_sources(corpus, reading)
    valid_sources = None if valid is None else _valid_sources(valid, sources, reading)
    if plan.clusters is not None:
        clusters = load_clusters(plan.clusters, reading.decoding)
        plan = replace(plan, clusters=clusters)
        reading = reading.under(replace(clusters.normalisation, verbatim=False))
    tokeniser = Tokeniser(reading.normalisation)
    ids = read_whole(sources, reading, tokeniser, plan.threads, plan.progress)
    text, valid_ids = Text(ids, tokeniser.words(), reading.normalisation), None
    if valid_sources is not None and plan.kind == "mix":
        valid_ids = pool_unknown(
            read_whole(valid_sources, reading, tokeniser, plan.threads, plan.progress), text.symbols
        )
    elif valid_sources is not None:
        _log.info("Only a mixture has weights to fit, so --valid is not used.")
    del tokeniser
    if plan.kind == "mix":
        mixture = _mixture(text, valid_ids, plan)
    else:
        labels = _classes(text, plan)[0] if plan.kind == "class" else None
        mixture = Mixture([_component(text, labels, plan)], np.ones(1))
    return Model(text.words, text.normalisation, mixture)
