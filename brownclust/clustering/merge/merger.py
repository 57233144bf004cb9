"""Brown's greedy merge for large vocabularies (Brown et al. 1992, section 3).

The C most frequent words each start a class. Every further word becomes class C + 1, and then the pair whose
merge loses least average mutual information is merged. When the words run out, C − 1 merges give the tree.
"""

import math
from typing import NamedTuple

import numpy as np

from brownclust.classes.tree import Tree
from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.graph import ABSENT, AFTER, Cells, Graph, gather
from brownclust.clustering.information import f_table, log
from brownclust.clustering.merge.losses import (
    NO_SLOT,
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

_NEXT_WORD, _MERGES_MADE = 0, 1
_WORD_OVERHEAD = 4  # For progress: the cost of a word with no neighbours, in passes over a list


class History(NamedTuple):
    """The merges so far. Node s is the symbol s, and merge i makes node S + i."""

    slots: np.ndarray  # (S,) int32: each symbol's slot in the window, or ABSENT
    nodes: np.ndarray  # (K,) int64: the node in each slot
    merges: np.ndarray  # (V-1, 2) int64
    losses: np.ndarray  # (V-1,) as in losses.py
    done: np.ndarray  # (2,) int64: _NEXT_WORD and _MERGES_MADE


@inline
def _record(history: History, kept: int, one: int, other: int, loss: float) -> None:
    """Note that the nodes `one` and `other` have merged, into the slot `kept`."""
    made = history.done[_MERGES_MADE]
    history.merges[made, 0] = min(one, other)
    history.merges[made, 1] = max(one, other)
    history.losses[made] = max(loss, 0.0)
    history.nodes[kept] = history.slots.size + made
    history.done[_MERGES_MADE] = made + 1


@inline
def _start_class(window: Window, history: History, cells: Cells, word: int, own: int, n: float) -> None:
    """Give a gathered word a class of its own, in the first free slot."""
    slot = FIRST_WORD
    while window.n[slot] > 0:
        slot += 1
    absorb(window, slot, cells, own, n, np.bool_(True))
    window.bounds[slot] = -np.inf  # Nothing is known of its losses.
    history.slots[word] = slot
    history.nodes[slot] = word


@inline
def _join_class(
    window: Window, history: History, scratch: Scratch, word: int, own: int, n: float, slot: int, loss: float
) -> None:
    """Start a class and merge it into `slot`, in one step."""
    absorb(window, slot, scratch.cells, own, n, np.bool_(True))
    lower_bound(window, slot, loss)
    scratch.joint[slot] = log(window.table, window.n[slot] + n)
    history.slots[word] = slot
    _record(history, slot, history.nodes[slot], word, loss)


@inline
def _some_pair_loses_less(window: Window, scratch: Scratch, loss: float) -> bool:
    return window.floor[0] < loss and best_pair(window, scratch, loss)[0] != NO_SLOT


@lean
def _merge(window: Window, history: History, scratch: Scratch, one: int, other: int, loss: float) -> int:
    """Merge two classes, and return the slot that holds them. Their words' slots are left as they were."""
    kept = merge_slots(window, one, other, scratch.cells, scratch.work)
    _record(history, kept, history.nodes[one], history.nodes[other], loss)
    return kept


@step
def _merge_best_pair(window: Window, history: History, scratch: Scratch) -> tuple[int, int]:
    """Make the merge that loses least. Returns the slot kept and the slot freed."""
    one, other, loss = best_pair(window, scratch, np.inf)
    kept = _merge(window, history, scratch, one, other, loss)
    return kept, one + other - kept


@inline
def _move_words(history: History, freed: int, kept: int) -> None:
    slots = history.slots
    for word in range(FIRST_WORD, history.done[_NEXT_WORD]):
        slots[word] = kept if slots[word] == freed else slots[word]


@lean
def _take_words(window: Window, history: History, scratch: Scratch, graph: Graph, words: int) -> None:
    """Brown's loop, for the next `words` words."""
    first_extra_word = window.n.size - 1
    joint_count = 0.0  # Runs of words share a count, and so the logarithms in scratch.joint.
    for _ in range(words):
        word = history.done[_NEXT_WORD]
        history.done[_NEXT_WORD] += 1
        own = gather(graph, word, history.slots, scratch.cells)
        n = float(graph.unigrams[word])
        if word >= first_extra_word:
            if n != joint_count:
                set_joint(window, n, scratch.joint)
                joint_count = n
            slot = best_class(window, scratch, own, n)
            loss = scratch.row[slot]
            # The word's presence cannot lower the loss between two classes, so they are compared without it.
            if not _some_pair_loses_less(window, scratch, loss):
                _join_class(window, history, scratch, word, own, n, slot, loss)
                continue
        _start_class(window, history, scratch.cells, word, own, n)
        joint_count = 0.0
        if word >= first_extra_word:
            kept, freed = _merge_best_pair(window, history, scratch)
            _move_words(history, freed, kept)


@lean
def _close(window: Window, history: History, scratch: Scratch, merges: int) -> None:
    for _ in range(merges):
        _merge_best_pair(window, history, scratch)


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

    def take_words(self, progress: Progress = silent, checkpoint: Checkpoint | None = None) -> None:
        """Bring in every word, which leaves `classes` classes."""
        state = self._window._asdict() | self._history._asdict()
        if checkpoint:
            checkpoint.restore("merge", state)
        # A word's cost follows its number of neighbouring classes.
        neighbours = np.diff(self._graph.starts[AFTER])[FIRST_WORD:]
        cost = np.cumsum(_WORD_OVERHEAD + np.minimum(neighbours, self._classes // 2))
        for start, stop in paced(int(self._history.done[_NEXT_WORD]) - FIRST_WORD, self._words):
            _take_words(self._window, self._history, self._scratch, self._graph, stop - start)
            progress("merging", int(cost[stop - 1]), int(cost[-1]))
            if checkpoint:
                checkpoint.offer("merge", state)

    def close(self, progress: Progress = silent) -> None:
        """Merge the classes into one."""
        for start, stop in paced(0, self._classes - 1):
            _close(self._window, self._history, self._scratch, stop - start)
            progress("building the tree", stop, self._classes - 1)

    def close_along(self, merges: np.ndarray, progress: Progress = silent) -> None:
        """With a class for each word, make exactly these merges, always the cheapest that is ready."""
        takers = np.zeros(2 * self._words - 1, np.int64)  # The merge that takes each node
        takers[merges] = np.arange(len(merges))[:, None]
        slots = np.where(merges < self._words, FIRST_WORD + merges, ABSENT)  # Of its two nodes, once made
        for done in range(len(merges)):
            ready = np.flatnonzero(slots.min(axis=1) != ABSENT)
            losses = np.empty(ready.size)
            pair_losses(self._window, slots[ready], losses)
            chosen = ready[losses.argmin()]
            kept = _merge(self._window, self._history, self._scratch, *slots[chosen], losses.min())
            slots[chosen] = ABSENT
            node = self._words + chosen
            taker = takers[node]
            slots[taker, merges[taker] == node] = kept
            progress("ordering the tree", done, len(merges))

    def tree(self) -> Tree:
        """The merges so far, over the words."""
        done = self._history.done[_MERGES_MADE]
        bits = math.log(2) * max(1, self._graph.counts[AFTER].sum())
        return Tree(self._history.merges[:done] - FIRST_WORD, self._history.losses[:done] / bits)

    def labels(self) -> np.ndarray:
        """Each word's class from 0, as `take_words` left them."""
        return np.unique(self._history.slots[FIRST_WORD:], return_inverse=True)[1].astype(np.int32)
