"""The lattice of a text: a node for every word that could start at each character."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from brownclust.runtime.jit import inline, kernel
from brownclust.tasks.lattice.trie import Trie, child

GAP = "\n"
"""Stands before, between and after sentences. Every path has entry 0 on it, as Kudo's BOS and EOS."""
RUN = 8
"""An unknown word of this many characters of one type goes on to the end of their run..."""
LONGEST_RUN = 256
"""...but no further than this."""


class CodePoints(NamedTuple):
    """Sentences end to end, each between gaps. Every array is (places,) int32."""

    codes: np.ndarray
    limits: np.ndarray
    """How far a word that starts here may go: to the next space or gap. At a gap, nowhere."""


class Lattice(NamedTuple):
    """Nodes in the order of their starts. The first covers place 0, and the last the last place."""

    firsts: np.ndarray
    """(places + 1,) int32: the first node that starts at each place."""
    ends: np.ndarray
    """(nodes,) int32: the place after each node."""
    entries: np.ndarray
    """(nodes,) int32."""


def as_text(sentences: Sequence[Sequence[str]]) -> tuple[str, CodePoints]:
    """Sentences, each given as its stretches between spaces, as one string and as arrays."""
    stretches = [GAP, *chain.from_iterable((*sentence, GAP) for sentence in sentences)]
    joined, lengths = "".join(stretches), np.fromiter(map(len, stretches), np.int32)
    limits = np.repeat(np.cumsum(lengths, dtype=np.int32), lengths)
    limits[np.cumsum([0, *(sum(map(len, sentence)) + 1 for sentence in sentences)])] = 0
    return joined, CodePoints(np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.int32), limits)


@inline
def _add(lattice: Lattice, count: int, first: int, last: int, end: int) -> int:
    """Nodes for a range of entries, counted even where there is no room for them."""
    if count + last - first <= lattice.ends.size:
        for entry in range(first, last):
            lattice.ends[count + entry - first] = end
            lattice.entries[count + entry - first] = entry
    return count + last - first


@kernel
def _fill(lattice: Lattice, text: CodePoints, types: np.ndarray, known: Trie, unknown: Trie) -> int:
    count = 0
    for start in range(text.codes.size):
        lattice.firsts[start], limit = count, text.limits[start]
        if not limit:
            count = _add(lattice, count, 0, 1, start + 1)
        state = 0
        for place in range(start, limit):
            state = child(known, state, text.codes[place])
            if state == 0:
                break
            count = _add(lattice, count, known.entries[state], known.entries[state + 1], place + 1)
        state = 0
        for place in range(start, limit):
            state = child(unknown, state, types[place])
            if state == 0:
                break
            end = place + 1
            while RUN <= end - start < LONGEST_RUN and end < limit and types[end] == types[start]:
                end += 1
            count = _add(lattice, count, unknown.entries[state], unknown.entries[state + 1], end)
    lattice.firsts[-1] = count
    return count


def build_lattice(text: CodePoints, types: np.ndarray, known: Trie, unknown: Trie) -> Lattice:
    """`known` spells words in characters, and `unknown` in the codes of their `types`."""
    room = 24 * text.codes.size
    while True:
        lattice = Lattice(np.empty(text.codes.size + 1, np.int32), *np.empty((2, room), np.int32))
        count = _fill(lattice, text, types, known, unknown)
        if count <= room:
            return Lattice(lattice.firsts, lattice.ends[:count], lattice.entries[:count])
        room = count
