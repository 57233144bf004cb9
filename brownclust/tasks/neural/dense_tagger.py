"""The tagger of Lee et al. 2018: spelling and embeddings, a residual BiLSTM, and a CRF or softmax."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from brownclust.classes.clustering import Clustering
from brownclust.errors import BrownclustError
from brownclust.tasks.metrics import marks_spans, split_tag
from brownclust.tasks.neural.chain import Chain
from brownclust.tasks.neural.characters import CnnSpeller, DenseSpeller, RnnSpeller, Speller
from brownclust.tasks.neural.embedding import Columns, Embedding, numbered, survey
from brownclust.tasks.neural.layers import Dropout, ResidualBiLstm
from brownclust.tasks.neural.models import Labeller, LabellerModel
from brownclust.tasks.neural.network import Inventory
from brownclust.tasks.neural.training import (
    MAX_WIDTH,
    NetworkSettings,
    Objective,
    Spans,
    adam,
    passes,
)
from brownclust.tasks.parsing.epochs import inherited
from brownclust.tasks.parsing.treebank import Text
from brownclust.tasks.protocol import Training
from brownclust.tasks.settings import setting

MAX_CRF_TAGS = 1000
_FEATURE_DROPOUT = 0.1


@dataclass(frozen=True)
class TaggerSettings(NetworkSettings):
    epochs: int = inherited(NetworkSettings, "epochs", 12)
    batch: int = inherited(NetworkSettings, "batch", 250)
    hidden: int = inherited(NetworkSettings, "hidden", 100)
    layers: int = setting(2, "BiLSTM layers.", least=1, most=16)
    characters: str = setting("dense", "How spelling is read.", choices=("dense", "cnn", "rnn"))
    spelling: int = setting(
        100, "The size of the vector read from a word's spelling.", least=2, most=MAX_WIDTH
    )
    pieces: int = setting(2, "The pieces that dense features split a word into.", least=1, most=8)
    top: str = setting("crf", "The output layer.", choices=("crf", "softmax"))
    growth: float = setting(4.0, "How many times larger the last pass's batches are.", least=1, most=100)


def _columns(words: list[str]) -> Columns:
    return [[word.lower() for word in words]]


def _speller(words: dict[str, int], settings: TaggerSettings) -> Speller:
    if settings.characters == "dense":
        return DenseSpeller(words, settings.spelling, settings.pieces)
    return (CnnSpeller if settings.characters == "cnn" else RnnSpeller)(words, settings.spelling)


def _may_follow(before: str, tag: str) -> bool:
    mark, kind = split_tag(tag)
    return mark != "I" or not kind or before in (tag, "B" + tag[1:])


def _keeps_to_bio(text: Text) -> bool:
    pairs = (pair for tags in text.split(text.tags) for pair in pairwise(["O", *tags]))
    return marks_spans(text.tags) and all(_may_follow(*pair) for pair in pairs)


def _chain(inventory: Inventory) -> Chain:
    """Where every training sentence kept to BIO, so does every output."""
    tags, ended = inventory["tags"], [*inventory["tags"], "O"]
    if len(tags) > MAX_CRF_TAGS:
        raise BrownclustError(
            f"the training set has {len(tags):,} different tags and the CRF takes {MAX_CRF_TAGS:,}; "
            "pass --top softmax"
        )
    allowed = np.array([[_may_follow(before, tag) for tag in ended] for before in ended])
    return Chain(len(tags), allowed if inventory["bio"] else None)


class ResidualTagger(Labeller):
    Settings = TaggerSettings

    def __init__(self, settings: TaggerSettings, inventory: Inventory, clusters: Clustering | None) -> None:
        super().__init__(settings, inventory, clusters)
        width = 2 * settings.hidden
        self.embedding = Embedding(inventory, settings.embedding, clusters, _FEATURE_DROPOUT)
        self.speller = _speller(inventory["words"], settings)
        self.scorer = nn.Sequential(
            Dropout(settings.dropout),
            nn.Linear(self.embedding.width + settings.spelling, width),
            nn.LayerNorm(width),
            ResidualBiLstm(width, settings.hidden, settings.layers, settings.dropout),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, len(inventory["tags"])),
        )
        self.chain = _chain(inventory) if settings.top == "crf" else None

    def encode(self, words: list[str]) -> tuple[Tensor, Tensor, Tensor]:
        """Each word's number among the distinct words; and for each of those, its ids and its spelling."""
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        distinct = list(numbers)
        ids = self.embedding.encode(distinct, _columns(distinct))
        return torch.from_numpy(numbered(words, numbers)), ids, self.speller.encode(distinct)

    def forward(self, words: Tensor, ids: Tensor, spellings: Tensor) -> Tensor:
        """Tag scores (B, T, K) for a batch of words' numbers."""
        distinct, places = words.unique(return_inverse=True)
        spelt = nn.functional.embedding(places, self.speller(spellings[distinct]))
        return self.scorer(torch.cat([self.embedding(ids[words]), spelt], 2))

    @classmethod
    def epochs(cls, text: Text, training: Training, settings: TaggerSettings) -> Iterator[Self]:
        inventory, vectors = survey(text.words, _columns(text.words), settings.vectors)
        tags = {tag: number for number, tag in enumerate(sorted(set(text.tags)))}
        inventory |= {"tags": list(tags), "words": Counter(text.words), "bio": _keeps_to_bio(text)}
        gold = torch.from_numpy(numbered(text.tags, tags))
        network = cls(settings, inventory, training.clusters)
        network.embedding.load(vectors)
        words, ids, spellings = network.encode(text.words)

        def loss(rows: Tensor) -> Tensor:
            scores = network(words[rows], ids, spellings)
            if network.chain:
                return network.chain.log_loss(scores, gold[rows])
            return nn.functional.cross_entropy(scores.flatten(0, 1), gold[rows].flatten(), reduction="sum")

        objective = Objective(Spans.between(text.starts), loss, adam(network, settings.rate), settings.growth)
        yield from passes(network, objective, training, settings)

    @torch.no_grad()
    def label(self, text: Text) -> list[str]:
        words, ids, spellings = self.encode(text.words)
        found = torch.empty_like(words)
        for rows in Spans.between(text.starts).batches():
            scores = self(words[rows], ids, spellings)
            found[rows] = self.chain.decode(scores) if self.chain else scores.argmax(2)
        return [self.inventory["tags"][number] for number in found.tolist()]


class DenseTagger(LabellerModel):
    Settings = TaggerSettings
    network_type = ResidualTagger
