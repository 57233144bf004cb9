"""Gold trees, made into ones that a parser can build. Heads count from 0 here, and a root's is NONE."""

from collections.abc import Sequence

import numpy as np

from brownclust.tasks.parsing.arc_standard import NONE


def single_rooted(heads: Sequence[int]) -> np.ndarray:
    """From CoNLL-U's heads, the tree in which later roots depend on the first."""
    tree = np.array(heads) - 1
    first, *others = np.flatnonzero(tree == NONE)
    tree[others] = first
    return tree


def projective(heads: np.ndarray) -> np.ndarray:
    """Lift the shortest non-projective arc to its head's head until none is left (Nivre and Nilsson 2005)."""
    lifted: list[int] = heads.tolist()
    while (word := _shortest_non_projective(lifted)) is not None:
        lifted[word] = lifted[lifted[word]]
    return np.array(lifted)


def _shortest_non_projective(heads: list[int]) -> int | None:
    """The dependent of the shortest arc that passes over a word not descended from its head."""
    descendants = [0] * len(heads)  # As sets of bits.
    for word in range(len(heads)):
        ancestor = word
        while ancestor != NONE:
            descendants[ancestor] |= 1 << word
            ancestor = heads[ancestor]
    arcs = [
        (abs(head - word), word)
        for word, head in enumerate(heads)
        if head != NONE and ((1 << max(word, head)) - (1 << min(word, head))) & ~descendants[head]
    ]
    return min(arcs)[1] if arcs else None
