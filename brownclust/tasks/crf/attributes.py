"""From words to numbered attributes, a whole batch at a time.

A view is one way of describing a word, such as its suffix or a prefix of its path. A template names views at
offsets from the token, and an attribute is a template with its values. Each word type is described once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from brownclust.features.paths import PathFeatures

Views = Mapping[str, Any]
"""For each view, the value of each word: a sequence of strings, or a matrix of vectors."""
Describe = Callable[[list[str]], Views]
Values = dict[str, dict[str, int]]
"""For each view, its values in training, numbered from FIRST_VALUE."""
UNSEEN, EDGE, FIRST_VALUE = 0, 1, 2


class Template(NamedTuple):
    parts: Sequence[tuple[str, int]]
    """Views and their offsets."""
    shifts: Sequence[int] = (0,)
    """The template applies this far from the token, with the same weights at each distance."""
    scale: float = 1
    """The attributes' value in training. A smaller one holds their weights closer to zero."""


class Features(NamedTuple):
    """A model's templates."""

    plain: Sequence[Template]
    clustered: Sequence[Template] = ()
    """Those whose views come from clusters."""
    vectors: Sequence[Template] = ()
    """Each is one view that gives vectors, at one offset. They come from clusters too."""


def number_values(values: Sequence[str]) -> dict[str, int]:
    distinct = dict.fromkeys(values)
    return dict(zip(distinct, range(FIRST_VALUE, FIRST_VALUE + len(distinct)), strict=True))


class Batch:
    """Sentences as word types. Type 0 stands for the places beyond a sentence's ends."""

    def __init__(self, sentences: Sequence[Sequence[str]], reach: int) -> None:
        tokens = list(chain.from_iterable(sentences))
        self.types = list(dict.fromkeys(tokens))
        self.lengths = np.fromiter(map(len, sentences), np.intp)
        numbers = dict(zip(self.types, range(1, len(self.types) + 1), strict=True))
        self._places = np.arange(len(tokens)) + reach * np.repeat(np.arange(len(sentences)) + 1, self.lengths)
        self._padded = np.zeros(len(tokens) + reach * (len(sentences) + 1), np.int32)
        self._padded[self._places] = np.fromiter(map(numbers.__getitem__, tokens), np.int32)

    def at(self, offset: int) -> np.ndarray:
        """(tokens,): the type of the word this far from each token."""
        return self._padded[self._places + offset]


@dataclass(frozen=True)
class Described:
    """A batch with the number of each type's value in each view."""

    batch: Batch
    views: Views
    values: Values
    numbers: dict[str, np.ndarray]

    @classmethod
    def of(cls, batch: Batch, views: Views, values: Values) -> "Described":
        numbers = {
            view: np.fromiter(chain([EDGE], map(known.get, views[view], repeat(UNSEEN))), np.int64)
            for view, known in values.items()
        }
        return cls(batch, views, values, numbers)

    def vectors(self, view: str) -> np.ndarray:
        """(types, D), with zeros for type 0."""
        return np.pad(self.views[view], [(1, 0), (0, 0)])

    def keys(self, template: Template, shift: int) -> np.ndarray:
        """(tokens,) int64: the template's values at each token, packed. Three views of two million fit."""
        keys = np.int64(0)
        for view, offset in template.parts:
            keys = (
                keys * (len(self.values[view]) + FIRST_VALUE)
                + self.numbers[view][self.batch.at(offset + shift)]
            )
        return np.asarray(keys)


def reach(templates: Sequence[Template]) -> int:
    return max(
        abs(offset + shift) for parts, shifts, _ in templates for _, offset in parts for shift in shifts
    )


def window(view: str, length: int, sides: int = 1) -> list[Template]:
    """Every run of `length` values of a view, within `sides` words of the token."""
    starts = range(-sides, sides + 2 - length)
    return [Template([(view, start + step) for step in range(length)]) for start in starts]


def scaled(templates: Sequence[Template], scale: float) -> list[Template]:
    return [template._replace(scale=scale) for template in templates]


def path_views(paths: PathFeatures, entries: np.ndarray, label: str = "") -> dict[str, Sequence[str]]:
    """One view for each path prefix of these entries of the look-up."""
    columns = zip(*map(paths.table.__getitem__, paths.entry_rows[entries].tolist()), strict=True)
    return {label + name: column for name, column in zip(paths.names, columns, strict=True)}
