"""Joins whole models into one, over all their words."""

from collections.abc import Sequence

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, Corpus, Reading
from brownclust.corpus.sources import describe
from brownclust.corpus.tokens import Tokeniser, token_blocks
from brownclust.errors import BrownclustError
from brownclust.lm.cache.fitting import fit_cache_of
from brownclust.lm.estimate.shelf import Allowance, Shelf
from brownclust.lm.mixing.blend import Blend, Member
from brownclust.lm.mixing.fitting import fit_weights, informative
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.model import Model
from brownclust.lm.text import pool_unknown, text_sources, without_blank_lines
from brownclust.lm.training_text import TrainingText, shelve
from brownclust.lm.vocabularies import shared_reading, shared_words
from brownclust.runtime.progress import Progress

MODEL_WEIGHTS = "mix/weights"
"""In a model's `extras`: the weight of each model that went into it."""
_MOST_VALID, _VALID_MEMORY = 250_000, 1 << 28
_ROUNDING = 0.011
"""How far given weights may be from summing to one, as three of 0.33 are."""


def _widened(mixture: Mixture | Blend, ids: np.ndarray) -> Blend:
    """A model over more words. Those that it lacks, and the unknown word, share its unknown word's part."""
    portions = 1 / np.bincount(ids)[ids]
    if isinstance(mixture, Mixture):
        return Blend([Member(mixture, ids, portions)], np.ones(1))
    members = [Member(own.mixture, own.ids[ids], own.portions[ids] * portions) for own in mixture.members]
    return Blend(members, mixture.weights)


def _joined(parts: list[Blend], weights: np.ndarray) -> Blend:
    members = [member for part in parts for member in part.members]
    scaled = [weight * part.weights for weight, part in zip(weights, parts, strict=True)]
    return Blend(members, np.concatenate(scaled))


def _checked(weights: Sequence[float] | None, models: int) -> np.ndarray:
    given = np.array(weights, np.float64)
    if given.shape != (models,):
        raise BrownclustError(f"--weights gives {given.size} for {models} models; give one for each")
    if not (given > 0).all() or not abs(given.sum() - 1) <= _ROUNDING:
        raise BrownclustError("--weights must be above zero and sum to one, as 0.7,0.3 do")
    return given / given.sum()


def _valid_ids(
    valid: Corpus, reading: Reading, words: list[str], threads: int, progress: Progress
) -> np.ndarray:
    tokeniser = Tokeniser(reading.normalisation, words)
    sources = text_sources(valid, reading)
    blocks = without_blank_lines(token_blocks(sources, reading, tokeniser, threads, progress))
    pages, stretches = shelve(blocks, Shelf(Allowance(_VALID_MEMORY)), describe(sources))
    sample = TrainingText(pages, stretches, words, reading.normalisation).sample(_MOST_VALID).ids()
    return np.insert(pool_unknown(sample, FIRST_WORD + len(words)), 0, BOUNDARY)


def interpolated(
    models: Sequence[Model],
    valid: Corpus | None,
    weights: Sequence[float] | None,
    asked: Reading,
    threads: int,
    progress: Progress,
) -> Model:
    """With the weights that are given, or else the best for `valid`."""
    if len(models) < 2:
        raise BrownclustError("mixing takes two or more models; name another")
    if (valid is None) == (weights is None):
        raise BrownclustError("give either --valid TEXT, to fit the weights on, or --weights")
    reading = shared_reading(models, asked)
    words, own_ids = shared_words(models)
    parts = [_widened(model.mixture, ids) for model, ids in zip(models, own_ids, strict=True)]
    if valid is None:
        chosen = _checked(weights, len(models))
        return Model(words, reading.normalisation, _joined(parts, chosen), extras={MODEL_WEIGHTS: chosen})
    ids = _valid_ids(valid, reading, words, threads, progress)
    known = informative(ids)
    chosen = fit_weights(np.array([part.probabilities(ids)[known] for part in parts]))
    blend = _joined(parts, chosen)
    extras = {MODEL_WEIGHTS: chosen, **fit_cache_of(blend, ids)}
    return Model(words, reading.normalisation, blend, extras=extras)
