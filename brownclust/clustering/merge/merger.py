"""Brown's greedy merge for large vocabularies (Brown et al. 1992, section 3).

The C most frequent words each start a class. Every further word becomes class C + 1, and then the pair whose
merge loses least average mutual information is merged. When the words run out, C − 1 merges give the tree.
"""

import math
from typing import NamedTuple

import numpy as np

from brownclust.classes.tree import Tree
from brownclust.clustering.checkpoint import Checkpoint
from brownclust.clustering.graph import ABSENT, AFTER, BEFORE, Cells, Graph, gather
from brownclust.clustering.information import f_table, log
from brownclust.clustering.merge.contexts import (
    Contexts,
    find_kinds,
    list_neighbours,
    new_contexts,
    pool_contexts,
)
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
from brownclust.clustering.team import Team
from brownclust.corpus.reading import FIRST_WORD
from brownclust.runtime.jit import inline, lean
from brownclust.runtime.progress import Progress, paced, silent

_NEXT_WORD, _MERGES_MADE = 0, 1
_WORD_OVERHEAD = 4  # For progress: the cost of a word with no neighbours, in passes over a list
_PART_WORK = 100_000  # Pairs of classes that are worth handing to another thread
_MOST_PARTS = 16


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
    absorb(window, slot, cells, own, n, np.bool_(False))
    window.bounds[slot] = -np.inf  # Nothing is known of its losses.
    history.slots[word] = slot
    history.nodes[slot] = word


@inline
def _join_class(
    window: Window, history: History, scratch: Scratch, word: int, own: int, n: float, slot: int, loss: float
) -> None:
    """Start a class and merge it into `slot`, in one step."""
    absorb(window, slot, scratch.cells, own, n, np.bool_(False))
    lower_bound(window, slot, loss)
    scratch.joint[slot] = log(window.table, window.n[slot] + n)
    history.slots[word] = slot
    _record(history, slot, history.nodes[slot], word, loss)


@inline
def _some_pair_loses_less(window: Window, scratch: Scratch, loss: float) -> bool:
    return window.floor[0] < loss and best_pair(window, scratch, loss)[0] != NO_SLOT


@lean
def _cheapest_pair(window: Window, scratch: Scratch) -> tuple[int, int, float]:
    return best_pair(window, scratch, np.inf)


@lean
def _begin_merge(window: Window, contexts: Contexts, one: int, other: int) -> tuple[int, int]:
    """List two classes' neighbours. Returns the slot to keep, which has more, and the slot to free."""
    lengths = window.lengths
    larger = lengths[AFTER, one] + lengths[BEFORE, one] >= lengths[AFTER, other] + lengths[BEFORE, other]
    kept, gone = (one, other) if larger else (other, one)
    for side in range(2):
        list_neighbours(window, contexts, side, kept, gone)
    return kept, gone


@lean
def _end_merge(
    window: Window, history: History, cells: Cells, parts: np.ndarray, kept: int, gone: int, loss: float
) -> None:
    for part in range(len(parts)):
        for other in range(window.n.size):
            window.gains[kept, other] += parts[part, 0, other]
    merge_slots(window, kept, gone, cells)
    _record(history, kept, history.nodes[kept], history.nodes[gone], loss)


@lean
def _take_words(window: Window, history: History, scratch: Scratch, graph: Graph, end: int) -> bool:
    """Brown's loop, up to the word `end`. Stops early, with True, when a pair of classes must be merged."""
    first_extra_word = window.n.size - 1
    joint_count = 0.0  # Runs of words share a count, and so the logarithms in scratch.joint.
    for word in range(history.done[_NEXT_WORD], end):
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
            return True
    return False


class Merger:
    """Merges a graph's words, taken in id order, through a window of `classes` classes.

    With `pooled` false, pairs with a left-out word are ignored, as wcluster ignores them.
    """

    def __init__(self, graph: Graph, classes: int, team: Team, pooled: bool = True) -> None:
        self._graph, self._classes, self._words = graph, classes, graph.unigrams.size - FIRST_WORD
        size = FIRST_WORD + classes + 1
        self._window, self._scratch = new_window(size, f_table(int(graph.unigrams.sum()))), new_scratch(size)
        self._team, self._contexts, self._parts = team, new_contexts(size), np.zeros((_MOST_PARTS, 2, size))
        self._history = History(
            np.full(graph.unigrams.size, ABSENT, np.int32),
            np.zeros(size, np.int64),
            np.zeros((self._words - 1, 2), np.int64),
            np.zeros(self._words - 1),
            np.array([FIRST_WORD, 0]),
        )
        self._history.slots[:FIRST_WORD] = np.arange(FIRST_WORD) if pooled else ABSENT

    def _merge(self, one: int, other: int, loss: float) -> tuple[int, int]:
        """Merge two classes. Returns the slot kept and the slot freed, whose words are not moved."""
        window, contexts = self._window, self._contexts
        kept, gone = _begin_merge(window, contexts, one, other)
        for keys, size in zip(contexts.keys, contexts.sizes, strict=True):
            keys[:size].sort()
        work = find_kinds(window, contexts, kept, gone)
        # The parts follow from the work alone, so that threads change no sum. A power of two shares out well.
        parts = self._parts[: 1 << (work // _PART_WORK).bit_length()]
        size = len(parts)
        self._team.each(lambda part: pool_contexts(window, contexts, part, size, parts[part]), range(size))
        _end_merge(window, self._history, self._scratch.cells, parts, kept, gone, loss)
        return kept, gone

    def _merge_cheapest_pair(self) -> tuple[int, int]:
        return self._merge(*_cheapest_pair(self._window, self._scratch))

    def take_words(self, progress: Progress = silent, checkpoint: Checkpoint | None = None) -> None:
        """Bring in every word, which leaves `classes` classes."""
        state = self._window._asdict() | self._history._asdict()
        if checkpoint:
            checkpoint.restore("merge", state)
        # A word's cost follows its number of neighbouring classes.
        neighbours = np.diff(self._graph.starts[AFTER])[FIRST_WORD:]
        cost = np.cumsum(_WORD_OVERHEAD + np.minimum(neighbours, self._classes // 2))
        for _, stop in paced(int(self._history.done[_NEXT_WORD]) - FIRST_WORD, self._words):
            while _take_words(self._window, self._history, self._scratch, self._graph, FIRST_WORD + stop):
                kept, gone = self._merge_cheapest_pair()
                taken = self._history.slots[: FIRST_WORD + stop]
                taken[taken == gone] = kept
            progress("merging", int(cost[stop - 1]), int(cost[-1]))
            if checkpoint:
                checkpoint.offer("merge", state)

    def close(self, progress: Progress = silent) -> None:
        """Merge the classes into one."""
        for done in range(1, self._classes):
            self._merge_cheapest_pair()
            progress("building the tree", done, self._classes - 1)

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
            one, other = slots[chosen]
            kept, _ = self._merge(one, other, losses.min())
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
