"""Viterbi decoding of many label chains at once, in NumPy."""

import numpy as np

_CELLS = 1 << 18  # Labels x labels x chains in one step, to stay in the cache.


def best_labels(scores: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The best label of every token.

    `scores` is (tokens, labels), with the chains end to end; add any start and end scores to it.
    `lengths` is (chains,), none zero. `transitions[a, b]` scores label b after label a.
    """
    labels = np.empty(len(scores), np.intp)
    starts = np.cumsum(lengths) - lengths
    order = np.argsort(-lengths, kind="stable")
    size = max(_CELLS // transitions.size, 1)
    for first in range(0, order.size, size):
        chosen = order[first : first + size]
        _decode(scores, starts[chosen], lengths[chosen], transitions, labels)
    return labels


def _decode(
    scores: np.ndarray, starts: np.ndarray, lengths: np.ndarray, transitions: np.ndarray, labels: np.ndarray
) -> None:
    """Chains by falling length, so that those still running at any step are the first ones."""
    running = np.searchsorted(-lengths, -np.arange(lengths[0] + 1)).tolist()
    best = [np.ascontiguousarray(scores[starts].T)]
    for step, count in enumerate(running[1:-1], 1):
        before = best[-1][:, :count]
        reached = (before[:, None, :] + transitions[:, :, None]).max(0)
        reached += scores[starts[:count] + step].T
        if step % 64 == 0:
            reached -= reached.max(0)  # Keeps float32 precise along a long chain.
        best.append(reached)
    chosen = np.empty(0, np.intp)
    for step in range(len(best) - 1, -1, -1):
        best[step][:, : chosen.size] += transitions[:, chosen]
        chosen = best[step].argmax(0)
        labels[starts[: chosen.size] + step] = chosen
