"""Annealed reassignment: move each word to a better class, with noise that falls to nothing."""

from typing import NamedTuple

import numpy as np

from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.exchange.partition import Partition, information, move_gains, new_partition, shift
from brownclust.clustering.exchange.shortlist import Shortlists, new_shortlists, refresh
from brownclust.clustering.graph import Cells, Graph, gather, new_cells
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import lean
from brownclust.runtime.progress import Progress, silent


class Schedule(NamedTuple):
    hot_passes: int
    heat: float
    """The first pass's temperature for a word is this times the square root of its count."""
    refresh_every: int
    """Passes between two scorings of every class."""
    plain_passes: int


SCHEDULES = {1: Schedule(25, 2.5, 5, 5), 2: Schedule(150, 2.5, 5, 10), 3: Schedule(1000, 2.25, 8, 24)}
PLAIN = Schedule(0, 0.0, 2, 10)
_USUAL_TOKENS_PER_CLASS = 12_500
_NOISE_SIZE = 1 << 12
_LEAST_GAIN = 1e-7  # Staying wins ties, so plain passes end.
_REACH = 6.0  # Noise lifts a class by more than this many temperatures once in 400 draws.
_DRIFT = 1.0  # How far, in roots of a word's count, other words' moves may shift its gains between refreshes
_CHUNK_NEIGHBOURS = 1 << 20


def schedule_for(effort: int, tokens: int, classes: int) -> Schedule:
    """Heavy classes are set harder, and need up to three times the heat to loosen.

    Cooling from there takes more passes too, which are given where few classes make them cheap.
    """
    usual, factor = SCHEDULES[effort], min(max(tokens / classes / _USUAL_TOKENS_PER_CLASS, 1), 3)
    passes = max(usual.hot_passes, 5 * round(SCHEDULES[1].hot_passes / 5 * min(factor, 600 / classes)))
    return usual._replace(heat=usual.heat * factor, hot_passes=passes)


@lean
def _sweep(
    graph: Graph,
    partition: Partition,
    lists: Shortlists,
    words: np.ndarray,
    noise: np.ndarray,
    heat: float,
    cells: Cells,
    gains: np.ndarray,
) -> int:
    """Move each word to the class on its list with the best gain plus noise. Returns how many moved."""
    moved = 0
    for word in words:
        old = np.int64(partition.slots[word])
        if lists.lengths[word] < 2 or partition.sizes[old] == 1:
            continue
        choices = lists.choices[word, : lists.lengths[word]]
        own = gather(graph, word, partition.slots, cells)
        shift(partition, old, cells, own, np.int64(-1))
        move_gains(partition, cells, own, choices, gains)
        scale, draw = np.sqrt(graph.unigrams[word]), word * 17 % _NOISE_SIZE
        new, best, top = old, -np.inf, -np.inf
        for at in range(choices.size):
            score = gains[at] + heat * scale * noise[draw + at] + (_LEAST_GAIN if choices[at] == old else 0.0)
            new, best = (np.int64(choices[at]), score) if score > best else (new, best)
            top = max(top, gains[at])
        shift(partition, new, cells, own, np.int64(1))
        partition.slots[word] = new
        moved += new != old
        kept, floor = 0, top - (_REACH * heat + _DRIFT) * scale
        for at in range(choices.size):  # Until the next refresh, drop the classes that are out of reach.
            choices[kept] = choices[at]
            kept += (gains[at] >= floor) | (choices[at] == new)
        lists.lengths[word] = kept
    return moved


def reassign(
    graph: Graph,
    labels: np.ndarray,
    schedule: Schedule,
    seed: int = 0,
    threads: int = 1,
    movable: np.ndarray | None = None,
    progress: Progress = silent,
    checkpoint: Checkpoint | None = None,
) -> tuple[np.ndarray, float]:
    """The labels after moving the `movable` words (all, by default), and the information that this gained.

    A word labelled −1 gets a class. No class is emptied.
    """
    classes = int(labels.max()) + 1
    words = FIRST_WORD + (np.arange(labels.size) if movable is None else movable)
    partition, lists = (
        new_partition(graph, labels, classes),
        new_shortlists(FIRST_WORD + labels.size, classes),
    )
    cells, gains, done = (
        new_cells(FIRST_WORD + classes),
        np.empty(lists.choices.shape[1]),
        np.zeros(1, np.int64),
    )
    state = partition._asdict() | lists._asdict() | {"done": done, "start": labels.copy()}
    before = information(partition)
    if checkpoint:
        checkpoint.restore("reassign", state)
    work = np.cumsum(1 + graph.starts[0, words + 1] - graph.starts[0, words])
    chunks = np.split(words, np.searchsorted(work, np.arange(_CHUNK_NEIGHBOURS, work[-1], _CHUNK_NEIGHBOURS)))
    passes = schedule.hot_passes + schedule.plain_passes
    for number in range(int(done[0]), passes):
        heat = schedule.heat * max(0.0, 1 - number / max(1, schedule.hot_passes))
        if fresh := number % schedule.refresh_every == 0:
            refresh(graph, partition, words, lists, threads)
        noise = np.random.default_rng([seed, number]).gumbel(size=_NOISE_SIZE + gains.size)
        moved = 0
        for chunk in chunks:
            moved += _sweep(graph, partition, lists, chunk, noise, heat, cells, gains)
            progress("reassigning", number, passes)
        if fresh and not heat and not moved:
            break
        done[0] = number + 1
        if checkpoint:
            checkpoint.offer("reassign", state)
    return partition.slots[FIRST_WORD:] - FIRST_WORD, information(partition) - before
