"""The graph parser: a BiLSTM, biaffine scores (Dozat and Manning 2017), and the best spanning tree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from brownclust.classes.clustering import Clustering
from brownclust.errors import BrownclustError
from brownclust.tasks.crf.tagger import shape
from brownclust.tasks.neural.embedding import Columns, Embedding, survey
from brownclust.tasks.neural.layers import Dropout, ResidualBiLstm
from brownclust.tasks.neural.models import NetworkParser
from brownclust.tasks.neural.network import Inventory, Network
from brownclust.tasks.neural.training import NetworkSettings, Objective, Spans, adam, passes
from brownclust.tasks.parsing.arc_standard import NONE
from brownclust.tasks.parsing.epochs import inherited
from brownclust.tasks.parsing.parser import Attacher, ParserSettings
from brownclust.tasks.parsing.spanning_tree import best_tree
from brownclust.tasks.parsing.treebank import Text, Treebank
from brownclust.tasks.protocol import Training
from brownclust.tasks.settings import setting

MAX_WORDS = 2000
_ARC_SIZE, _LABEL_SIZE = 160, 48
_FARTHEST = 16
_FEATURE_DROPOUT = 0.15


@dataclass(frozen=True)
class GraphSettings(NetworkSettings, ParserSettings):
    epochs: int = inherited(NetworkSettings, "epochs", 10)
    batch: int = inherited(NetworkSettings, "batch", 600)
    rate: float = inherited(NetworkSettings, "rate", 0.004)
    dropout: float = inherited(NetworkSettings, "dropout", 0.25)
    layers: int = setting(3, "BiLSTM layers.", least=1, most=16)


def _columns(text: Text) -> Columns:
    lower = [word.lower() for word in text.words]
    suffixes = [[word[-length:] for word in lower] for length in (1, 2, 3)]
    return [lower, *suffixes, [word[:2] for word in lower], list(map(shape, text.words)), text.tags]


def _spans(text: Text) -> Spans:
    spans = Spans.between(text.starts)
    for start in spans.starts[spans.lengths > MAX_WORDS]:
        opening = " ".join(text.words[start : start + 6])[:60]
        raise BrownclustError(
            f"the sentence that starts {opening!r} has over {MAX_WORDS:,} words, the graph parser's limit; "
            "split it, or use --model transition"
        )
    return spans


class Biaffine(Network, Attacher):
    """A word's score as the root stands where its arc to itself would."""

    Settings = GraphSettings

    def __init__(self, settings: GraphSettings, inventory: Inventory, clusters: Clustering | None) -> None:
        super().__init__(settings, inventory, clusters)
        self.embedding = Embedding(inventory, settings.embedding, clusters, _FEATURE_DROPOUT)
        self.encoder = ResidualBiLstm(
            self.embedding.width, settings.hidden, settings.layers, settings.dropout
        )
        self.roles = nn.Sequential(
            nn.Linear(2 * settings.hidden, 2 * (_ARC_SIZE + _LABEL_SIZE)),
            nn.LeakyReLU(0.1),
            Dropout(settings.dropout),
        )
        self.arc = nn.Linear(_ARC_SIZE, _ARC_SIZE)
        self.root = nn.Linear(_ARC_SIZE, 1)
        self.distances = nn.Parameter(torch.zeros(2 * _FARTHEST + 1))
        self.label = nn.Linear((_LABEL_SIZE + 1) ** 2, inventory["relations"], bias=False)
        for layer in (self.arc, self.label):
            nn.init.zeros_(layer.weight)

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Arc scores (B, dependent, head), and each word as a dependent and as a head for `label_scores`."""
        roles = self.roles(self.encoder(self.embedding(ids)))
        dependents, heads, *for_labels = roles.split([_ARC_SIZE, _ARC_SIZE, _LABEL_SIZE, _LABEL_SIZE], -1)
        places = torch.arange(ids.shape[1])
        distances = self.distances[(places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST]
        arcs = self.arc(dependents) @ heads.mT / _ARC_SIZE**0.5 + distances
        return arcs.diagonal_scatter(self.root(dependents)[..., 0], dim1=1, dim2=2), *for_labels

    def label_scores(self, dependents: Tensor, heads: Tensor, chosen: Tensor) -> Tensor:
        """(B, T, relations), for the arc from each word's chosen head."""
        heads = heads.take_along_dim(chosen.clamp(min=0)[..., None], 1)
        dependents, heads = (nn.functional.pad(each, (0, 1), value=1) for each in (dependents, heads))
        return self.label((dependents[..., None] @ heads[..., None, :]).flatten(2))

    def loss(self, ids: Tensor, heads: Tensor, labels: Tensor) -> Tensor:
        arcs, *roles = self(ids)
        targets = torch.where(heads == NONE, torch.arange(ids.shape[1]), heads)
        cross_entropy = nn.CrossEntropyLoss(reduction="sum", ignore_index=NONE)
        label_loss = cross_entropy(
            self.label_scores(roles[0], roles[1], heads).flatten(0, 1), labels.flatten()
        )
        return cross_entropy(arcs.flatten(0, 1), targets.flatten()) + label_loss

    @classmethod
    def epochs(cls, treebank: Treebank, training: Training, settings: GraphSettings) -> Iterator[Self]:
        text, spans, columns = treebank.text, _spans(treebank.text), _columns(treebank.text)
        inventory, vectors = survey(text.words, columns, settings.vectors)
        heads, labels = torch.from_numpy(treebank.heads), torch.from_numpy(treebank.labels)
        network = cls(settings, inventory | {"relations": treebank.relations}, training.clusters)
        network.embedding.load(vectors)
        ids = network.embedding.encode(text.words, columns)
        objective = Objective(
            spans,
            lambda rows: network.loss(ids[rows], heads[rows], labels[rows]),
            adam(network, settings.rate),
        )
        yield from passes(network, objective, training, settings)

    @torch.no_grad()
    def attach(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        spans, ids = _spans(text), self.embedding.encode(text.words, _columns(text))
        heads, labels = torch.empty((2, len(ids)), dtype=torch.int64)
        for rows in spans.batches():
            arcs, dependents, governors = self(ids[rows])
            chosen = torch.from_numpy(np.stack([best_tree(each) for each in arcs.log_softmax(2).numpy()]))
            heads[rows] = (chosen + rows[:, :1]).where(chosen != NONE, NONE)
            labels[rows] = (
                self.label_scores(dependents, governors, chosen).argmax(2).where(chosen != NONE, NONE)
            )
        return heads.numpy(), labels.numpy()


class GraphParser(NetworkParser):
    Settings = GraphSettings
    attacher_type = Biaffine

    @classmethod
    def train(cls, training: Training, settings: Any) -> Self:
        _spans(Text.of([*training.sentences, *training.dev]))  # Refuses a long sentence before any work.
        return super().train(training, settings)
