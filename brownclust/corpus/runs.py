"""Sums sorted runs of counted keys, in memory while they fit and on disk beyond that."""

import mmap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import numpy as np

from brownclust.files.scratch import ScratchFile
from brownclust.runtime.jit import inline, kernel

_ENTRY_BYTES = 16
_CHUNK = 1 << 18
_FAN_IN = 16


class Run(NamedTuple):
    keys: np.ndarray  # uint64, sorted and distinct
    counts: np.ndarray  # int64


def _room_for(size: int) -> Run:
    """An empty run whose pages cost nothing until written, and go back to the system when it is dropped.

    Through malloc, runs of ever-changing sizes would leave a fifth of the process's memory in holes.
    """
    pages = mmap.mmap(-1, _ENTRY_BYTES * max(size, 1), access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # Where there are large pages, merging takes half the time.
        pages.madvise(mmap.MADV_HUGEPAGE)
    both = np.frombuffer(pages, np.uint64)
    return Run(both[:size], both[size : 2 * size].view(np.int64))


@kernel
def _collapse(keys: np.ndarray, run: Run) -> int:
    """Write each distinct key of a sorted array, and how often it repeats. Returns how many there are."""
    last, previous, repeats = np.uint64(0), keys[0], 0
    for key in keys:
        last += np.uint64(key != previous)
        repeats = repeats * (key == previous) + 1
        run.keys[last], run.counts[last], previous = key, repeats, key
    return int(last) + 1


def count_keys(keys: np.ndarray) -> Run:
    """A run from at least one key, in any order. Sorts `keys` in place."""
    keys.sort()
    run = _room_for(keys.size)
    size = _collapse(keys, run)
    return Run(run.keys[:size], run.counts[:size])


@inline
def _append(rest: Run, start: int, merged: Run, size: int) -> int:
    end = np.int64(size)
    for at in range(np.int64(start), rest.keys.size):
        merged.keys[end], merged.counts[end] = rest.keys[at], rest.counts[at]
        end += 1
    return int(end)


@kernel
def _merge(first: Run, second: Run, merged: Run) -> int:
    """Branch-free while both runs last. Returns the merged size."""
    one = other = size = np.uint64(0)
    while one < np.uint64(first.keys.size) and other < np.uint64(second.keys.size):
        key, other_key = first.keys[one], second.keys[other]
        merged.keys[size] = min(key, other_key)
        from_first, from_second = key <= other_key, other_key <= key
        merged.counts[size] = first.counts[one] * from_first + second.counts[other] * from_second
        one += np.uint64(from_first)
        other += np.uint64(from_second)
        size += np.uint64(1)
    return _append(second, other, merged, _append(first, one, merged, size))


def merge_runs(first: Run, second: Run) -> Run:
    merged = _room_for(first.keys.size + second.keys.size)
    size = _merge(first, second, merged)
    return Run(merged.keys[:size], merged.counts[:size])


class _SpilledRun:
    """A run in two nameless temporary files, which vanish however the process ends."""

    def __init__(self, chunks: Iterable[Run], level: int = 0) -> None:
        self.level = level
        self._files = [ScratchFile() for _ in Run._fields]
        for chunk in chunks:
            for file, array in zip(self._files, chunk, strict=True):
                file.write(array)
        for file in self._files:
            file.seek(0)

    def next_chunk(self) -> Run:
        keys, counts = (bytearray(file.read(8 * _CHUNK)) for file in self._files)
        return Run(np.frombuffer(keys, np.uint64), np.frombuffer(counts, np.int64))

    def mapped(self) -> Run:
        keys, counts = (mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) for file in self._files)
        return Run(np.frombuffer(keys, np.uint64), np.frombuffer(counts, np.int64))


def _merged_chunks(runs: list[_SpilledRun]) -> Iterator[Run]:
    """Merge runs a chunk at a time: all keys up to the least of the chunks' last keys are in hand."""
    heads = {run: run.next_chunk() for run in runs}
    while heads := {run: head for run, head in heads.items() if head.keys.size}:
        bound = min(head.keys[-1] for head in heads.values())
        ready = []
        for run, (keys, counts) in heads.items():
            cut = np.searchsorted(keys, bound, "right")
            ready.append(Run(keys[:cut], counts[:cut]))
            heads[run] = Run(keys[cut:], counts[cut:]) if cut < keys.size else run.next_chunk()
        yield reduce(merge_runs, ready)


class RunSum:
    """A running sum of runs. Like sizes merge, so each key is moved a logarithmic number of times."""

    def __init__(self, memory: int) -> None:
        self._most_entries = memory // (3 * _ENTRY_BYTES)  # A merge holds its inputs and its output.
        self._held: list[Run] = []
        self._spilled: list[_SpilledRun] = []

    def add(self, run: Run) -> None:
        held = self._held
        held.append(run)
        while len(held) > 1 and 2 * held[-1].keys.size >= held[-2].keys.size:
            held.append(merge_runs(held.pop(), held.pop()))
        if sum(run.keys.size for run in held) > self._most_entries:
            self._spill()

    def _take_held(self) -> Run:
        total = self._held.pop() if self._held else Run(np.empty(0, np.uint64), np.empty(0, np.int64))
        while self._held:
            total = merge_runs(total, self._held.pop())
        return total

    def _spill(self) -> None:
        spilled = self._spilled
        spilled.append(_SpilledRun([self._take_held()]))
        while len(spilled) >= _FAN_IN and spilled[-_FAN_IN].level == spilled[-1].level:
            spilled[-_FAN_IN:] = [_SpilledRun(_merged_chunks(spilled[-_FAN_IN:]), spilled[-1].level + 1)]

    def total(self) -> Run:
        """The sum of everything added; mapped from disk if anything was spilled."""
        if not self._spilled:
            return self._take_held()
        self._spill()
        return _SpilledRun(_merged_chunks(self._spilled)).mapped()
