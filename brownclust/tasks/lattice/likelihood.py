"""The training objective: the negative log-likelihood of the gold paths, and its gradient."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from brownclust.tasks.lattice.features import Alphabet
from brownclust.tasks.lattice.graph import Lattice, as_text, build_lattice
from brownclust.tasks.lattice.lexicon import Lexicon
from brownclust.tasks.lattice.paths import marginals
from brownclust.tasks.lattice.scoring import SIDES, Tables, add_chances, collect, node_scores, spread
from brownclust.tasks.protocol import Sentence

_SENTENCES = 256  # In one call of a kernel.


class Design(NamedTuple):
    """The features of everything but the text's boundaries."""

    alphabet: Alphabet
    groups: np.ndarray
    """(entries,)"""
    contexts: np.ndarray
    """(entries,)"""
    entry_features: np.ndarray
    context_features: np.ndarray


class Weights(NamedTuple):
    """Views of one vector, each with a row for each feature."""

    entries: np.ndarray
    characters: np.ndarray
    boundaries: np.ndarray
    links: np.ndarray


class _Part(NamedTuple):
    """Some sentences. Entries are renumbered to those that the training lattices use."""

    lattice: Lattice
    gold: Lattice
    letters: np.ndarray
    places: slice


def _without(lattice: Lattice, hidden: np.ndarray) -> Lattice:
    kept = ~hidden[lattice.entries]
    firsts = np.append(0, np.cumsum(kept))[lattice.firsts].astype(np.int32)
    return Lattice(firsts, lattice.ends[kept], lattice.entries[kept])


def _gold_lattice(sentences: Sequence[Sentence], gold: Sequence[list[int]]) -> Lattice:
    """The lattice with only the right path, whose expected counts are then the observed ones."""
    ends = np.cumsum(
        [1, *(size for each in sentences for size in (*map(len, each.words), 1))], dtype=np.int32
    )
    entries = np.array([0, *(entry for each in gold for entry in (*each, 0))], np.int32)
    firsts = np.append(0, ends[:-1]).searchsorted(np.arange(ends[-1] + 1))
    return Lattice(firsts.astype(np.int32), ends, entries)


class Likelihood:
    def __init__(self, sentences: Sequence[Sentence], lexicon: Lexicon, design: Design) -> None:
        self.design, self._parts, boundaries, place = design, [], [], 0
        used = np.zeros(len(lexicon.entries), bool)
        for first in range(0, len(sentences), _SENTENCES):
            some = sentences[first : first + _SENTENCES]
            _, text = as_text([["".join(each.words)] for each in some])
            letters = design.alphabet.letters(text.codes)
            lattice = build_lattice(text, design.alphabet.types(letters), lexicon.known, lexicon.unknown)
            gold = _gold_lattice(some, lexicon.gold[first : first + _SENTENCES])
            part = _Part(_without(lattice, lexicon.hidden), gold, letters, slice(place, place + letters.size))
            self._parts.append(part)
            boundaries.append(design.alphabet.boundary_features(letters, text.limits == 0))
            used[part.lattice.entries], place = True, part.places.stop
        numbers = np.cumsum(used) - 1
        for part in self._parts:
            part.lattice.entries[:], part.gold.entries[:] = (
                numbers[part.lattice.entries],
                numbers[part.gold.entries],
            )
        self._groups = design.groups[used]
        contexts, renumbered = np.unique(design.contexts[used], return_inverse=True)
        self._contexts, self._context_features = (
            renumbered.astype(np.int32),
            design.context_features[contexts],
        )
        self.entry_numbers, self._entry_features = _compact(design.entry_features[used])
        self.boundary_numbers, self._boundary_features = _compact(np.concatenate(boundaries))
        self.letter_features = design.alphabet.features()
        self._shapes = [
            (self.entry_numbers.size, 1),
            (int(self.letter_features.max()) + 1, SIDES * (int(design.groups.max()) + 1)),
            (self.boundary_numbers.size, 1),
            (int(design.context_features.max()) + 1,) * 2,
        ]
        self.size = sum(rows * columns for rows, columns in self._shapes)
        self.observed = self.expected(np.zeros(self.size), gold=True)[1]

    def split(self, vector: np.ndarray) -> Weights:
        places = pairwise(accumulate((rows * columns for rows, columns in self._shapes), initial=0))
        return Weights(
            *(vector[a:b].reshape(shape) for (a, b), shape in zip(places, self._shapes, strict=True))
        )

    def expected(self, vector: np.ndarray, gold: bool = False) -> tuple[float, np.ndarray]:
        """log Z under these weights, and its gradient: each feature's expected count."""
        weights = self.split(vector)
        tables = Tables(
            spread(self._entry_features, weights.entries).ravel(),
            character_scores(self.letter_features, weights),
            spread(self._boundary_features, weights.boundaries).ravel(),
        )
        exp_links = np.exp(link_scores(self._context_features, weights).clip(-300, 300))
        counts, link_counts, log_z = Tables(*map(np.zeros_like, tables)), np.zeros_like(exp_links), 0.0
        for part in self._parts:
            lattice = part.gold if gold else part.lattice
            own_tables, own_counts = (
                each._replace(boundaries=each.boundaries[part.places]) for each in (tables, counts)
            )
            scores = node_scores(lattice, part.letters, self._groups, own_tables)
            chances = np.empty_like(scores)
            log_z += marginals(lattice, scores, self._contexts, exp_links, chances, link_counts)
            add_chances(lattice, part.letters, self._groups, chances, own_counts)
        half = collect(self._context_features, link_counts, len(weights.links)).T.copy()
        gradient = Weights(
            collect(self._entry_features, counts.entries[:, None], len(weights.entries)),
            collect(
                self.letter_features,
                counts.characters.reshape(len(self.letter_features), -1),
                len(weights.characters),
            ),
            collect(self._boundary_features, counts.boundaries[:, None], len(weights.boundaries)),
            collect(self._context_features, half, len(weights.links)),
        )
        return log_z, np.concatenate(gradient, axis=None)

    def __call__(self, vector: np.ndarray) -> tuple[float, np.ndarray]:
        log_z, expected = self.expected(vector)
        return log_z - self.observed @ vector, expected - self.observed


def _compact(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features that occur, after 0, and `features` as places among them."""
    occurs = np.zeros(features.max() + 1, bool)
    occurs[0] = occurs[features] = True
    return np.flatnonzero(occurs), np.ascontiguousarray((np.cumsum(occurs, dtype=np.int32) - 1)[features])


def character_scores(letter_features: np.ndarray, weights: Weights) -> np.ndarray:
    return spread(letter_features, weights.characters).reshape(len(letter_features), SIDES, -1)


def link_scores(context_features: np.ndarray, weights: Weights) -> np.ndarray:
    """[later context, earlier context], from weights by [earlier feature, later feature]."""
    return spread(context_features, spread(context_features, weights.links).T.copy())
