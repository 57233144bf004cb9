"""A word's vector from its spelling: the dense features of Lee et al. 2018, and its two baselines."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

MAX_LENGTH = 20
"""Longer words count as this long."""
_EDGE = 12  # A longer word is read as this many characters from each end.
_CHARACTER_SIZE = 32
_PADDING, _UNKNOWN, _FIRST_CHARACTER = range(3)
_ORDERS = 3  # Adjacent characters fall, stay or rise.


def _clipped(word: str) -> str:
    return word if len(word) <= 2 * _EDGE else word[:_EDGE] + word[-_EDGE:]


def ngram_counts(words: Mapping[str, int]) -> Counter[str]:
    """How often each string of two or more characters occurs within these words."""
    counts: Counter[str] = Counter()
    for whole, count in words.items():
        word = _clipped(whole)
        for start in range(len(word)):
            for end in range(start + 2, len(word) + 1):
                counts[word[start:end]] += count
    return counts


def split_word(word: str, counts: Counter[str], pieces: int) -> list[str]:
    """From single characters, join the neighbours that make the commonest n-gram until `pieces` are left."""
    parts = list(word)
    while len(parts) > pieces:
        frequencies = [counts[left + right] for left, right in pairwise(parts)]
        at = frequencies.index(max(frequencies))
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return parts + [""] * (pieces - len(parts))


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    table = np.full((len(rows), max(map(len, rows), default=0)), _PADDING)
    for number, row in enumerate(rows):
        table[number, : len(row)] = row
    return torch.from_numpy(table)


class Speller(nn.Module):
    """Built from the training words and their counts. Characters seen once stand for the unknown one."""

    def __init__(self, words: Mapping[str, int]) -> None:
        super().__init__()
        counts = Counter("".join(word * min(count, 2) for word, count in words.items()))
        known = sorted(character for character, count in counts.items() if count > 1)
        self.numbers = {character: number for number, character in enumerate(known, _FIRST_CHARACTER)}
        self.characters = _FIRST_CHARACTER + len(known)

    def ids(self, word: str) -> list[int]:
        return [self.numbers.get(character, _UNKNOWN) for character in _clipped(word)] or [_UNKNOWN]

    def encode(self, words: Sequence[str]) -> Tensor:
        """A padded row of ids for each word."""
        return _padded([self.ids(word) for word in words])

    def forward(self, ids: Tensor) -> Tensor:
        """From rows of `encode` to (words, size)."""
        lengths = (ids != _PADDING).sum(1)
        return self.read(ids[:, : int(lengths.max())], lengths)

    @abstractmethod
    def read(self, ids: Tensor, lengths: Tensor) -> Tensor: ...


class DenseSpeller(Speller):
    """One dense layer over each piece's bag of characters and order counts, and the word's length.

    That vector of counts is sparse, so it is held as a list of ids with repeats.
    """

    def __init__(self, words: Mapping[str, int], size: int, pieces: int) -> None:
        super().__init__(words)
        self.counts, self.pieces = ngram_counts(words), pieces
        self.first_length = pieces * (self.characters + _ORDERS)
        self.layer = nn.EmbeddingBag(
            self.first_length + MAX_LENGTH + 1, size, mode="sum", padding_idx=_PADDING
        )
        self.bias = nn.Parameter(torch.zeros(size))
        nn.init.normal_(self.layer.weight, std=0.1)

    def ids(self, word: str) -> list[int]:
        ids = [self.first_length + min(len(word), MAX_LENGTH)]
        for number, piece in enumerate(split_word(_clipped(word), self.counts, self.pieces)):
            first = number * (self.characters + _ORDERS)
            level = first + self.characters + 1
            ids += [first + self.numbers.get(character, _UNKNOWN) for character in piece]
            ids += [level + (left < right) - (left > right) for left, right in pairwise(piece)]
        return ids

    def read(self, ids: Tensor, lengths: Tensor) -> Tensor:
        # The counts are normalised to sum to one. The factor after that only sets the weights' scale.
        return (self.layer(ids) * (MAX_LENGTH / 2 / lengths[:, None]) + self.bias).relu()


class CnnSpeller(Speller):
    """Filters three characters wide, and the maximum of each along the word."""

    def __init__(self, words: Mapping[str, int], size: int) -> None:
        super().__init__(words)
        self.table = nn.Embedding(self.characters, _CHARACTER_SIZE, _PADDING)
        self.filters = nn.Conv1d(_CHARACTER_SIZE, size, 3, padding=1)

    def read(self, ids: Tensor, lengths: Tensor) -> Tensor:
        return (self.filters(self.table(ids).mT).relu() * (ids != _PADDING)[:, None]).max(2).values


class RnnSpeller(Speller):
    """The last states of two LSTMs, one reading the word each way."""

    def __init__(self, words: Mapping[str, int], size: int) -> None:
        super().__init__(words)
        self.table = nn.Embedding(self.characters, _CHARACTER_SIZE, _PADDING)
        self.readers = nn.ModuleList(nn.LSTM(_CHARACTER_SIZE, half) for half in (size // 2, size - size // 2))

    def read(self, ids: Tensor, lengths: Tensor) -> Tensor:
        backwards = ids.gather(1, (lengths[:, None] - 1 - torch.arange(ids.shape[1])).clamp(min=0))
        states = [
            reader(self.table(each.T))[0] for reader, each in zip(self.readers, (ids, backwards), strict=True)
        ]
        return torch.cat([each[lengths - 1, torch.arange(len(ids))] for each in states], 1)
