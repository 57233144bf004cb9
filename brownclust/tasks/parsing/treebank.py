"""Sentences and their trees as flat arrays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from brownclust.tasks.parsing import arc_standard, trees
from brownclust.tasks.parsing.arc_standard import NONE
from brownclust.tasks.protocol import Sentence

UNSPECIFIED = "dep"
"""UD's relation for an arc that has no better one. It joins a sentence's extra roots to its first."""


class Text(NamedTuple):
    """Sentences end to end."""

    words: list[str]
    tags: list[str]
    starts: np.ndarray
    """(S + 1,): where each sentence begins, and the last one ends."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Text":
        return cls(
            [word for sentence in sentences for word in sentence.words],
            [tag for sentence in sentences for tag in sentence.tags],
            np.cumsum([0, *(len(sentence.words) for sentence in sentences)]),
        )

    def split(self, values: Any) -> Iterator[Any]:
        """A value for each word, cut into sentences."""
        return (values[start:end] for start, end in pairwise(self.starts.tolist()))

    @property
    def offsets(self) -> np.ndarray:
        """Where each word's sentence begins."""
        return np.repeat(self.starts[:-1], np.diff(self.starts))


class Treebank(NamedTuple):
    text: Text
    heads: np.ndarray
    """Each word's head, from 0 within its sentence. The one root's is NONE."""
    labels: np.ndarray
    """Each word's place in the parser's relations; NONE for a root."""
    relations: int

    def oracle(self) -> tuple[np.ndarray, np.ndarray]:
        """The arc-standard views and actions for these trees, with non-projective arcs lifted."""
        heads = np.concatenate([trees.projective(tree) for tree in self.text.split(self.heads)])
        heads = np.where(heads == NONE, NONE, heads + self.text.offsets)
        return arc_standard.oracle(self.text.starts, heads, self.labels)


def list_relations(sentences: Sequence[Sentence]) -> list[str]:
    """The relations between words, and last the commonest one of a root."""
    roots: Counter[str] = Counter()
    others = {UNSPECIFIED} if any(sentence.heads.count(0) > 1 for sentence in sentences) else set()
    for sentence in sentences:
        arcs = list(zip(sentence.heads, sentence.relations, strict=True))
        roots.update(relation for head, relation in arcs if not head)
        others.update(relation for head, relation in arcs if head)
    return [*sorted(others or {UNSPECIFIED}), roots.most_common(1)[0][0]]


def make_treebank(sentences: Sequence[Sentence], relations: list[str]) -> Treebank:
    numbers = {relation: number for number, relation in enumerate(relations[:-1])}
    heads = np.concatenate([trees.single_rooted(sentence.heads) for sentence in sentences])
    labels = [
        numbers[relation] if head else numbers.get(UNSPECIFIED, NONE)
        for sentence in sentences
        for head, relation in zip(sentence.heads, sentence.relations, strict=True)
    ]
    return Treebank(Text.of(sentences), heads, np.where(heads == NONE, NONE, labels), len(numbers))
