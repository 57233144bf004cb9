"""The one training loop. A batch holds sequences of exactly one length, so nothing is padded or masked."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from brownclust.errors import BrownclustError
from brownclust.tasks.neural.embedding import Embedding
from brownclust.tasks.parsing.epochs import EpochSettings
from brownclust.tasks.protocol import Training
from brownclust.tasks.settings import setting

Net = TypeVar("Net", bound=nn.Module)
MAX_WIDTH = 2048
_PREDICTION_BATCH = 2048
_FEWEST_BATCHES = 50  # In a pass, so that a small training set still gets enough updates.
_WARM_UP = 0.03
_FROZEN = 0.2
_MAX_GRADIENT_NORM = 5.0
_EMBEDDING_RATE = 5  # Each row is seldom updated, so it takes longer steps.


@dataclass(frozen=True)
class NetworkSettings(EpochSettings):
    batch: int = setting(400, "Tokens in a batch.", least=1, most=100_000)
    rate: float = setting(0.003, "The learning rate.", least=1e-9, most=10)
    embedding: int = setting(100, "The size of an embedding.", least=1, most=MAX_WIDTH)
    hidden: int = setting(
        128, "Units in a hidden layer, or in each direction of one.", least=1, most=MAX_WIDTH
    )
    dropout: float = setting(0.3, "The share of units left out of each update.", least=0, most=0.9)
    vectors: str | None = setting(None, "Pretrained vectors, in GloVe's text format.", path=True)


class Spans(NamedTuple):
    """Sequences within a flat array of tokens."""

    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def between(cls, bounds: np.ndarray) -> "Spans":
        return cls(bounds[:-1], np.diff(bounds))

    def batches(self, tokens: int = _PREDICTION_BATCH, shuffle: bool = False) -> Iterator[Tensor]:
        """Each batch as its tokens' places, (B, T). Every sequence is in exactly one."""
        order = torch.randperm(self.starts.size).numpy() if shuffle else np.arange(self.starts.size)
        order = order[np.argsort(self.lengths[order], kind="stable")]
        groups = np.split(order, np.flatnonzero(np.diff(self.lengths[order])) + 1) if order.size else []
        batches = [
            batch
            for group in groups
            for batch in np.array_split(group, min(-(-self.lengths[group].sum() // tokens), group.size))
        ]
        for number in torch.randperm(len(batches)).tolist() if shuffle else range(len(batches)):
            batch = batches[number]
            yield torch.from_numpy(self.starts[batch, None] + np.arange(self.lengths[batch[0]]))


def adam(network: nn.Module, rate: float) -> Callable[[float], None]:
    """Adam on clipped gradients. The rate rises briefly, and then falls in a straight line to zero."""
    tables = [
        each for layer in network.modules() if isinstance(layer, Embedding) for each in layer.parameters()
    ]
    others = [each for each in network.parameters() if all(each is not table for table in tables)]
    groups = [{"params": others, "peak": rate}, {"params": tables, "peak": rate * _EMBEDDING_RATE}]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.98), eps=1e-7, fused=True)

    def step(done: float) -> None:
        nn.utils.clip_grad_norm_(others, _MAX_GRADIENT_NORM)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(done / _WARM_UP, 1 - done)
        optimiser.step()

    return step


_GENERATOR = threading.RLock()
"""PyTorch has one generator for the whole process, so trainings in several threads take turns."""


@contextmanager
def seeded(training: Training) -> Iterator[None]:
    """PyTorch with this training's seed and threads. The caller's own come back afterwards."""
    with _GENERATOR, torch.random.fork_rng(devices=[]):
        threads = torch.get_num_threads()
        torch.manual_seed(training.seed % 2**63)
        torch.set_num_threads(training.threads)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


class Objective(NamedTuple):
    spans: Spans
    loss: Callable[[Tensor], Tensor]
    """A batch's loss, summed over its tokens."""
    step: Callable[[float], None]
    """Applies the gradients, given the share of training that is done."""
    growth: float = 1
    """The last pass's batches are this many times the size of the first's."""


def passes(
    network: Net, objective: Objective, training: Training, settings: NetworkSettings
) -> Iterator[Net]:
    """Train, yielding the network after each pass, ready to predict."""
    size = int(objective.spans.lengths.sum())
    done, total = 0, settings.epochs * size
    embeddings = [layer for layer in network.modules() if isinstance(layer, Embedding)]
    for epoch in range(settings.epochs):
        tokens = min(settings.batch, size / _FEWEST_BATCHES)
        tokens = max(round(tokens * objective.growth ** (epoch / max(settings.epochs - 1, 1))), 1)
        network.train()
        for rows in objective.spans.batches(tokens, shuffle=True):
            for embedding in embeddings:
                embedding.freeze_pretrained(done < _FROZEN * total)
            # Not the batch's own mean, which would give the words of a small batch more weight.
            loss = objective.loss(rows) / tokens
            if not loss.isfinite():
                raise BrownclustError(
                    f"training diverged in epoch {epoch + 1}; give a --rate below {settings.rate}"
                )
            loss.backward()
            objective.step((done + rows.numel() / 2) / total)
            network.zero_grad()
            done += rows.numel()
            training.progress("Training the network", done, total)
        yield network.eval()
