"""From a corpus to a model: read it once, find classes, fit the weights, and estimate each component."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.clustering.vocabulary import read_vocabulary
from brownclust.corpus.reading import BOUNDARY, POOL, Corpus, Reading
from brownclust.corpus.sources import Source, describe
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError
from brownclust.formats.loading import load_clusters
from brownclust.lm.cache.fitting import fit_cache_of
from brownclust.lm.cache.topics import Topics, learn_topics
from brownclust.lm.classes import clustered_classes, given_classes, stand_in_classes
from brownclust.lm.components import Labels, estimated, offered
from brownclust.lm.estimate.shelf import Shelf
from brownclust.lm.jobs import side_by_side
from brownclust.lm.mixing.component import Component
from brownclust.lm.mixing.fitting import fit_mixture, informative, neutral_mixture
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.model import Model
from brownclust.lm.plan import Plan
from brownclust.lm.sizing import Budget, Offer, check_vocabulary_fits, within, worthwhile
from brownclust.lm.storage import stored_size
from brownclust.lm.text import pool_unknown, text_sources, without_blank_lines
from brownclust.lm.training_text import TrainingText, shelve
from brownclust.lm.vocabulary import VocabularyLimits, limited
from brownclust.runtime.progress import Progress

HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 250_000
_MUCH_MORE_TEXT = 3
"""Clusters of this many times the training text owe little to it, even if it was part of theirs."""
_TOPIC_TOKENS = 2_000_000
_LEAST_SIZE_WITH_CACHE = 1 << 20
"""A smaller file has better uses for the bytes of the cache's weights, and takes the default ones."""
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
    ids = pool_unknown(held.ids(), seen.symbols)
    ids[seen.counts[ids] == 0] = POOL
    return np.insert(ids, 0, BOUNDARY)


def _classes(text: TrainingText, plan: Plan) -> list[np.ndarray]:
    if plan.kind == "word":
        return []
    if isinstance(plan.clusters, Clustering):
        return given_classes(text, plan.clusters, plan)
    return clustered_classes(text, plan)


def _members(classes: Sequence[np.ndarray], plan: Plan) -> list[Labels]:
    """The labels of each component."""
    return [*classes] if plan.kind == "class" else [None, *classes]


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


class _Draft(NamedTuple):
    """A model in the making."""

    mixture: Mixture
    offers: dict[int, Offer]
    """Under --size: what the components are pruned from, by their places among all that were offered."""
    extras: Mapping[str, np.ndarray] = MappingProxyType({})

    def having(self, components: list[Component]) -> "_Draft":
        return self._replace(mixture=self.mixture._replace(components=components))

    def model(self, text: TrainingText) -> Model:
        return Model(text.words, text.normalisation, self.mixture, extras=dict(self.extras))


def _budget(text: TrainingText, size: int, plan: Plan) -> Budget:
    """For a model whose weights are not yet fitted."""

    def size_of(components: list[Component]) -> int:
        return stored_size(_Draft(neutral_mixture(components, plan.fixed_weights), {}).model(text))

    return Budget(size, size_of)


def _drafted(text: TrainingText, members: Sequence[Labels], held: np.ndarray, plan: Plan) -> _Draft:
    """With equal weights. Under --size, the ids `held` decide which components stay."""
    if plan.size is None:
        return _Draft(neutral_mixture(estimated(text, members, plan), plan.fixed_weights), {})
    budget = _budget(text, plan.size, plan)
    offers, components = worthwhile(offered(text, members, plan.size, plan), budget, held, plan.progress)
    return _Draft(neutral_mixture(components, plan.fixed_weights), offers)


def _fitted(draft: _Draft, text: TrainingText, held: np.ndarray, plan: Plan) -> _Draft:
    """With the weights of the components, and those of the cache, that suit the ids `held`."""

    def weights(progress: Progress) -> Mixture:
        return fit_mixture(draft.mixture, held, progress)

    def topics(_: Progress) -> Topics | None:
        if len(draft.mixture.components) == 1 or plan.size is not None:
            return None
        return learn_topics(pool_unknown(text.sample(_TOPIC_TOKENS).ids(), text.symbols), text.symbols)

    jobs: list[Callable[[Progress], Any]] = [weights, topics]
    mixture, found = side_by_side(
        lambda job, _, progress: job(progress), jobs, plan.threads, plan.progress, "fitting weights"
    )
    if held.size == 1 or (plan.size is not None and plan.size < _LEAST_SIZE_WITH_CACHE):
        return draft._replace(mixture=mixture)
    return draft._replace(mixture=mixture, extras=fit_cache_of(mixture, held, found))


def _finished(draft: _Draft, text: TrainingText, plan: Plan) -> Model:
    """Under --size, components that are missing or too large are pruned now that all else is known."""

    def size_of(components: list[Component]) -> int:
        return stored_size(draft.having(components).model(text))

    components = draft.mixture.components
    if plan.size is not None and (not components or size_of(components) > plan.size):
        components = within(list(draft.offers.values()), Budget(plan.size, size_of))
    return draft.having(components).model(text)


def _recounted(draft: _Draft, text: TrainingText, members: Sequence[Labels], plan: Plan) -> _Draft:
    """The same weights, for components of another text. The draft's own are dropped first, to make room."""
    draft.mixture.components.clear()
    if plan.size is None:
        return draft.having(estimated(text, members, plan))
    weights = {number: offer.weight for number, offer in draft.offers.items()}
    draft.offers.clear()
    offers = offered(text, [members[number] for number in weights], plan.size, plan)
    for (number, weight), offer in zip(weights.items(), offers, strict=True):
        draft.offers[number] = offer._replace(weight=weight)
    return draft


def _trained(text: TrainingText, valid: TrainingText | None, plan: Plan) -> Model:
    """On all the text at once. Any weights are fitted on `valid`."""
    held = np.array([BOUNDARY], np.uint32) if valid is None else _held_ids(valid.sample(MOST_HELD_OUT), text)
    draft = _drafted(text, _members(_classes(text, plan), plan), held, plan)
    return _finished(draft if valid is None else _fitted(draft, text, held, plan), text, plan)


def _trained_twice(text: TrainingText, plan: Plan) -> Model:
    """A mixture whose weights are fitted on a part of the text, which is then trained on with the rest."""
    rest, held_text = text.hold_out(min(int(HELD_OUT_SHARE * text.tokens), MOST_HELD_OUT))
    held = _held_ids(held_text, rest)
    classes = _classes(rest if plan.clusters is None else text, plan)
    draft = _drafted(rest, _members(_fair_classes(classes, rest, held, plan), plan), held, plan)
    draft = _fitted(draft, rest, held, plan)
    if held_text.tokens:
        tokens = f"{held_text.tokens:,}"
        _log.info("Fitted the weights on %s held-out tokens; now training on all the text.", tokens)
    else:
        _log.info("The corpus is too small to hold any out, so the weights are equal.")
    return _finished(_recounted(draft, text, _members(classes, plan), plan), text, plan)


def train(corpus: Corpus, valid: Corpus | None, plan: Plan, reading: Reading) -> Model:
    sources = text_sources(corpus, reading)
    valid_sources = None if valid is None else _valid_sources(valid, sources, reading)
    if plan.clusters is not None:
        clusters = load_clusters(plan.clusters, reading.decoding)
        plan = replace(plan, clusters=clusters)
        reading = reading.under(replace(clusters.normalisation, verbatim=False))
    limits = _vocabulary_limits(plan, reading)
    text = limited(_read(sources, reading, (), plan), limits, Shelf(plan.allowance))
    if plan.size is not None and plan.kind != "class":
        check_vocabulary_fits(text.symbols, plan.order, _budget(text, plan.size, plan))
    if valid_sources is not None:
        return _trained(text, _read(valid_sources, reading, text.words, plan), plan)
    return _trained_twice(text, plan) if plan.kind == "mix" else _trained(text, None, plan)
