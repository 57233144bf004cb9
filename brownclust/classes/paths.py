"""Classes as the leaves of a binary tree, and the two ways to cut it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from brownclust.classes.tree import Tree, shared_bits
from brownclust.classes.words import WordClasses
from brownclust.corpus.normalisation import Token
from brownclust.errors import BrownclustError, at_least


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassTree(WordClasses):
    """Classes with as much of their tree as is known: a class file gives the paths at most."""

    has_paths: bool = True
    """Whether `names` are binary paths, in sorted order, and not a class file's own names."""
    tree: Tree | None = None
    """The merges in the order made, which paths alone do not tell."""
    suffixes: list[str] | None = None
    """With a full tree: the bits that lead on from each word's class to the word."""

    def lacks(self, what: str) -> BrownclustError:
        """The error for needing something that only a corpus can give a bare class file."""
        return BrownclustError(f"{self.source} holds no {what}; pass --corpus TEXT (in Python, call recount)")

    def require_paths(self) -> None:
        if not self.has_paths:
            raise self.lacks("paths")

    def merge_order(self) -> Tree:
        """The tree, or an error that says how to get one."""
        if self.tree is None:
            raise self.lacks("merge order")
        return self.tree

    @cached_property
    def paths(self) -> list[str]:
        """Each word's whole path, in the order of `words`."""
        paths = [self.names[label] for label in self.labels.tolist()]
        return paths if self.suffixes is None else list(map(str.__add__, paths, self.suffixes))

    def path(self, word: Token) -> str | None:
        """The word's binary path, or None if it is unknown."""
        place = self.find(word)
        return None if place is None else self.paths[place]

    def cut(self, classes: int) -> Self:
        """Exactly this many classes, by undoing the tree's last merges in order."""
        if classes == self.classes:
            return replace(self, suffixes=None)
        if not 2 <= classes < self.classes:
            raise BrownclustError(
                f"cannot cut {self.source} at {classes} classes; give -c from 2 to {self.classes}"
            )
        tree = self.merge_order()
        owners = tree.owners(classes)
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))  # A node's leaves are consecutive.
        lasts = np.append(firsts[1:], self.classes) - 1
        spans = zip(firsts, lasts, strict=True)
        names = [shared_bits(self.names[first], self.names[last]) for first, last in spans]
        coarse = np.repeat(np.arange(classes, dtype=np.int32), lasts - firsts + 1)
        top = tree.top(owners[firsts])
        return replace(self, labels=coarse[self.labels], names=names, tree=top, suffixes=None)

    def prefix(self, length: int) -> Self:
        """The classes that the first `length` bits of each path give."""
        at_least("--prefix", length, 1)
        self.require_paths()
        prefixes = [path[:length] for path in self.paths]
        names = sorted(set(prefixes))
        numbers = {name: number for number, name in enumerate(names)}
        labels = np.array([numbers[prefix] for prefix in prefixes], np.int32)
        return replace(self, labels=labels, names=names, tree=None, suffixes=None)
