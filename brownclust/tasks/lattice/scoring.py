"""A node's score, from tables that have the features' weights summed into them."""

from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import kernel
from brownclust.tasks.lattice.graph import Lattice

BEFORE, FIRST, LAST, AFTER = range(SIDES := 4)


class Tables(NamedTuple):
    """Scores; or, in training, how often each is expected to be used."""

    entries: np.ndarray
    """(entries,): a word with its tag, wherever it is."""
    characters: np.ndarray
    """(alphabet, SIDES, groups): a character before, first in, last in or after a word of this group."""
    boundaries: np.ndarray
    """(places,): any word's starting here."""


@kernel
def node_scores(lattice: Lattice, letters: np.ndarray, groups: np.ndarray, tables: Tables) -> np.ndarray:
    """`letters` has each place's row in the alphabet, and `groups` each entry's group."""
    scores = np.zeros(lattice.ends.size, tables.entries.dtype)
    for place in range(letters.size):
        for node in range(lattice.firsts[place], lattice.firsts[place + 1]):
            entry = lattice.entries[node]
            if entry != 0:
                group, end = groups[entry], lattice.ends[node]
                scores[node] = (
                    tables.entries[entry]
                    + tables.boundaries[place]
                    + tables.characters[letters[place - 1], BEFORE, group]
                    + tables.characters[letters[place], FIRST, group]
                    + tables.characters[letters[end - 1], LAST, group]
                    + tables.characters[letters[end], AFTER, group]
                )
    return scores


@kernel
def add_chances(
    lattice: Lattice, letters: np.ndarray, groups: np.ndarray, chances: np.ndarray, counts: Tables
) -> None:
    """The transpose of `node_scores`."""
    for place in range(letters.size):
        for node in range(lattice.firsts[place], lattice.firsts[place + 1]):
            chance, entry = chances[node], lattice.entries[node]
            if chance != 0 and entry != 0:
                group, end = groups[entry], lattice.ends[node]
                counts.entries[entry] += chance
                counts.boundaries[place] += chance
                counts.characters[letters[place - 1], BEFORE, group] += chance
                counts.characters[letters[place], FIRST, group] += chance
                counts.characters[letters[end - 1], LAST, group] += chance
                counts.characters[letters[end], AFTER, group] += chance


@kernel
def spread(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(items, width): the sum of the rows of `weights` that each item has in `features`; 0 is none."""
    sums = np.zeros((features.shape[0], weights.shape[1]), weights.dtype)
    for item in range(features.shape[0]):
        for feature in features[item]:
            if feature:
                for column in range(weights.shape[1]):
                    sums[item, column] += weights[feature, column]
    return sums


@kernel
def collect(features: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    """(size, width): the transpose of `spread`."""
    sums = np.zeros((size, counts.shape[1]), counts.dtype)
    for item in range(features.shape[0]):
        for feature in features[item]:
            if feature:
                for column in range(counts.shape[1]):
                    sums[feature, column] += counts[item, column]
    return sums
