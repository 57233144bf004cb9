"""Scores documents with a model and its cache, in memory that does not grow with them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL
from brownclust.errors import BrownclustError
from brownclust.lm.cache.experts import Documents, Experts
from brownclust.lm.cache.gate import Gate, gated
from brownclust.lm.cache.topics import NO_TOPICS, Topics
from brownclust.lm.mixing.blend import Blend
from brownclust.lm.mixing.mixture import Mixture
from brownclust.lm.scoring import Scored
from brownclust.lm.text import pool_unknown
from brownclust.runtime.batches import batches
from brownclust.runtime.machine import ordered_map

STRIDE, MEMORY = 1 << 16, 1 << 14
"""A long document is scored STRIDE tokens at a time, by a cache that first reads the MEMORY before them."""
_BATCH = 1 << 14
_IMPOSSIBLE = 1e-100
"""What KenLM gives a word outside a closed vocabulary."""
_OPEN, _HISTORY, _NEW = range(3)
_OPENING = np.array([BOUNDARY], np.uint32)


def stored(gate: Gate, topics: Topics) -> dict[str, np.ndarray]:
    """The arrays under their names in a model's `extras`."""
    return {f"cache/{name}": array for name, array in (gate._asdict() | topics._asdict()).items()}


class _Piece(NamedTuple):
    """All or part of one document."""

    history: np.ndarray
    ids: np.ndarray


class Cache:
    """A model that adapts. If none was fitted for it, the experts keep their default weights."""

    def __init__(self, mixture: Mixture | Blend, extras: Mapping[str, np.ndarray], symbols: int) -> None:
        self._symbols = symbols
        self._gate, topics = None, NO_TOPICS
        if "cache/inner" in extras:
            self._gate = Gate(*(np.array(extras[f"cache/{name}"]) for name in Gate._fields))
            topics = Topics(*(np.array(extras[f"cache/{name}"]) for name in Topics._fields))
        self._experts = Experts(mixture, topics)

    def probabilities(self, text: Documents) -> np.ndarray:
        """(T,) float64: each id's probability after the document so far."""
        opinions = self._experts.opinions(text)
        if self._gate is None:
            return opinions.terms.sum(1, np.float64) / opinions.masses.sum(1, np.float64)
        shape = opinions.cues.shape[1] + self._experts.last_classes, opinions.terms.shape[1]
        if tuple(map(len, self._gate)) != shape:
            raise BrownclustError("the cache's weights were fitted for another model; train the model again")
        return gated(self._gate, opinions)

    def scored(self, blocks: Iterable[tuple[np.ndarray, np.ndarray]], threads: int) -> Iterator[Scored]:
        """The score of each id. A block is some ids, and the place just past each document ending there."""
        batched = batches(_pieces(blocks), lambda piece: piece.ids.size, _BATCH)
        return ordered_map(self._score, batched, threads if threads > 1 else 0)

    def _score(self, pieces: list[_Piece]) -> Scored:
        runs = [run for piece in pieces for run in (_OPENING, *piece)]
        ids = np.concatenate(runs)
        roles = np.repeat(np.tile([_OPEN, _HISTORY, _NEW], len(pieces)), [run.size for run in runs])
        known, new = pool_unknown(ids, self._symbols), roles == _NEW
        probabilities = self.probabilities(Documents(known, roles == _OPEN))
        return Scored(ids[new], known[new] == POOL, np.log10(np.maximum(probabilities[new], _IMPOSSIBLE)))


def _pieces(blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> Iterator[_Piece]:
    """Documents are cut by their own length alone, so that no score depends on how the text was read."""
    history = waiting = _OPENING[:0]
    for ids, ends in blocks:
        for number, run in enumerate(np.split(ids, ends)):
            closes = number < ends.size
            waiting = np.concatenate([waiting, run])
            while waiting.size >= (1 if closes else STRIDE):
                piece, waiting = _Piece(history, waiting[:STRIDE]), waiting[STRIDE:]
                yield piece
                history = piece.ids[-MEMORY:]
            if closes:
                history = history[:0]
