"""The one embedding layer. A token is the sum of a vector for each of its features and cluster prefixes.

Features come in columns, such as the word or its suffix, with a value for each token. A pretrained vector, if
there are any, is set beside that sum.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import repeat

import numpy as np
import torch
from torch import Tensor, nn

from brownclust.classes.clustering import Clustering
from brownclust.features.paths import PathFeatures
from brownclust.tasks.neural.network import Inventory
from brownclust.tasks.neural.vectors import Vectors, read_vectors

Columns = Sequence[Sequence[str]]
_RARE = 1.0


def survey(
    words: Sequence[str], columns: Columns, vectors: str | None, least: int = 1
) -> tuple[Inventory, Vectors | None]:
    """The inventory of an `Embedding` for these training tokens, and the vectors to `load` into it."""
    counts = [{value: count for value, count in Counter(each).items() if count >= least} for each in columns]
    if vectors is None:
        return {"columns": counts}, None
    read = read_vectors(vectors, set(words))
    pretrained = {"words": read.words, "size": read.values.shape[1], "trained": read.trained}
    return {"columns": counts, "pretrained": pretrained}, read


def numbered(values: Sequence[str], numbers: dict[str, int]) -> np.ndarray:
    """Each value's number, or 0."""
    return np.fromiter(map(numbers.get, values, repeat(0)), np.int64, len(values))


class _Pretrained(nn.Module):
    """Fixed vectors, plus a learnt change to those of the training words. Row 0 is for all other words."""

    fixed: Tensor

    def __init__(self, words: list[str], size: int, trained: int) -> None:
        super().__init__()
        self.numbers = {word: number for number, word in enumerate(words, 1)}
        self.register_buffer("fixed", torch.zeros(len(words) + 1, size))
        self.changes = nn.Parameter(torch.zeros(trained + 1, size))

    def encode(self, words: Sequence[str]) -> np.ndarray:
        return numbered([word if word in self.numbers else word.lower() for word in words], self.numbers)

    def forward(self, ids: Tensor) -> Tensor:
        changes = nn.functional.embedding(ids * (ids < len(self.changes)), self.changes, padding_idx=0)
        return self.fixed[ids] + changes


class Embedding(nn.Module):
    def __init__(
        self,
        inventory: Inventory,
        size: int,
        clusters: Clustering | None,
        dropout: float = 0,
        sparse: bool = False,
        path_weight: float = 1,
    ) -> None:
        """In training, a value seen n times is swapped for its column's unknown with chance 1 / (1 + n), so
        that the unknown is learnt too; and any value is, with chance `dropout`. `path_weight` scales the
        vector of each cluster prefix."""
        super().__init__()
        self.numbers = [
            {value: number for number, value in enumerate(each, 1)} for each in inventory["columns"]
        ]
        self.paths = None if clusters is None else PathFeatures(clusters)
        counts = [np.array([0, *each.values()]) for each in inventory["columns"]]
        kept = [count / (count + _RARE) for count in counts]
        kept += [np.ones(most + 1) for most in self.paths.ids.max(0)] if self.paths else []
        self.unknowns = torch.tensor(np.cumsum([0, *map(len, kept[:-1])]))
        self.kept = torch.from_numpy(np.concatenate(kept) * (1 - dropout)).float()
        self.scales = torch.tensor([1.0] * len(counts) + [path_weight] * (len(kept) - len(counts)))
        self.table = nn.EmbeddingBag(len(self.kept), size, mode="sum", sparse=sparse)
        nn.init.normal_(self.table.weight, std=0.02)
        self.pretrained = _Pretrained(**inventory["pretrained"]) if "pretrained" in inventory else None
        self.width = size + (self.pretrained.fixed.shape[1] if self.pretrained else 0)

    def load(self, vectors: Vectors | None) -> None:
        if self.pretrained and vectors:
            self.pretrained.fixed[1:] = torch.from_numpy(vectors.values)

    def freeze_pretrained(self, frozen: bool) -> None:
        if self.pretrained:
            self.pretrained.requires_grad_(not frozen)

    def encode(self, words: Sequence[str], columns: Columns) -> Tensor:
        """(tokens, F): the ids that `forward` takes."""
        ids = [numbered(values, numbers) for values, numbers in zip(columns, self.numbers, strict=True)]
        ids += [self.paths.ids[self.paths.rows(words)]] if self.paths else []
        ids += [self.pretrained.encode(words)] if self.pretrained else []
        return torch.from_numpy(np.column_stack(ids))

    def forward(self, ids: Tensor) -> Tensor:
        """From (..., F) to (..., width)."""
        rows = ids[..., : len(self.unknowns)] + self.unknowns
        if self.training:
            rows = torch.where(torch.rand(rows.shape) < self.kept.take(rows), rows, self.unknowns)
        bags = rows.flatten(0, -2)
        summed = self.table(bags, per_sample_weights=self.scales.expand_as(bags)).unflatten(
            0, rows.shape[:-1]
        )
        return torch.cat([summed, self.pretrained(ids[..., -1])], -1) if self.pretrained else summed
