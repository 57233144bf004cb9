"""A binary tree over classes, as a list of merges."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from brownclust.errors import BrownclustError


def shared_bits(path: str, other: str) -> str:
    """The path of two nodes' lowest common ancestor."""
    differing = (at for at, (bit, other_bit) in enumerate(zip(path, other, strict=False)) if bit != other_bit)
    return path[: next(differing, len(other))]


def merges_of(paths: list[str], source: str) -> np.ndarray:
    """The merges that sorted paths imply, deepest first: each joins the nodes on either side of a gap."""
    depths = []
    for path, following in pairwise(paths):
        if following.startswith(path):
            raise BrownclustError(
                f"{source}: the path {path} starts the path {following}, so they make no tree; "
                "build one with: cluster --init"
            )
        depths.append(len(shared_bits(path, following)))
    spans = {leaf: (leaf, leaf, leaf) for leaf in range(len(paths))}  # By either end: first, last, node
    merges = []
    for node, gap in enumerate(np.argsort(depths, kind="stable")[::-1].tolist(), len(paths)):
        (first, _, zero), (_, last, one) = spans[gap], spans[gap + 1]
        spans[first] = spans[last] = first, last, node
        merges.append((zero, one))
    return np.array(merges)


class Tree(NamedTuple):
    """SciPy's convention: nodes 0 to n-1 are the leaves, and merge i makes node n + i."""

    merges: np.ndarray
    """(n-1, 2) int64, in the order made: the child that takes bit 0, then the one that takes bit 1."""
    losses: np.ndarray
    """(n-1,) float64: the average mutual information that each merge lost, in bits."""

    @property
    def leaves(self) -> int:
        return len(self.merges) + 1

    def paths(self) -> list[str]:
        """The way from the root to each of the 2n-1 nodes."""
        paths = [""] * (2 * self.leaves - 1)
        for node, (zero, one) in reversed(list(enumerate(self.merges.tolist(), self.leaves))):
            paths[zero], paths[one] = paths[node] + "0", paths[node] + "1"
        return paths

    def owners(self, size: int) -> np.ndarray:
        """For each leaf, the node that holds it once only `size` nodes are left unmerged."""
        owners = list(range(2 * self.leaves - size))
        made = self.merges[: self.leaves - size].tolist()
        for node, (zero, one) in reversed(list(enumerate(made, self.leaves))):
            owners[zero] = owners[one] = owners[node]
        return np.array(owners[: self.leaves])

    def top(self, nodes: np.ndarray) -> "Tree":
        """The last merges, which join these nodes, renumbered so that `nodes[i]` is leaf i."""
        skipped = self.leaves - nodes.size
        renumbered = np.arange(2 * self.leaves - 1) - 2 * skipped
        renumbered[nodes] = np.arange(nodes.size)
        return Tree(renumbered[self.merges[skipped:]], self.losses[skipped:])
