"""Fits the cache's gate to held-out text."""

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.lm.cache.adapting import stored
from brownclust.lm.cache.experts import Documents, Experts
from brownclust.lm.cache.gate import fit_gate
from brownclust.lm.cache.topics import NO_TOPICS, Topics
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture

_MOST_TOKENS = 120_000
"""More held-out text than this adds time, and little else."""
_SHORT_SHARE = 1 / 6
_SHORT_SENTENCES = 12


def fit_cache_of(
    mixture: Mixture | Blend, held: np.ndarray, topics: Topics | None = None
) -> dict[str, np.ndarray]:
    """The arrays for a model's `extras`. `held` is a BOUNDARY, and then text that the model has not seen.

    That is read as one long document, and its start once more as short ones, so that the gate knows both.
    """
    topics = topics or NO_TOPICS
    experts, whole = Experts(mixture, topics), held[:_MOST_TOKENS]
    short, short_opens = _short_documents(whole[: int(_SHORT_SHARE * whole.size)])
    opens = np.concatenate([np.arange(whole.size) == 0, short_opens])
    opinions = experts.opinions(Documents(np.concatenate([whole, short]), opens))
    possible = opinions.terms.any(1)  # A closed vocabulary gives an unknown word nothing.
    return stored(fit_gate(opinions, np.flatnonzero(possible & ~opens), experts.last_classes), topics)


def _short_documents(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A text with the opening of a document after some of its sentences, and which ids are the openings."""
    starts = np.flatnonzero(ids == BOUNDARY) + 1
    cuts = starts[np.random.default_rng(0).random(starts.size) < 1 / _SHORT_SENTENCES]
    return np.insert(ids, cuts, BOUNDARY), np.insert(np.arange(ids.size) == 0, cuts, True)
