"""A blend of word models as one table that backs off, which is all that an ARPA file can hold.

Every n-gram of any member gets the blend's own probability. Each context's backoff is then what makes its
probabilities sum to one, so only the scores of n-grams that no member has seen differ from the blend's.
"""

import numpy as np

from brownclust.corpus.reading import POOL
from brownclust.lm.mixing.blend import Blend, Member
from brownclust.lm.store.backing_off import Collector
from brownclust.lm.store.contexts import unpack
from brownclust.lm.store.levels import ngram_ids
from brownclust.lm.store.numbering import Numbering
from brownclust.lm.store.table import Table, interpolate

_CHUNK = 1 << 16
_LEAST = 1e-99


def _add_ngrams(member: Member, ngrams: list[Numbering]) -> None:
    """Add a member's n-grams, in the blend's ids, to those of each length from two up."""
    table = member.mixture.components[0].table
    blend_ids = np.empty(table.symbols, np.uint32)
    blend_ids[member.ids] = np.arange(member.ids.size)
    blend_ids[POOL] = POOL
    levels = unpack(table)
    for length, known in enumerate(ngrams[: len(levels)], 2):
        known.add(blend_ids[ngram_ids(levels, length).T])


def _probabilities(blend: Blend, rows: np.ndarray) -> np.ndarray:
    """Of each row's last id, after only the ids before it in the row."""
    total, length = np.zeros(len(rows)), rows.shape[1]
    for weight, (mixture, own_ids, portions) in zip(blend.weights, blend.members, strict=True):
        table = mixture.components[0].table
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            own = interpolate(table, own_ids.take(chunk).ravel(), min(length, table.order))
            total[start : start + _CHUNK] += weight * own[length - 1 :: length] * portions[chunk[:, -1]]
    return total


def _log10(values: np.ndarray) -> np.ndarray:
    return np.log10(np.maximum(values, _LEAST)).astype(np.float32)


def _backoffs(blend: Blend, contexts: Numbering, longer: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """What each context leaves for unseen ids, over what its suffix gives those ids."""
    numbers = contexts.add(longer)
    left = 1 - np.bincount(numbers, probabilities, len(contexts))
    left_by_suffix = 1 - np.bincount(numbers, _probabilities(blend, longer[:, 1:]), len(contexts))
    return np.divide(
        left, left_by_suffix, out=np.ones(len(contexts)), where=(left > 0) & (left_by_suffix > 0)
    )


def flattened(blend: Blend) -> Table:
    ngrams = [Numbering(length) for length in range(1, blend.order + 1)]
    ngrams[0].add(np.arange(blend.members[0].ids.size, dtype=np.uint32)[:, None])
    for member in blend.members:
        _add_ngrams(member, ngrams[1:])
    probabilities = [_probabilities(blend, known.rows) for known in ngrams]
    backoffs = [
        _backoffs(blend, contexts, longer.rows, own)
        for contexts, longer, own in zip(ngrams, ngrams[1:], probabilities[1:], strict=False)
    ]
    backoffs.append(np.ones(len(ngrams[-1])))
    collector = Collector(_log10(probabilities[0]), _log10(backoffs[0]), [len(known) for known in ngrams[1:]])
    for known, own, weights in zip(ngrams[1:], probabilities[1:], backoffs[1:], strict=True):
        collector.add(known.rows, _log10(own), _log10(weights))
    return collector.finish()
