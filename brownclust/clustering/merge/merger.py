"""Brown's windowed greedy merge."""

import math
from typing import NamedTuple

import numpy as np

from brownclust.classes.tree import Tree
from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.graph import ABSENT, Graph, gather
from brownclust.clustering.information import f_table, log
from brownclust.clustering.merge.losses import (
    Scratch,
    best_class,
    best_pair,
    new_scratch,
    pair_losses,
    set_joint,
)
from brownclust.clustering.merge.window import Window, absorb, lower_bound, merge_slots, new_window
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean, step
from brownclust.runtime.progress import Progress, paced, silent


class History(NamedTuple):
    """The merges so far. Node s is the symbol s, and merge i makes node S + i."""

    slots: np.ndarray  # (S,) int32: each symbol's slot in the window, or ABSENT
    nodes: np.ndarray  # (K,) int64: the node in each slot
    merges: np.ndarray  # (V-1, 2) int64
    losses: np.ndarray  # (V-1,) as in losses.py
    done: np.ndarray  # (2,) int64: the next symbol, and the number of merges


@inline
def _record(history: History, kept: int, one: int, other: int, loss: float) -> None:
    made = history.done[1]
    history.merges[made, 0], history.merges[made, 1] = min(one, other), max(one, other)
    history.losses[made] = max(loss, 0.0)
    history.nodes[kept] = history.slots.size + made
    history.done[1] = made + 1


@step
def _merge(window: Window, history: History, scratch: Scratch, one: int, other: int, loss: float) -> None:
    kept = merge_slots(window, one, other, scratch.cells, scratch.work)
    _record(history, kept, history.nodes[one], history.nodes[other], loss)
    if history.done[0] < history.slots.size:
        for word in range(FIRST_WORD, history.done[0]):
            history.slots[word] = kept if history.slots[word] == one + other - kept else history.slots[word]


@lean
def _advance(window: Window, history: History, scratch: Scratch, graph: Graph, steps: int) -> None:
    """Each step brings in a word and, once the window is full, makes a merge. Closing merges follow."""
    joint_for = 0.0  # Runs of words share a count, and so the logarithms in scratch.joint.
    for _ in range(steps):
        word = history.done[0]
        if word < history.slots.size:
            history.done[0] += 1
            own, n = gather(graph, word, history.slots, scratch.cells), float(graph.unigrams[word])
            full = word >= window.n.size - 1
            if full:
                if n != joint_for:
                    set_joint(window, n, scratch.joint)
                    joint_for = n
                slot = best_class(window, scratch, own, n)
                loss = scratch.row[slot]
                # The word's presence cannot lower the loss between two classes, so it need not enter.
                if window.floor[0] >= loss or best_pair(window, scratch, loss)[0] == 0:
                    absorb(window, slot, scratch.cells, own, n, np.bool_(True))
                    lower_bound(window, slot, loss)
                    scratch.joint[slot] = log(window.table, window.n[slot] + n)
                    history.slots[word] = slot
                    _record(history, slot, history.nodes[slot], word, loss)
                    continue
            slot = FIRST_WORD
            while window.n[slot] > 0:
                slot += 1
            absorb(window, slot, scratch.cells, own, n, np.bool_(True))
            history.slots[word], history.nodes[slot], window.bounds[slot], joint_for = (
                slot,
                word,
                -np.inf,
                0.0,
            )
            if not full:
                continue
        one, other, loss = best_pair(window, scratch, np.inf)
        _merge(window, history, scratch, one, other, loss)


@lean
def _merge_chosen(
    window: Window, history: History, scratch: Scratch, one: int, other: int, loss: float
) -> None:
    _merge(window, history, scratch, one, other, loss)


class Merger:
    """Merges a graph's words, taken in id order, through a window of `classes` classes.

    With `pooled` false, pairs with a left-out word are ignored, as wcluster ignores them.
    """

    def __init__(self, graph: Graph, classes: int, pooled: bool = True) -> None:
        self._graph, self._classes, self._words = graph, classes, graph.unigrams.size - FIRST_WORD
        size = FIRST_WORD + classes + 1
        self._window, self._scratch = new_window(size, f_table(int(graph.unigrams.sum()))), new_scratch(size)
        self._history = History(
            np.full(graph.unigrams.size, ABSENT, np.int32),
            np.zeros(size, np.int64),
            np.zeros((self._words - 1, 2), np.int64),
            np.zeros(self._words - 1),
            np.array([FIRST_WORD, 0]),
        )
        self._history.slots[:FIRST_WORD] = np.arange(FIRST_WORD) if pooled else ABSENT

    def _step(self, steps: int) -> None:
        _advance(self._window, self._history, self._scratch, self._graph, steps)

    def take_words(self, progress: Progress = silent, checkpoint: Checkpoint | None = None) -> None:
        """Bring in every word, which leaves `classes` classes."""
        state = self._window._asdict() | self._history._asdict()
        if checkpoint:
            checkpoint.restore("merge", state)
        # A word's cost follows its number of neighbouring classes.
        cost = np.cumsum(4 + np.minimum(np.diff(self._graph.starts[0])[FIRST_WORD:], self._classes // 2))
        for start, stop in paced(int(self._history.done[0]) - FIRST_WORD, self._words):
            self._step(stop - start)
            progress("merging", int(cost[stop - 1]), int(cost[-1]))
            if checkpoint:
                checkpoint.offer("merge", state)

    def close(self, progress: Progress = silent) -> None:
        """Merge the classes into one."""
        for start, stop in paced(0, self._classes - 1):
            self._step(stop - start)
            progress("building the tree", stop, self._classes - 1)

    def close_along(self, merges: np.ndarray, progress: Progress = silent) -> None:
        """With a class for each word, make exactly these merges, always the cheapest that is ready."""
        parents = np.zeros(2 * self._words - 1, np.int64)
        parents[merges] = np.arange(len(merges))[:, None]
        sides = np.where(merges < self._words, FIRST_WORD + merges, ABSENT)  # Each merge's slots, once known
        window, scratch = self._window, self._scratch
        for done in range(len(merges)):
            ready = np.flatnonzero(sides.min(axis=1) != ABSENT)
            losses = np.empty(ready.size)
            pair_losses(window, sides[ready], losses)
            chosen = ready[losses.argmin()]
            one, other = sides[chosen]
            _merge_chosen(window, self._history, scratch, one, other, losses.min())
            node, sides[chosen] = self._words + chosen, ABSENT
            sides[parents[node]][merges[parents[node]] == node] = one if window.n[one] else other
            progress("ordering the tree", done, len(merges))

    def tree(self) -> Tree:
        """The merges so far, over the words."""
        done = self._history.done[1]
        bits = math.log(2) * max(1, self._graph.counts[0].sum())
        return Tree(self._history.merges[:done] - FIRST_WORD, self._history.losses[:done] / bits)

    def labels(self) -> np.ndarray:
        """After `take_words` alone: each word's class, from 0."""
        return np.unique(self._history.slots[FIRST_WORD:], return_inverse=True)[1].astype(np.int32)
