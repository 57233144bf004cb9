"""The segmenter of Chen et al. 2015: a forward LSTM over a window of characters, trained by max-margin."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from brownclust.classes.clustering import Clustering
from brownclust.tasks.neural.chain import Chain
from brownclust.tasks.neural.embedding import Columns, Embedding, numbered, survey
from brownclust.tasks.neural.layers import Dropout
from brownclust.tasks.neural.models import Labeller, LabellerModel
from brownclust.tasks.neural.network import Inventory
from brownclust.tasks.neural.training import NetworkSettings, Objective, Spans, passes
from brownclust.tasks.parsing.epochs import inherited
from brownclust.tasks.parsing.treebank import Text
from brownclust.tasks.protocol import Training
from brownclust.tasks.settings import setting

_TAGS = "BMES"
# A word goes on after B and M, and only then. The last row and column are the line's ends.
_ALLOWED = np.array([[(before in "BM") == (tag in "ME") for tag in _TAGS + "|"] for before in _TAGS + "|"])
_PIECE = 40  # Lines are learnt from in pieces of about this many characters, which batch far better.
_STRETCH = 4096  # The LSTM reads a longer line this much at a time.
_FEATURE_DROPOUT = 0.05
_PATH_WEIGHT = 0.15  # AdaGrad moves a path's prefixes alike, and at full weight they swamp the character.
# AdaGrad's epsilon. Without it, the first update would move every weight by the whole rate.
_DAMPING, _EMBEDDING_DAMPING = 3e-2, 1e-4


@dataclass(frozen=True)
class SegmenterSettings(NetworkSettings):
    epochs: int = inherited(NetworkSettings, "epochs", 3)
    batch: int = inherited(NetworkSettings, "batch", 1000)
    rate: float = inherited(NetworkSettings, "rate", 0.2)
    hidden: int = inherited(NetworkSettings, "hidden", 150)
    dropout: float = inherited(NetworkSettings, "dropout", 0.2)
    before: int = setting(0, "Characters to the left in the window.", least=0, most=10)
    after: int = setting(2, "Characters to the right in the window.", least=0, most=10)
    bigrams: bool = setting(True, "Embed pairs of characters too.")
    margin: float = setting(0.2, "How far the right answer must lead, for each wrong tag.", least=0, most=1e4)
    l2: float = setting(1e-5, "The weight of the L2 penalty.", least=0)


@lru_cache(1 << 16)
def _folded(character: str) -> str:
    """As in the paper, all digits are one symbol, and so are all Latin letters."""
    plain = unicodedata.normalize("NFKC", character)
    return "0" if plain.isdecimal() else "a" if plain.isascii() and plain.isalpha() else plain


@lru_cache(1 << 16)
def _kind(character: str) -> str:
    """Unicode's category, and whether the character is a numeral."""
    return character and unicodedata.category(character[0]) + "#" * character.isnumeric()


def _columns(characters: list[str], settings: SegmenterSettings) -> Columns:
    folded = list(map(_folded, characters))
    bigrams = [[f"{left} {right}" for left, right in pairwise(["", *folded])]] if settings.bigrams else []
    return [folded, list(map(_kind, characters)), *bigrams]


def _padded(text: Text, settings: SegmenterSettings) -> tuple[list[str], Tensor]:
    """The characters with empty ones between lines for the window to see, and each real one's place there."""
    gap = [""] * max(settings.before, settings.after, 1)
    characters = gap + [character for line in text.split(text.words) for character in line + gap]
    lines = np.repeat(np.arange(1, len(text.starts)), np.diff(text.starts))
    return characters, torch.from_numpy(np.arange(len(text.words)) + len(gap) * lines)


def _pieces(text: Text) -> Spans:
    """Lines, cut between words."""
    bounds = [0]
    for end in text.starts[1:].tolist():
        while bounds[-1] < end:
            cut = bounds[-1] + _PIECE
            while cut < end and text.tags[cut] in "ME":
                cut += 1
            bounds.append(cut if cut + _PIECE // 4 < end else end)
    return Spans.between(np.array(bounds))


class WindowLstm(Labeller):
    Settings = SegmenterSettings

    def __init__(
        self, settings: SegmenterSettings, inventory: Inventory, clusters: Clustering | None
    ) -> None:
        super().__init__(settings, inventory, clusters)
        self.window = settings.before + 1 + settings.after
        self.embedding = Embedding(
            inventory, settings.embedding, clusters, _FEATURE_DROPOUT, sparse=True, path_weight=_PATH_WEIGHT
        )
        self.dropout = Dropout(settings.dropout)
        self.lstm = nn.LSTM(self.window * self.embedding.width, settings.hidden)
        self.output = nn.Linear(settings.hidden, len(_TAGS))
        self.chain = Chain(len(_TAGS), _ALLOWED)

    def forward(self, ids: Tensor, places: Tensor) -> Tensor:
        """Tag scores (B, T, 4), for runs of consecutive places in `ids`."""
        scores, state = [], None
        for stretch in places.T.split(_STRETCH):
            reach = torch.arange(-self.settings.before, len(stretch) + self.settings.after)
            embedded = self.embedding(ids[stretch[0] + reach[:, None]])
            windows = torch.cat([embedded[shift : shift + len(stretch)] for shift in range(self.window)], 2)
            hidden, state = self.lstm(self.dropout(windows), state)
            scores.append(self.output(hidden))
        return torch.cat(scores).transpose(0, 1)

    def adagrad(self) -> Callable[[float], None]:
        """The penalty spares the embeddings, so that an update touches only the rows that its batch used."""
        weights = [each for layer in (self.lstm, self.output, self.chain) for each in layer.parameters()]
        groups = [
            {"params": weights, "weight_decay": self.settings.l2, "eps": _DAMPING},
            {"params": list(self.embedding.parameters()), "eps": _EMBEDDING_DAMPING},
        ]
        optimiser = torch.optim.Adagrad(groups, self.settings.rate)

        def step(done: float) -> None:
            for group in optimiser.param_groups:
                group["lr"] = self.settings.rate * min(1, 2 * (1 - done))
            with torch.sparse.check_sparse_tensor_invariants(False):
                optimiser.step()

        return step

    @classmethod
    def epochs(cls, text: Text, training: Training, settings: SegmenterSettings) -> Iterator[Self]:
        characters, places = _padded(text, settings)
        columns = _columns(characters, settings)
        inventory, vectors = survey(characters, columns, settings.vectors, least=2)
        gold = torch.from_numpy(numbered(text.tags, {tag: number for number, tag in enumerate(_TAGS)}))
        network = cls(settings, inventory, training.clusters)
        network.embedding.load(vectors)
        ids = network.embedding.encode(characters, columns)
        objective = Objective(
            _pieces(text),
            lambda rows: network.chain.margin_loss(network(ids, places[rows]), gold[rows], settings.margin),
            network.adagrad(),
        )
        yield from passes(network, objective, training, settings)

    @torch.no_grad()
    def label(self, text: Text) -> list[str]:
        characters, places = _padded(text, self.settings)
        ids = self.embedding.encode(characters, _columns(characters, self.settings))
        found = torch.empty_like(places)
        for rows in Spans.between(text.starts).batches():
            found[rows] = self.chain.decode(self(ids, places[rows]))
        return [_TAGS[number] for number in found.tolist()]


class LstmSegmenter(LabellerModel):
    Settings = SegmenterSettings
    network_type = WindowLstm
