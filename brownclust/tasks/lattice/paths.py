"""Forward-backward and Viterbi over a lattice.

A path scores the sum of its nodes' scores, plus links[context of a node, context of the one before it].
"""

import math
from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import inline, kernel
from brownclust.tasks.lattice.graph import Lattice


class Arrivals(NamedTuple):
    """The nodes in the order of their ends, so that those which can precede a node are consecutive."""

    firsts: np.ndarray
    """(places + 2,): the first slot for each end."""
    slots: np.ndarray
    """(nodes,): each node's slot."""
    contexts: np.ndarray
    """(nodes,): the context of the node in each slot."""


@inline
def _arrivals(lattice: Lattice, contexts: np.ndarray) -> Arrivals:
    firsts = np.zeros(lattice.firsts.size + 2, np.uint32)
    for end in lattice.ends:
        firsts[end + 2] += 1
    for place in range(1, firsts.size):
        firsts[place] += firsts[place - 1]
    arrivals = Arrivals(
        firsts, np.empty(lattice.ends.size, np.uint32), np.empty(lattice.ends.size, np.uint32)
    )
    for node in range(lattice.ends.size):
        slot = arrivals.slots[node] = firsts[lattice.ends[node] + 1]
        firsts[lattice.ends[node] + 1] += 1
        arrivals.contexts[slot] = contexts[lattice.entries[node]]
    return arrivals


@kernel
def marginals(
    lattice: Lattice,
    scores: np.ndarray,
    contexts: np.ndarray,
    exp_links: np.ndarray,
    chances: np.ndarray,
    link_counts: np.ndarray,
) -> float:
    """Returns log Z, sets each node's probability in `chances`, and adds each link's to `link_counts`.

    Every place where a node starts must be reachable. The backward pass shares each node's probability
    among the nodes before it, in the proportions that the forward pass summed, so it needs no logarithm.
    """
    arrivals = _arrivals(lattice, contexts)
    forward, sums, backward = np.empty(scores.size), np.empty(scores.size), np.zeros(scores.size)
    forward[arrivals.slots[0]] = scores[0]
    for place in range(1, lattice.firsts.size - 1):
        low, high, scale = arrivals.firsts[place], arrivals.firsts[place + 1], -np.inf
        for slot in range(low, high):
            scale = max(scale, forward[slot])
        for slot in range(low, high):
            forward[slot] = math.exp(forward[slot] - scale)
        for node in range(lattice.firsts[place], lattice.firsts[place + 1]):
            context, total = arrivals.contexts[arrivals.slots[node]], 0.0
            for slot in range(low, high):
                total += forward[slot] * exp_links[context, arrivals.contexts[slot]]
            sums[node], forward[arrivals.slots[node]] = total, scale + math.log(total) + scores[node]
    backward[-1] = chances[0] = 1.0
    for place in range(lattice.firsts.size - 2, 0, -1):
        for node in range(lattice.firsts[place], lattice.firsts[place + 1]):
            chance = chances[node] = backward[arrivals.slots[node]]
            if chance > 1e-12:
                context, share = arrivals.contexts[arrivals.slots[node]], chance / sums[node]
                for slot in range(arrivals.firsts[place], arrivals.firsts[place + 1]):
                    link = share * forward[slot] * exp_links[context, arrivals.contexts[slot]]
                    backward[slot] += link
                    link_counts[context, arrivals.contexts[slot]] += link
    return forward[-1]


@kernel
def best_path(lattice: Lattice, scores: np.ndarray, contexts: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The nodes of the best path, in order."""
    arrivals = _arrivals(lattice, contexts)
    best, nodes = np.empty(scores.size, np.float32), np.empty(scores.size, np.int32)
    best[arrivals.slots[0]], nodes[arrivals.slots[0]] = 0, 0
    starts = np.zeros(scores.size, np.int32)
    for place in range(1, lattice.firsts.size - 1):
        low, high = arrivals.firsts[place], arrivals.firsts[place + 1]
        if high - low == 1 and lattice.entries[nodes[low]] == 0:
            best[low] = 0  # A new sentence: its result must not depend on those before it.
        for node in range(lattice.firsts[place], lattice.firsts[place + 1]):
            own, most = arrivals.slots[node], np.float32(-np.inf)
            context = arrivals.contexts[own]
            for slot in range(low, high):
                most = max(most, best[slot] + links[context, arrivals.contexts[slot]])
            best[own], nodes[own], starts[own] = most + scores[node], node, place
    path, count, own = np.empty(lattice.firsts.size, np.int32), 1, np.int64(scores.size - 1)
    path[-1] = nodes[own]
    while starts[own] > 0:
        place = starts[own]
        context, most, own = arrivals.contexts[own], np.float32(-np.inf), np.int64(arrivals.firsts[place])
        for slot in range(own, np.int64(arrivals.firsts[place + 1])):
            score = best[slot] + links[context, arrivals.contexts[slot]]
            if score > most:
                most, own = score, slot
        count += 1
        path[-count] = nodes[own]
    return path[-count:]
