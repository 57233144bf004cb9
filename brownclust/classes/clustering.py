"""Word classes and their tree: the value that everything downstream takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from brownclust.classes.tree import Tree, shared_bits
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import Corpus, Normalisation
from brownclust.errors import BrownclustError, at_least
from brownclust.files.text import PathName

if TYPE_CHECKING:
    from brownclust.analysis.neighbours import Neighbours


@dataclass(frozen=True, eq=False, repr=False)
class Clusters:
    """V words in C classes.

    A result of `cluster` has every field. A bare class file has no tree and no bigrams: `recount` adds them.
    """

    words: list[str]
    """In the order clustered: by falling count."""
    counts: np.ndarray
    """(V,) int64; zeros where a class file gave none."""
    labels: np.ndarray
    """(V,) int32: each word's class, from 0 to C-1. No class is empty."""
    names: list[str]
    """Each class's binary path, in sorted order; or, without `has_paths`, its name in a class file."""
    has_paths: bool = True
    normalisation: Normalisation = field(default_factory=Normalisation)
    tree: Tree | None = None
    suffixes: list[str] | None = None
    """With a full tree: the bits that lead on from each word's class to the word."""
    ami: float | None = None
    """Average mutual information of adjacent classes on the corpus clustered, in bits."""
    fetch_bigrams: Callable[[], BigramCounts] | None = None
    """Stored bigrams are large, so they are read only when `bigrams` is used."""
    source: str = "the clusters"
    """What messages call these clusters."""

    @classmethod
    def load(cls, path: PathName) -> "Clusters":
        """Open a folder written by `save`, a bare `paths` file, or `word class` rows."""
        from brownclust.classes.storage import load

        return load(path)

    def save(self, folder: PathName) -> list[str]:
        """Write `paths` and `clusters.bin` in `folder`, touching nothing else. Returns the files' names."""
        from brownclust.classes.storage import save

        return save(self, folder)

    @property
    def classes(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's place in `words`."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def paths(self) -> list[str]:
        """Each word's whole path, in the order of `words`."""
        paths = [self.names[label] for label in self.labels.tolist()]
        return paths if self.suffixes is None else list(map(str.__add__, paths, self.suffixes))

    @cached_property
    def members(self) -> list[np.ndarray]:
        """For each class, its words' places in `words`, in order."""
        return np.split(np.argsort(self.labels, kind="stable"), np.cumsum(np.bincount(self.labels))[:-1])

    @cached_property
    def bigrams(self) -> BigramCounts:
        """The corpus's counts over `words`, with all other words pooled."""
        if self.fetch_bigrams is None:
            raise self._needs_corpus("bigram counts")
        return self.fetch_bigrams()

    def merge_order(self) -> Tree:
        """The tree, or an error that says how to get one."""
        if self.tree is None:
            raise self._needs_corpus("merge order")
        return self.tree

    def _needs_corpus(self, what: str) -> BrownclustError:
        return BrownclustError(f"{self.source} holds no {what}; pass --corpus TEXT (in Python, call recount)")

    def find(self, word: str) -> int | None:
        """The word's place in `words`, after the normalising that the corpus had; None if it is unknown."""
        place = self.index.get(word)
        return self.index.get(self.normalisation.word(word)) if place is None else place

    def path(self, word: str) -> str | None:
        """The word's binary path, or None if it is unknown."""
        place = self.find(word)
        return None if place is None else self.paths[place]

    def labels_of(self, words: Sequence[str], normalisation: Normalisation) -> np.ndarray:
        """The class of each of these words, or −1. They are already normalised, in the way given."""
        index = self.index
        if normalisation != self.normalisation:  # Of the words that now coincide, the most frequent counts.
            index = {normalisation.word(word): place for word, place in reversed(index.items())}
        return np.append(self.labels, np.int32(-1))[[index.get(word, -1) for word in words]]

    def similar(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        """The words whose contexts are most like this word's, with scores from 0 to 1."""
        at_least("--top", top, 1)
        place = self.find(word)
        if place is None:
            raise BrownclustError(f"{word!r} is not in {self.source}; {self._spelling_hint(word)}")
        return [(self.words[other], score) for other, score in self._neighbours.nearest(place, top)]

    def _spelling_hint(self, word: str) -> str:
        from difflib import get_close_matches

        folded = {known.casefold(): known for known in reversed(self.words[:300_000])}
        near = [folded[match] for match in get_close_matches(word.casefold(), folded, 5, 0.7)]
        return f"near spellings: {', '.join(map(repr, near))}" if near else "no spelling is near it"

    @cached_property
    def _neighbours(self) -> "Neighbours":
        bigrams = self.bigrams
        from brownclust.analysis.neighbours import Neighbours
        from brownclust.clustering.graph import build_graph

        return Neighbours(build_graph(bigrams), self.labels)

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    def __len__(self) -> int:
        return len(self.words)

    def cut(self, classes: int) -> "Clusters":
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
        names = [
            shared_bits(self.names[first], self.names[last])
            for first, last in zip(firsts, lasts, strict=True)
        ]
        coarse = np.repeat(np.arange(classes, dtype=np.int32), lasts - firsts + 1)
        ami = None if self.ami is None else self.ami - float(tree.losses[: self.classes - classes].sum())
        return replace(
            self,
            labels=coarse[self.labels],
            names=names,
            tree=tree.top(owners[firsts]),
            suffixes=None,
            ami=ami,
        )

    def prefix(self, length: int) -> "Clusters":
        """The classes that the first `length` bits of each path give."""
        at_least("--prefix", length, 1)
        if not self.has_paths:
            raise BrownclustError(f"{self.source} holds no paths; pass --corpus TEXT to build their tree")
        prefixes = [path[:length] for path in self.paths]
        names = sorted(set(prefixes))
        numbers = {name: number for number, name in enumerate(names)}
        labels = np.array([numbers[prefix] for prefix in prefixes], np.int32)
        return replace(self, labels=labels, names=names, tree=None, suffixes=None, ami=None)

    def recount(self, corpus: Corpus | BigramCounts, **options: Any) -> "Clusters":
        """The same classes with counts from `corpus`, and a merge order. Takes the options of `count`.

        Paths stay as they are. Classes that had none get a tree, and their paths in it as names.
        """
        from brownclust.clustering.recount import recount

        return recount(self, corpus, **options)

    def score(self, corpus: Corpus | BigramCounts, **options: Any) -> dict[str, Any]:
        """The `ami` on a corpus, with unknown words pooled, and the `coverage` of its tokens in percent."""
        from brownclust.clustering.recount import score

        return score(self, corpus, **options)

    def assign(self, corpus: Corpus | BigramCounts, min_count: int = 1, **options: Any) -> "Clusters":
        """These clusters plus the corpus's unseen words. No old path changes; the counts add up."""
        from brownclust.clustering.assign import assign

        return assign(self, corpus, min_count, **options)

    def __repr__(self) -> str:
        return f"<Clusters: {len(self):,} words in {self.classes:,} classes>"

    def _repr_html_(self) -> str:
        """For notebooks: the most frequent classes, each with its first words."""
        shown = np.sort(np.argsort(-np.bincount(self.labels, self.counts), kind="stable")[:25])
        cell = '<td style="text-align:left">'
        rows = [
            f"<tr>{cell}<code>{escape(self.names[label])}</code></td><td>{self.members[label].size:,}</td>{cell}"
            + " ".join(f"<bdi>{escape(self.words[place])}</bdi>" for place in self.members[label][:12])
            + "</td></tr>"
            for label in shown
        ]
        return (
            f"<table><caption>{len(self):,} words in {self.classes:,} classes; the {shown.size} most frequent"
            f"</caption><tr><th>Path</th><th>Words</th><th>Most frequent</th></tr>{''.join(rows)}</table>"
        )
