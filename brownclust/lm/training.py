"""From a corpus to a model: read it once, find classes, fit the weights, and estimate each component."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.vocabulary import read_vocabulary
from brownclust.corpus.reading import BOUNDARY, POOL, Corpus, Reading
from brownclust.corpus.sources import Source, describe
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError
from brownclust.formats.loading import load_clusters
from brownclust.lm.classes import clustered_classes, given_classes, overlaps, stand_in_classes
from brownclust.lm.components import Labels, estimated, offered
from brownclust.lm.estimate.shelf import Shelf
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.fitting import fit_mixture, informative, neutral_mixture, translated_factors
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.model import Model
from brownclust.lm.plan import Plan
from brownclust.lm.sizing import Budget, Offer, within, worthwhile
from brownclust.lm.storage import stored_size
from brownclust.lm.text import text_sources, without_blank_lines
from brownclust.lm.training_text import TrainingText, shelve
from brownclust.lm.vocabulary import VocabularyLimits, limited

HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 250_000
_MUCH_MORE_TEXT = 3
"""Clusters of this many times the training text owe little to it, even if it was part of theirs."""
_log = logging.getLogger("brownclust")


def _valid_sources(valid: Corpus, training: list[Source], reading: Reading) -> list[Source]:
    sources = text_sources(valid, reading)
    used = {os.path.realpath(name) for name in training if isinstance(name, str)}
    for name in sources:
        if isinstance(name, str) and os.path.realpath(name) in used:
            raise BrownclustError(
                f"{name} is both training text and --valid; give other text, or drop --valid"
            )
    return sources


def _read(sources: list[Source], reading: Reading, known: Sequence[str], plan: Plan) -> TrainingText:
    """The `known` words take the first ids."""
    tokeniser = Tokeniser(reading.normalisation, known)
    blocks = without_blank_lines(token_blocks(sources, reading, tokeniser, plan.threads, plan.progress))
    pages, stretches = shelve(blocks, Shelf(plan.allowance), describe(sources))
    return TrainingText(pages, stretches, tokeniser.words(), reading.normalisation)


def _vocabulary_limits(plan: Plan, reading: Reading) -> VocabularyLimits:
    listed = None
    if plan.vocab is not None:
        listed = list(map(reading.normalisation.word, read_vocabulary(plan.vocab, reading.decoding)))
    return VocabularyLimits(plan.least_count, plan.max_vocab, listed)


def _held_ids(held: TrainingText, seen: TrainingText) -> np.ndarray:
    """After a start mark, with POOL for each word that the `seen` text's vocabulary or tokens lack."""
    ids = held.ids()
    ids[ids >= seen.symbols] = POOL
    ids[seen.counts[ids] == 0] = POOL
    return np.insert(ids, 0, BOUNDARY)


def _classes(text: TrainingText, plan: Plan) -> list[np.ndarray]:
    if isinstance(plan.clusters, Clustering):
        return given_classes(text, plan.clusters, plan)
    return clustered_classes(text, plan)


def _model(text: TrainingText, mixture: Mixture) -> Model:
    return Model(text.words, text.normalisation, mixture)


def _with_components(model: Model, components: list[Component]) -> Model:
    assert isinstance(model.mixture, Mixture)
    return replace(model, mixture=model.mixture._replace(components=components))


def _filled(model: Model, offers: Sequence[Offer], size: int) -> Model:
    """The model, with as much of these components as its file has room for."""
    budget = Budget(size, lambda components: stored_size(_with_components(model, components)))
    return _with_components(model, within(offers, budget))


def _single(text: TrainingText, plan: Plan) -> Model:
    """A word model or a class model."""
    classes: Sequence[Labels] = _classes(text, plan) if plan.kind == "class" else [None]
    model = _model(text, Mixture([], np.ones(1)))
    if plan.size is None:
        return _with_components(model, estimated(text, classes, plan))
    return _filled(model, offered(text, classes, plan.size, plan), plan.size)


def _fair_classes(
    classes: list[np.ndarray], rest: TrainingText, held: np.ndarray, plan: Plan
) -> list[np.ndarray]:
    """The classes with which to fit the weights on ids that were held out of the training text.

    Given clusters may have been made from that text, and would then be overrated. So where they predict it
    better than the like of them made from the rest, those stand in for them.
    """
    clusters = plan.clusters
    if not isinstance(clusters, Clustering) or clusters.counts.sum() > _MUCH_MORE_TEXT * rest.tokens:
        return classes
    stand_ins = stand_in_classes(rest, clusters, classes, plan)
    bigram_models = estimated(rest, [classes[-1], stand_ins[-1]], replace(plan, order=2, prune=()))
    given, fresh = (np.log(model.probabilities(held)[informative(held)]).sum() for model in bigram_models)
    return stand_ins if given > fresh else classes


def _fitted(
    text: TrainingText, classes: Sequence[Labels], held: np.ndarray, plan: Plan
) -> tuple[Model, dict[int, Offer]]:
    """The mixture for `text` that suits the ids `held`; and under --size, the components that it has kept."""
    offers: dict[int, Offer] = {}
    if plan.size is None:
        components = estimated(text, classes, plan)
    else:
        budget = Budget(
            plan.size, lambda parts: stored_size(_model(text, neutral_mixture(parts, plan.fixed_weights)))
        )
        offers = worthwhile(offered(text, classes, plan.size, plan), budget, held, plan.progress)
        components = within(list(offers.values()), budget)
    return _model(text, fit_mixture(components, held, plan.fixed_weights, plan.progress)), offers


def _mixture_for(text: TrainingText, valid: TrainingText, plan: Plan) -> Model:
    """Fitted on separate text."""
    held = _held_ids(valid.sample(MOST_HELD_OUT), text)
    model, offers = _fitted(text, [None, *_classes(text, plan)], held, plan)
    return model if plan.size is None else _filled(model, list(offers.values()), plan.size)


def _mixture(text: TrainingText, plan: Plan) -> Model:
    """Fitted on a part of the text that is first held out, and then trained on with the rest."""
    rest, held_text = text.hold_out(min(int(HELD_OUT_SHARE * text.tokens), MOST_HELD_OUT))
    held = _held_ids(held_text, rest)
    classes = _classes(rest if plan.clusters is None else text, plan)
    fair_classes = _fair_classes(classes, rest, held, plan)
    model, offers = _fitted(rest, [None, *fair_classes], held, plan)
    model = _with_components(model, [])
    if held_text.tokens:
        _log.info(
            "Fitted the weights on %s held-out tokens; now training on all the text.", f"{held.size - 1:,}"
        )
    else:
        _log.info("The corpus is too small to hold any out, so the weights are equal.")

    kept = list(offers or range(1 + len(classes)))
    assert isinstance(model.mixture, Mixture)
    if fair_classes is not classes and model.mixture.factors is not None:
        coarsest = kept[1] - 1
        shared = overlaps(text, classes[coarsest], fair_classes[coarsest])
        factors = translated_factors(model.mixture.factors, shared)
        model = replace(model, mixture=model.mixture._replace(factors=factors))
    final = [[None, *classes][number] for number in kept]
    if plan.size is None:
        return _with_components(model, estimated(text, final, plan))
    weights = [offers.pop(number).weight for number in kept]
    pairs = zip(offered(text, final, plan.size, plan), weights, strict=True)
    return _filled(model, [offer._replace(weight=weight) for offer, weight in pairs], plan.size)


def train(corpus: Corpus, valid: Corpus | None, plan: Plan, reading: Reading) -> Model:
    sources = text_sources(corpus, reading)
    valid_sources = None if valid is None else _valid_sources(valid, sources, reading)
    if plan.clusters is not None:
        clusters = load_clusters(plan.clusters, reading.decoding)
        plan = replace(plan, clusters=clusters)
        reading = reading.under(replace(clusters.normalisation, verbatim=False))
    limits = _vocabulary_limits(plan, reading)
    text = limited(_read(sources, reading, (), plan), limits, Shelf(plan.allowance))
    if plan.kind != "mix":
        if valid_sources is not None:
            _log.info("Only a mixture has weights to fit, so --valid is not used.")
        return _single(text, plan)
    if valid_sources is None:
        return _mixture(text, plan)
    return _mixture_for(text, _read(valid_sources, reading, text.words, plan), plan)
