"""Fits the cache's gate to held-out text."""

from collections.abc import Mapping, Sequence

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.lm.cache.adapting import stored
from brownclust.lm.cache.experts import Documents, Experts, WordsInClasses, classes_of
from brownclust.lm.cache.gate import fit_gate
from brownclust.lm.cache.topics import NO_TOPICS, Topics, learn_topics
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture, Parts

__all__ = ["CACHE_TOKENS", "fit_cache", "fit_cache_of", "learn_topics", "translated_cache"]

CACHE_TOKENS = 120_000
"""More held-out text than this adds time, and little else."""
_SHORT_SHARE = 6
_SHORT_SENTENCES = 12


def fit_cache(
    ids: np.ndarray, parts: Parts, classes: Sequence[WordsInClasses], topics: Topics | None = None
) -> dict[str, np.ndarray]:
    """The arrays for a model's `extras`.

    `ids` are held-out text in its own order, after a BOUNDARY, and `parts` are the model's for them. The text
    is read as one long document, and its start once more as short ones, so that the gate knows both kinds.
    """
    topics = topics or NO_TOPICS
    experts = Experts(classes, topics)
    whole = np.arange(min(ids.size, CACHE_TOKENS))
    short, short_opens = _short_documents(ids[: whole.size // _SHORT_SHARE])
    places, opens = np.concatenate([whole, short]), np.concatenate([whole == 0, short_opens])
    chosen = Parts(*(array.take(places, 2) for array in parts))
    opinions = experts.opinions(Documents(ids[places], opens), chosen)
    return stored(fit_gate(opinions, np.flatnonzero(~opens), experts.last_classes), topics)


def fit_cache_of(
    mixture: Mixture | Blend, ids: np.ndarray, topics: Topics | None = None
) -> dict[str, np.ndarray]:
    """`fit_cache`, for a whole model that has not seen the text."""
    ids = ids[:CACHE_TOKENS]
    return fit_cache(ids, mixture.parts(ids), classes_of(mixture), topics)


def translated_cache(extras: Mapping[str, np.ndarray], overlaps: np.ndarray) -> dict[str, np.ndarray]:
    """For a model with other coarsest classes. `overlaps[new, old]` counts the tokens that two share."""
    of_cues, of_classes = np.split(extras["cache/inner"], [-overlaps.shape[1]])
    portions = overlaps / np.maximum(overlaps.sum(1, keepdims=True), 1)
    return {
        **extras,
        "cache/inner": np.vstack([of_cues, np.einsum("no,oh", portions, of_classes)], dtype=np.float32),
    }


def _short_documents(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of a text cut into short documents, and which of them open one."""
    ends = np.flatnonzero(ids == BOUNDARY)
    cuts = ends[np.random.default_rng(0).random(ends.size) < 1 / _SHORT_SENTENCES]
    cuts = np.union1d(ends[:1], cuts)
    places = np.insert(np.arange(1, ids.size), cuts, cuts)  # A cut's BOUNDARY ends one and opens the next.
    return places, np.insert(np.zeros(max(ids.size - 1, 0), bool), cuts, True)
