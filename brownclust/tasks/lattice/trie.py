"""Sorted words as a trie in three arrays, which gives every word that starts at a place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import inline


class Trie(NamedTuple):
    """States are numbered level by level from the root, 0, so each one's children are consecutive."""

    symbols: np.ndarray
    """(states,) int32: the code that leads to each state."""
    children: np.ndarray
    """(states + 1,) int32: where each state's children start."""
    entries: np.ndarray
    """(states + 1,) int32: where the entries that end in each state start."""


def trie_order(word: str) -> tuple[int, str]:
    return len(word), word


def build_trie(words: Sequence[str], first_entry: int) -> Trie:
    """`words` are in `trie_order` and may repeat. They are numbered from `first_entry`."""
    prefixes = {""}
    for word in words:
        while word not in prefixes:
            prefixes.add(word)
            word = word[:-1]
    ordered = sorted(sorted(prefixes), key=len)
    states = dict(zip(ordered, range(len(ordered)), strict=True))
    every = np.arange(len(ordered) + 1)
    parents = np.array([states[prefix[:-1]] for prefix in ordered[1:]])
    return Trie(
        np.array([0, *(ord(prefix[-1]) for prefix in ordered[1:])], np.int32),
        (1 + parents.searchsorted(every)).astype(np.int32),
        (first_entry + np.array([states[word] for word in words]).searchsorted(every)).astype(np.int32),
    )


@inline
def child(trie: Trie, state: int, symbol: int) -> int:
    """The state that `symbol` leads to, or 0."""
    low, end = trie.children[state], trie.children[state + 1]
    size = end - low
    while size > 1:
        half = size >> 1
        low += half * (trie.symbols[low + half] <= symbol)
        size -= half
    return low if size and trie.symbols[low] == symbol else 0
