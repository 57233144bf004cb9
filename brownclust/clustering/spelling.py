"""P(class | spelling), learnt from the word types in each class. It needs no numba, and no language's rules.

A word has two chains of ever longer keys: its shape and last letters, and its first letters. A key's shares
of the classes are smoothed toward those of the key before it, by Witten and Bell's method. Clustering adds
the logarithm of P to each word's gain, and guessing takes P as it is.
"""

import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

_UPPER, _LOWER, _UNCASED, _DIGIT, _DASH, _PUNCTUATION, _OTHER = range(7)
_KINDS = {"Lu": _UPPER, "Lt": _UPPER, "Ll": _LOWER, "Pd": _DASH}
_MAJOR_KINDS = {"L": _UNCASED, "M": _UNCASED, "N": _DIGIT, "P": _PUNCTUATION}
_SHAPE_BITS = (3, 7)
"""A shape is the kind of the first character, and then the set of the other characters' kinds."""
_ENDING_BITS = (14, 8, 8, 8, 8, 8)
_BEGINNING_BITS = (14, 8, 8, 8, 8)
"""The bits that a key keeps of each letter's code, from the outermost in. Eight tell an alphabet apart."""
_BEGINNING_POWER = 0.5
"""How much the beginning counts beside the ending. They overlap, so it is trusted less."""
_FEWEST_WORDS = 4
_MOST_KEYS = 2000
"""A chain keeps only its commonest keys, so that its tables are small whatever the vocabulary."""
_SPELLED_SHARE = 0.1
_ROUNDING = 1e-6  # Of a float32: a smaller difference cannot be told from zero.


class Keys(NamedTuple):
    """Each word's longest keys, as fields of one uint64. Its leading fields are the shorter keys."""

    endings: np.ndarray
    beginnings: np.ndarray


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    return _KINDS.get(category, _MAJOR_KINDS.get(category[0], _OTHER))


def has_spelling(words: Sequence[str]) -> bool:
    """False for characters and for integer ids, even with a few marks such as `<unk>` among them."""
    spelled = (word for word in words if len(word) > 1 and not word.isdecimal())
    enough = int(_SPELLED_SHARE * len(words))
    return next(islice(spelled, enough, None), None) is not None


def keys_of(words: Sequence[str]) -> Keys:
    """The keys of these words. Letters count in lower case, since the shape has their case."""
    codes = np.frombuffer("\n".join(["", *words, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    ends = np.cumsum(lengths + 1)
    starts = ends - lengths

    present = np.zeros(int(codes.max()) + 1, bool)
    present[codes] = True
    kind_bits, letters = np.zeros(present.size, np.uint8), np.zeros(present.size, np.uint32)
    for code in np.flatnonzero(present).tolist():
        kind_bits[code], letters[code] = 1 << _kind(chr(code)), ord(chr(code).lower()[0])

    kinds = kind_bits[codes]
    kinds[ends] = 0
    first_kinds = np.log2(np.maximum(kinds[starts], 1)).astype(np.uint64)
    kinds[starts] = 0
    shapes = first_kinds << np.uint64(_SHAPE_BITS[1]) | np.bitwise_or.reduceat(kinds, starts)

    def with_letters(
        keys: np.ndarray, outermost: np.ndarray, inward: int, widths: Sequence[int]
    ) -> np.ndarray:
        for depth, width in enumerate(widths):
            fields = (1 + letters % ((1 << width) - 1)).astype(np.uint16)  # 0 is for a word that has run out.
            found = fields[codes.take(outermost + inward * depth, mode="clip")]
            keys = keys << np.uint64(width) | found * (lengths > depth)
        return keys

    return Keys(
        with_letters(shapes, ends - 1, -1, _ENDING_BITS),
        with_letters(np.zeros_like(shapes), starts, 1, _BEGINNING_BITS),
    )


class Factors(NamedTuple):
    """What a chain's keys say for each class. P is in proportion to the product of both chains' factors."""

    table: np.ndarray  # (rows, C) float32
    own: np.ndarray
    """(V,) float32: each word's factor for its own class, without the word: it is no evidence for itself."""


class _Level(NamedTuple):
    """The kept keys of one length."""

    shift: np.uint64  # Cuts a longest key down to this length
    keys: np.ndarray  # Sorted
    rows: slice
    parents: np.ndarray  # The row of each key without its last field


class Chain:
    """The keys that enough words share, as a tree of rows. Row 0 is the empty key; shorter keys come first.

    With a `power`, a key's factor is not its share of a class but that share's ratio to the empty key's, so
    raised. It can then multiply another chain's without counting the classes' sizes twice.
    """

    def __init__(self, keys: np.ndarray, widths: Sequence[int], power: float | None = None) -> None:
        order = np.argsort(keys)
        keys = keys[order]
        shifts = (sum(widths) - np.cumsum(widths)).astype(np.uint64)
        changes = np.concatenate([[~np.uint64(0)], keys[1:] ^ keys[:-1]])
        firsts = [np.flatnonzero(changes >= np.uint64(1) << shift) for shift in shifts]
        sizes = [np.diff(level, append=keys.size) for level in firsts]
        ranked = np.concatenate(
            [np.zeros(_MOST_KEYS, np.int64), *(size[size >= _FEWEST_WORDS] for size in sizes)]
        )
        fewest = max(_FEWEST_WORDS, np.partition(ranked, -_MOST_KEYS)[-_MOST_KEYS] + 1)

        self._power, self._size = power, 1
        self._levels: list[_Level] = []
        sorted_rows = np.zeros(keys.size, np.int32)
        for shift, first, size in zip(shifts, firsts, sizes, strict=True):
            first, size = first[size >= fewest], size[size >= fewest]
            if first.size:
                rows = slice(self._size, self._size + first.size)
                self._levels.append(_Level(shift, keys[first] >> shift, rows, sorted_rows[first]))
                for row, (start, end) in enumerate(zip(first.tolist(), (first + size).tolist(), strict=True)):
                    sorted_rows[start:end] = rows.start + row
                self._size = rows.stop
        self.rows = np.empty_like(sorted_rows)
        """The row of each word that the chain was made from."""
        self.rows[order] = sorted_rows

    def rows_of(self, keys: np.ndarray) -> np.ndarray:
        """The row of the longest part of each key that is in the tree."""
        rows = np.zeros(keys.size, np.int64)
        for level in self._levels:
            wanted = keys >> level.shift
            places = np.searchsorted(level.keys[:-1], wanted)
            np.copyto(rows, level.rows.start + places, where=level.keys[places] == wanted)
        return rows

    def _counts(self, labels: np.ndarray, classes: int) -> np.ndarray:
        """(rows, C): how many words with each key, or a longer one, are in each class."""
        counts, placed = np.zeros((self._size, classes), np.float32), labels >= 0
        np.add.at(counts.reshape(-1), self.rows[placed] * classes + labels[placed], np.float32(1))
        for level in reversed(self._levels):
            for row, parent in enumerate(level.parents.tolist(), level.rows.start):
                counts[parent] += counts[row]
        return counts

    def factors(self, labels: np.ndarray, classes: int) -> Factors:
        """The factors for these classes of the chain's words. A word labelled −1 is not counted."""
        shares = self._counts(labels, classes)
        one_word = np.empty(
            self._size, np.float32
        )  # The part of a key's share that any one of its words gives
        one_word[0] = 1 / (shares[0].sum() + classes)
        shares[0] = (shares[0] + 1) * one_word[0]
        for level in self._levels:
            here = shares[level.rows]
            kinds = np.maximum((here > 0).sum(1, np.uint16), 1).astype(np.float32)
            scale = 1 / (here.sum(1) + kinds)
            here += kinds[:, None] * shares[level.parents]
            here *= scale[:, None]
            one_word[level.rows] = (1 + kinds * one_word[level.parents]) * scale
        with_itself = shares.reshape(-1)[self.rows * classes + labels]
        own = np.maximum(with_itself - one_word[self.rows], _ROUNDING * with_itself)
        if self._power is not None:
            own = (own / shares[0, labels]) ** self._power
            shares /= shares[0].copy()
            shares **= self._power
        return Factors(shares, own)


def chains_of(words: Sequence[str]) -> tuple[Chain, Chain]:
    """The chains of these words' endings and of their beginnings, in the order of `Keys`."""
    keys = keys_of(words)
    return (
        Chain(keys.endings, _SHAPE_BITS + _ENDING_BITS),
        Chain(keys.beginnings, _BEGINNING_BITS, _BEGINNING_POWER),
    )
