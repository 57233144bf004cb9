"""The linear chain on top of a network: its best paths, and the two losses that train it.

Scores are (B, T, K): B sequences of one length T, over K tags. `transitions[i, j]` scores tag j after tag i,
and its last row and column, K, stand for the sequence's two ends.
"""

import numpy as np
import torch
from torch import Tensor, nn

from brownclust.tasks.chain import best_labels

_FORBIDDEN = -1e4
_LOWEST_EXPONENT = -200.0  # Keeps every sum above zero in float64.


class Chain(nn.Module):
    penalties: Tensor

    def __init__(self, tags: int, allowed: np.ndarray | None = None) -> None:
        """`allowed` (K + 1, K + 1) marks the transitions that a path may take."""
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(tags + 1, tags + 1))
        barred = torch.zeros_like(self.weights) if allowed is None else torch.from_numpy(~allowed)
        self.register_buffer("penalties", barred * _FORBIDDEN)

    @property
    def transitions(self) -> Tensor:
        return self.weights + self.penalties

    def decode(self, scores: Tensor) -> Tensor:
        """The best paths, (B, T)."""
        ended, transitions = _array(scores).copy(), _array(self.transitions)
        ended[:, 0] += transitions[-1, :-1]
        ended[:, -1] += transitions[:-1, -1]
        sequences, length, tags = ended.shape
        paths = best_labels(ended.reshape(-1, tags), np.full(sequences, length), transitions[:-1, :-1])
        return torch.from_numpy(paths).view(sequences, length)

    def path_score(self, scores: Tensor, paths: Tensor) -> Tensor:
        """The sum of these paths' scores."""
        ended = nn.functional.pad(paths, (1, 1), value=scores.shape[2])
        steps = ended[:, :-1] * len(self.weights) + ended[:, 1:]
        counts = torch.bincount(steps.flatten(), minlength=self.weights.numel()).view_as(self.weights)
        return scores.gather(2, paths[..., None]).sum() + (self.transitions * counts).sum()

    def log_loss(self, scores: Tensor, gold: Tensor) -> Tensor:
        """A CRF's loss: minus the log-probability of the gold paths."""
        transitions = self.transitions
        log_partition, marginals, counts = _forward_backward(_array(scores), _array(transitions))
        # The log-partition's gradient is the expected counts, which is also the gradient of this sum.
        expected = (scores * scores.new_tensor(marginals)).sum()
        expected += (transitions * scores.new_tensor(counts)).sum()
        return expected - expected.detach() + log_partition - self.path_score(scores, gold)

    def margin_loss(self, scores: Tensor, gold: Tensor, margin: float) -> Tensor:
        """The structured hinge loss: gold must beat every path by `margin` for each tag that differs."""
        raised = scores + margin * (1 - nn.functional.one_hot(gold, scores.shape[2]))
        return self.path_score(raised, self.decode(raised)) - self.path_score(raised, gold)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


def _forward_backward(scores: np.ndarray, transitions: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The summed log-partitions, each tag's probability (B, T, K), and each transition's expected count.

    Works on probabilities, rescaled at each step, so that a step is one matrix product.
    """
    peaks = scores.max(2, keepdims=True)
    emitted = np.exp(np.maximum(scores - peaks, _LOWEST_EXPONENT), dtype=float).swapaxes(0, 1)
    moves = np.exp(np.maximum(transitions, _LOWEST_EXPONENT), dtype=float)
    inner, first, last = np.ascontiguousarray(moves[:-1, :-1]), moves[-1, :-1], moves[:-1, -1]
    forward, backward = np.empty(emitted.shape), np.empty(emitted.shape)
    scales = np.empty((*emitted.shape[:2], 1))
    for step in range(len(emitted)):
        reached = emitted[step] * (forward[step - 1] @ inner if step else first)
        scales[step] = reached.sum(1, keepdims=True)
        forward[step] = reached / scales[step]
    endings = forward[-1] @ last
    backward[-1] = last / endings[:, None]
    emitted /= scales
    for step in range(len(emitted) - 1, 0, -1):
        emitted[step] *= backward[step]
        backward[step - 1] = emitted[step] @ inner.T
    marginals = forward * backward
    counts = np.zeros_like(moves)
    counts[:-1, :-1] = inner * np.tensordot(forward[:-1], emitted[1:], ([0, 1], [0, 1]))
    counts[-1, :-1], counts[:-1, -1] = marginals[0].sum(0), marginals[-1].sum(0)
    log_partition = peaks.sum(dtype=float) + np.log(scales).sum() + np.log(endings).sum()
    return float(log_partition), marginals.swapaxes(0, 1), counts
