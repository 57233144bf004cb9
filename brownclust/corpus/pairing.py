"""From a text's ids to runs of counted pairs.

Sorting takes most of the time, and 32-bit keys sort three times faster than 64-bit ones. Frequent words come
early and so have low ids: nine pairs in ten fit a narrow key.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from brownclust.corpus.reading import BOUNDARY
from brownclust.corpus.runs import Run, count_keys
from brownclust.runtime.jit import lean

_NARROW_BITS, _WIDE_BITS = np.uint64(16), np.uint64(32)
_NARROW_IDS = np.uint64(1 << 16)
_NARROW_PER_WIDE = 8


@lean
def _write_pairs(previous: int, ids: np.ndarray, narrow: np.ndarray, wide: np.ndarray) -> tuple[int, int]:
    """Key each id with the one before it, leaving out blank lines. Returns how many keys each array got."""
    narrows = wides = np.uint64(0)
    left = np.uint64(previous)
    for token in ids:
        right = np.uint64(token)
        narrow[narrows] = left << _NARROW_BITS | right
        wide[wides] = left << _WIDE_BITS | right
        either = left | right
        narrows += np.uint64((either != 0) & (either < _NARROW_IDS))
        wides += np.uint64(either >= _NARROW_IDS)
        left = right
    return int(narrows), int(wides)


@lean
def _widen(keys: np.ndarray) -> None:
    for at in range(keys.size):
        keys[at] = keys[at] >> _NARROW_BITS << _WIDE_BITS | keys[at] % _NARROW_IDS


class _Batch:
    """Keys of one width, waiting to be sorted."""

    def __init__(self, capacity: int, kind: type) -> None:
        self._keys: np.ndarray = np.empty(capacity, kind)
        self.size = 0

    def room(self) -> np.ndarray:
        return self._keys[self.size :]

    def take(self) -> np.ndarray:
        keys = self._keys[: self.size]
        self._keys, self.size = np.empty_like(self._keys), 0
        return keys


def key_batches(blocks: Iterable[np.ndarray], size: int) -> Iterator[np.ndarray]:
    """Keys of every adjacent pair, for `count_pairs`: `size` wide ones at a time, or more narrow ones."""
    narrow, wide = _Batch(_NARROW_PER_WIDE * size, np.uint32), _Batch(size, np.uint64)
    previous, step = BOUNDARY, size // 4 + 1
    for block in blocks:
        for start in range(0, block.size, step):
            ids = block[start : start + step]
            yield from (batch.take() for batch in (narrow, wide) if batch.room().size < ids.size)
            narrows, wides = _write_pairs(previous, ids, narrow.room(), wide.room())
            narrow.size += narrows
            wide.size += wides
            previous = int(ids[-1])
    yield from (batch.take() for batch in (narrow, wide) if batch.size)


def count_pairs(keys: np.ndarray) -> Run:
    """A run of wide keys, from a batch of either width."""
    run = count_keys(keys)
    if keys.dtype == np.uint32:
        _widen(run.keys)
    return run
