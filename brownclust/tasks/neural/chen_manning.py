"""Chen and Manning's (2014) parser: a network picks each arc-standard action from 48 embeddings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from brownclust.classes.clustering import Clustering
from brownclust.tasks.crf.tagger import shape
from brownclust.tasks.neural.embedding import Columns, Embedding, numbered, survey
from brownclust.tasks.neural.layers import Dropout
from brownclust.tasks.neural.models import NetworkParser
from brownclust.tasks.neural.network import Inventory, Network
from brownclust.tasks.neural.training import NetworkSettings, Objective, Spans, adam, passes
from brownclust.tasks.parsing import arc_standard
from brownclust.tasks.parsing.arc_standard import (
    DEPENDENTS,
    FIRST_COUNT,
    FIRST_LABEL,
    FRONT,
    NONE,
    PLACES,
    SHIFT,
)
from brownclust.tasks.parsing.epochs import inherited
from brownclust.tasks.parsing.parser import Attacher, ParserSettings
from brownclust.tasks.parsing.treebank import Text, Treebank
from brownclust.tasks.protocol import Training
from brownclust.tasks.settings import setting

_FEATURE_DROPOUT = 0.15
_VIEWS = 2048  # Scored at once.


@dataclass(frozen=True)
class FeedForwardSettings(NetworkSettings, ParserSettings):
    epochs: int = inherited(NetworkSettings, "epochs", 5)
    batch: int = inherited(NetworkSettings, "batch", 512)
    rate: float = inherited(NetworkSettings, "rate", 0.002)
    embedding: int = inherited(NetworkSettings, "embedding", 50)
    hidden: int = inherited(NetworkSettings, "hidden", 200)
    activation: str = setting("relu", "The hidden layer's function.", choices=("relu", "cube"))


def _columns(words: list[str]) -> Columns:
    lower = [word.lower() for word in words]
    return [lower, [word[-1:] for word in lower], [word[-3:] for word in lower], list(map(shape, words))]


class _Slots(nn.Module):
    """The hidden layer's input from several slots that hold one of a few values, such as tags.

    This is the paper's precomputation: each value is multiplied by each slot's weights once for a batch.
    """

    def __init__(self, slots: int, values: int, settings: FeedForwardSettings) -> None:
        super().__init__()
        self.vectors = nn.Parameter(0.5 * torch.randn(values, settings.embedding))
        self.weights = nn.Parameter(0.02 * torch.randn(slots, settings.embedding, settings.hidden))
        self.offsets = values * torch.arange(slots)

    def forward(self, ids: Tensor) -> Tensor:
        products = (self.vectors @ self.weights).flatten(0, 1)
        return nn.functional.embedding_bag(ids + self.offsets, products, mode="sum")


class FeedForward(Network, Attacher):
    Settings = FeedForwardSettings

    def __init__(
        self, settings: FeedForwardSettings, inventory: Inventory, clusters: Clustering | None
    ) -> None:
        super().__init__(settings, inventory, clusters)
        self.tag_numbers = {tag: number for number, tag in enumerate(inventory["tags"], 1)}
        self.embedding = Embedding(inventory, settings.embedding, clusters, _FEATURE_DROPOUT)
        self.words = nn.Linear(len(PLACES) * self.embedding.width, settings.hidden)
        self.tags = _Slots(len(PLACES), len(self.tag_numbers) + 1, settings)
        self.labels = _Slots(len(DEPENDENTS), inventory["relations"] + 1, settings)
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(settings.hidden, 1 + 2 * inventory["relations"])

    def encode(self, text: Text) -> tuple[Tensor, Tensor]:
        """The ids of each word and of its tag. The empty word at the end stands for NONE."""
        words = [*text.words, ""]
        tags = numbered([*text.tags, ""], self.tag_numbers)
        return self.embedding.encode(words, _columns(words)), torch.from_numpy(tags)

    def forward(self, views: Tensor, words: Tensor, tags: Tensor) -> Tensor:
        """Each action's score. `words` (n, places, width) are embedded already, and `tags` are ids."""
        hidden = self.words(self.dropout(words.flatten(1))) + self.tags(tags)
        hidden = hidden + self.labels(views[:, FIRST_LABEL:FIRST_COUNT] - NONE)
        scores = self.output(self.dropout(hidden**3 if self.settings.activation == "cube" else hidden.relu()))
        scores[:, SHIFT].masked_fill_(views[:, FRONT] == NONE, -torch.inf)
        return scores

    @classmethod
    def epochs(cls, treebank: Treebank, training: Training, settings: FeedForwardSettings) -> Iterator[Self]:
        text = treebank.text
        words = text.words + [""] * len(text.starts)
        inventory, vectors = survey(words, _columns(words), settings.vectors)
        inventory |= {"tags": sorted(set(text.tags)), "relations": treebank.relations}
        views, actions = map(torch.from_numpy, treebank.oracle())
        network = cls(settings, inventory, training.clusters)
        network.embedding.load(vectors)
        ids, tags = network.encode(text)

        def loss(rows: Tensor) -> Tensor:
            batch = views[rows[:, 0]]
            places = batch[:, :FIRST_LABEL]
            # Most places are empty, so each distinct word is embedded once.
            distinct, slots = (places % len(ids)).unique(return_inverse=True)
            embedded = nn.functional.embedding(slots, network.embedding(ids[distinct]))
            scores = network(batch, embedded, tags[places])
            return nn.functional.cross_entropy(scores, actions[rows[:, 0]].long(), reduction="sum")

        objective = Objective(Spans.between(np.arange(len(views) + 1)), loss, adam(network, settings.rate))
        yield from passes(network, objective, training, settings)

    @torch.no_grad()
    def attach(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        ids, tags = self.encode(text)
        words = self.embedding(ids)

        def choose(views: Tensor) -> Tensor:
            places = views[:, :FIRST_LABEL] % len(words)
            return self(views, nn.functional.embedding(places, words), tags[places]).argmax(1)

        return arc_standard.parse(
            text.starts,
            lambda views: torch.cat([*map(choose, torch.from_numpy(views).split(_VIEWS))]).numpy(),
        )


class NeuralParser(NetworkParser):
    Settings = FeedForwardSettings
    attacher_type = FeedForward
