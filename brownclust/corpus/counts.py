"""Bigram counts, and the file that stores them."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from brownclust.corpus.reading import BOUNDARY, FIRST_WORD, POOL, Normalisation
from brownclust.errors import BrownclustError
from brownclust.files.archive import Archive, Format, pack_strings, unpack_strings, write_archive
from brownclust.files.text import PathName
from brownclust.runtime.machine import memory_size, ordered_map

FORMAT = Format("counts", 2)
PART_PAIRS = 1 << 19
"""Pairs to relabel and sort at a time: more would save merging, and cost memory."""


def pack_pairs(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Pairs of ids as uint64 keys, which sort by the left id and then the right."""
    halves = np.empty((left.size, 2), "<u4")
    halves[:, 1], halves[:, 0] = left, right
    return halves.view("<u8").reshape(-1)


def unpack_pairs(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Views of the keys' left and right ids."""
    halves = pairs.view("<u4")
    return halves[1::2], halves[::2]


def sum_equal(pairs: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, each with the sum of its counts."""
    order = np.argsort(pairs)
    pairs = pairs[order]
    firsts = np.flatnonzero(np.concatenate([[pairs.size > 0], pairs[1:] != pairs[:-1]]))
    return pairs[firsts], np.add.reduceat(counts[order], firsts)


@dataclass(frozen=True, eq=False, repr=False)
class BigramCounts:
    """How often each symbol follows each other. `words[i]` has the id FIRST_WORD + i.

    Every token is the left of one pair and the right of one. Under `stream` the pairs with BOUNDARY mark
    where files start and end, and take no part in mutual information.
    """

    words: list[str]
    pairs: np.ndarray
    """(P,) uint64, sorted and distinct: see `pack_pairs`."""
    counts: np.ndarray
    """(P,) int64."""
    normalisation: Normalisation
    stream: bool

    @cached_property
    def unigrams(self) -> np.ndarray:
        """(FIRST_WORD + V,) int64: each symbol's count, by id. BOUNDARY's is the number of sentences."""
        rows = np.searchsorted(self.pairs, np.arange(FIRST_WORD + len(self.words) + 1, dtype=np.uint64) << 32)
        unigrams, filled = np.zeros(rows.size - 1, np.int64), rows[1:] > rows[:-1]
        unigrams[filled] = np.add.reduceat(self.counts, rows[:-1][filled])
        return unigrams

    @property
    def tokens(self) -> int:
        return int(self.unigrams[POOL:].sum())

    def __repr__(self) -> str:
        return (
            f"<BigramCounts: {self.tokens:,} tokens, {len(self.words):,} words, {self.pairs.size:,} bigrams>"
        )

    def __sizeof__(self) -> int:
        """By this, Dask decides what to spill and where to run a task."""
        return self.pairs.nbytes + self.counts.nbytes + sum(map(sys.getsizeof, self.words))

    def itself(self) -> "BigramCounts":
        """For callers that take counts lazily. Unlike a lambda, a method can be copied and pickled."""
        return self

    def mismatch(self, name: str, other: str, normalisation: Normalisation, stream: bool) -> BrownclustError:
        """The error for mixing these counts with text that is read in another way."""
        ours, theirs = (
            f"{options}{' and --stream' if streamed else ''}"
            for options, streamed in ((self.normalisation, self.stream), (normalisation, stream))
        )
        return BrownclustError(
            f"{name} was counted with {ours}, but {other} {theirs}; count both the same way"
        )

    def relabelled_parts(
        self, ids: np.ndarray, size: int, threads: int = 1
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The pairs and counts when each symbol s is called `ids[s]`, as sorted parts that need adding up."""
        ids = ids.astype(np.uint32)

        def part(start: int) -> tuple[np.ndarray, np.ndarray]:
            pairs = ids.take(self.pairs[start : start + size].view("<u4")).view("<u8")
            return sum_equal(pairs, self.counts[start : start + size])

        return ordered_map(part, range(0, self.pairs.size, size), threads if threads > 1 else 0)

    def relabel(self, ids: np.ndarray, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The sum of those parts. Memory follows the result, so pooling rare words shrinks a huge job."""
        from brownclust.corpus.runs import Run, RunSum  # Reading a result must not import numba.

        total = RunSum(memory_size() // 2)
        for part in self.relabelled_parts(ids, PART_PAIRS, threads):
            total.add(Run(*part))
        return total.total()

    def select(self, chosen: np.ndarray, threads: int = 1) -> "BigramCounts":
        """Keep the words at these indexes, in this order, and pool the rest."""
        return self._renumber([self.words[index] for index in chosen.tolist()], chosen, threads)

    def over(self, words: Sequence[str], threads: int = 1) -> "BigramCounts":
        """The counts over exactly these words, in this order, pooling the rest. Some may never occur."""
        index = dict(zip(self.words, range(len(self.words)), strict=True))
        indexes = np.array([index.get(word, -1) for word in words], np.int64)
        return self._renumber(list(words), indexes, threads)

    def _renumber(self, words: list[str], indexes: np.ndarray, threads: int) -> "BigramCounts":
        ids = np.full(FIRST_WORD + len(self.words), POOL)
        ids[BOUNDARY] = BOUNDARY
        ids[FIRST_WORD + indexes[indexes >= 0]] = FIRST_WORD + np.flatnonzero(indexes >= 0)
        pairs, counts = self.relabel(ids, threads)
        return replace(self, words=words, pairs=pairs, counts=counts)

    def save(self, path: PathName) -> None:
        meta: dict[str, Any] = {"normalisation": self.normalisation.stored(), "stream": self.stream}
        write_archive(
            path,
            FORMAT,
            meta,
            {"words": pack_strings(self.words), "pairs": self.pairs, "counts": self.counts},
        )

    @classmethod
    def load(cls, path: PathName) -> "BigramCounts":
        return cls.from_archive(Archive(path, FORMAT))

    @classmethod
    def from_archive(cls, archive: Archive) -> "BigramCounts":
        normalisation = Normalisation.restore(archive.meta["normalisation"])
        return cls(
            unpack_strings(archive["words"]),
            archive["pairs"],
            archive["counts"],
            normalisation,
            archive.meta["stream"],
        )
