"""The best dependency tree with exactly one root, by Chu, Liu and Edmonds' contraction of cycles.

No word takes the root as its head until all have been contracted into one node. That is the plain algorithm
with an infinite cost on each root arc, so the tree has as few of those as can be: one. Following one path of
best arcs, as Tarjan (1977) does, takes O(n²) time.
"""

import numpy as np

from brownclust.runtime.jit import inline, kernel
from brownclust.tasks.parsing.arc_standard import NONE


@kernel
def best_tree(scores: np.ndarray) -> np.ndarray:
    """Each word's head, NONE for the root. `scores[d, h]` is the arc h → d, and `[d, d]` is d as root."""
    size = len(scores)
    # Nodes are the words and then the contracted cycles. A node has one row of arcs into it, a column for
    # each word that they come from, and a last for the root. A cycle takes over the row of one member.
    gains = np.empty((size, size + 1))
    targets = np.empty((size, size + 1), np.int32)
    for word in range(size):
        for head in range(size):
            gains[word, head] = scores[word, head]
        gains[word, size] = scores[word, word]
        targets[word] = word
    rows, outermost = np.arange(2 * size), np.arange(size)
    cycles = np.full(2 * size, NONE)  # The cycle that each node became part of.
    sources = np.full(2 * size, NONE)  # Where each node's chosen arc comes from, and the word that it enters.
    entries = np.full(2 * size, NONE)
    node, nodes = 0, size
    while True:
        sources[node] = source = _best_source(gains[rows[node]], outermost, node)
        entries[node] = targets[rows[node], source]
        if source == size:
            return _expand(cycles[:nodes], sources, entries, size)
        node = outermost[source]
        if sources[node] != NONE:
            rows[nodes] = rows[node]
            while cycles[node] == NONE:
                _absorb(gains, targets, rows[nodes], rows[node], sources[node])
                cycles[node] = nodes
                node = outermost[sources[node]]
            for word in range(size):
                if cycles[outermost[word]] == nodes:
                    outermost[word] = nodes
            node, nodes = nodes, nodes + 1


@inline
def _best_source(gains: np.ndarray, outermost: np.ndarray, node: int) -> int:
    """The best head among the words outside `node`, or the root's column if there are none."""
    best = root = len(outermost)
    for word in range(root):
        if outermost[word] != node and (best == root or gains[word] > gains[best]):
            best = word
    return best


@inline
def _absorb(gains: np.ndarray, targets: np.ndarray, cycle: int, member: int, source: int) -> None:
    """Add a member's row to its cycle's. An arc into the cycle gains its own score less the one it breaks."""
    broken = gains[member, source]
    for column in range(gains.shape[1]):
        gain = gains[member, column] - broken
        if member == cycle or gain > gains[cycle, column]:
            gains[cycle, column], targets[cycle, column] = gain, targets[member, column]


@inline
def _expand(cycles: np.ndarray, sources: np.ndarray, entries: np.ndarray, size: int) -> np.ndarray:
    """From the outside in, keep each node's arc unless one from further out enters the same node."""
    heads = np.full(size, NONE)
    entered = np.full(len(cycles), 0)
    for node in range(len(cycles) - 1, -1, -1):
        if not entered[node]:
            inner = entries[node]
            heads[inner] = NONE if sources[node] == size else sources[node]
            while inner != node:
                entered[inner] = 1
                inner = cycles[inner]
    return heads
