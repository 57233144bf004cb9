"""The transition parser's features, after Zhang and Nivre 2011, with cluster prefixes as in Koo et al. 2008.

A template joins atoms with `+`. An atom is an entry of the view, `distance`, or a place and an attribute: `w`
the word in lower case, `t` its tag, `e` its last letter, `x` its last three, `k` its shape, and `c`, `m`, `f`
a coarse, a middle and the full prefix of its path. Stored weights rest on these lists and their order.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from brownclust.features.paths import PathFeatures
from brownclust.tasks.crf.tagger import shape
from brownclust.tasks.parsing.arc_standard import DEPENDENTS, FIRST_LABEL, PLACES, VIEW
from brownclust.tasks.parsing.linear import TEMPLATE_SIZE

PREFIXES = (5, 8, 20)
_ATTRIBUTES = "wtexkcmf"
_ATOMS = [f"{place}.{name}" for place in PLACES for name in _ATTRIBUTES] + [
    *VIEW[FIRST_LABEL:],
    "distance",
    "1",
]

_PAIR = """
    1 s0.w s1.w s0.t s1.t s0.w+s0.t s1.w+s1.t s0.x+s0.t s1.x+s1.t s0.k+s1.k s0.e+s1.e s0.e+s1.t s0.t+s1.e
    s0.w+s1.w s0.t+s1.t s0.w+s0.t+s1.t s0.t+s1.w+s1.t s0.x+s0.t+s1.t s0.t+s1.x+s1.t s0.t+s1.t+distance
    s0.t+s1.t+b0.t s0.t+s1.t+s2.t s0.t+s1.t+b0.w s0.t+s1.t+s2.w
    s0.t+s1.t+s0l.label s0.t+s1.t+s0r.label s0.t+s1.t+s1l.label s0.t+s1.t+s1r.label
    s0.t+s1.t+s0l.w s0.t+s1.t+s1l.w s0.t+s1.t+s0r.w s0.t+s1.t+s1r.w s1.w+s0l.w s1.w+s0.t+s0l.label
    s0.w+s1.t+s0l.label s0.w+s0l.w s0.t+s0l.label+s0l2.label s1.t+s1l.label+s1l2.label
    s0.t+s0r.label+s0r2.label s1.t+s1r.label+s1r2.label s0.t+s1.t+s0l2.w s0.t+s1.t+s0l.label+s1l.label
"""
_CONTEXT = """
    b0.w b0.t b0.w+b0.t b0.x+b0.t b1.w b1.t b2.w s2.w s2.t s0.k+b0.k s0.k+s1.k+b0.k s0.e+b0.e s0.e+b0.t
    s0.w+b0.w s0.t+b0.t s0.w+b0.t s0.t+b0.w s1.w+b0.w s1.t+b0.w s1.w+b0.t b0.w+b1.w b0.t+b1.t b0.w+b1.t
    s0.t+b0.t+b1.t s0.w+b0.t+b1.t s0.t+b0.w+b1.t s0.t+b0.t+b1.w s0.w+s1.t+b0.t s0.t+s1.w+b0.t b0.t+b1.t+b2.t
    s0.t+b0.t+b1.t+b2.t s0.t+b0.w+b1.t+b2.t s1.t+s0.t+b0.t+b1.t s1.t+s0.t+b0.w+b1.t s2.t+s1.t+s0.t+b0.t
    s0.w+distance s1.w+distance s0.t+distance s1.t+distance s0.t+s1.t+b0.t+distance
    s0.t+s0.lefts s0.t+s0.rights s1.t+s1.lefts s1.t+s1.rights s0.w+s0.lefts s0.w+s0.rights s1.w+s1.lefts
    s1.w+s1.rights s0.t+s1.t+s0l.t s0.t+s1.t+s0r.t s0.t+s1.t+s1l.t s0.t+s1.t+s1r.t s0.t+s0l.label+b0.t
    s0.t+s0r.label+b0.t s0.t+s0l.w+b0.w s0.t+s0r.label+b0.w s0.t+s1.t+b0.t+s0l.label s0.t+s1.t+b0.t+s1l.label
    s0.t+s1.t+s0l.label+s1r.label s0.t+s1.t+s0l.label+s0l2.label s0.t+s1.t+s1l.label+s1l2.label
    s2.t+s1.t+s0.t+s1l.label s2.t+s1.t+s0.t+s0l.label s0l.w+s1l.w s0l.w+b0.w s1.w+s1r.label s0.w+s0r.label
"""
_CLUSTER_PAIR = """
    s0.f s1.f s0.m+s0.t s1.m+s1.t s0.c+s1.c s0.m+s1.m s0.f+s1.f s0.f+s1.t s0.t+s1.f s0.m+s1.t s0.t+s1.m
    s1.f+s0l.w s1.m+s0l.w s0.f+s0l.w s0.m+s0l.w s0.t+s1.t+s0l.f
"""
_CLUSTER_CONTEXT = """
    b0.f b0.m b1.f b1.m s2.m s0.c+b0.c s0.m+b0.m s0.f+b0.f s0.f+b0.t s0.t+b0.f s0.t+b0.m s0.m+b0.t s0.f+b0.w
    s0.m+b0.w s0.c+s1.c+b0.c s0.t+s1.t+b0.m s0.c+b0.c+b1.c s0.t+b0.t+b1.m s0.c+s1.c+s2.c
"""


def templates(clustered: bool) -> tuple[np.ndarray, int]:
    """The templates for moves and then those for labels, as atoms' numbers; and how many are for moves."""
    labels = (_PAIR + _CLUSTER_PAIR * clustered).split()
    moves = labels + (_CONTEXT + _CLUSTER_CONTEXT * clustered).split()
    moves += [f"{place}.{name}" for place in DEPENDENTS for name in ("w", "t", "label")]
    padded = [[*template.split("+"), *"1" * TEMPLATE_SIZE][:TEMPLATE_SIZE] for template in moves + labels]
    return np.array([[_ATOMS.index(atom) for atom in atoms] for atoms in padded], np.int32), len(moves)


def uses_clusters(numbered: np.ndarray) -> np.ndarray:
    """For each of these templates, whether it has an atom that comes from clusters."""
    return np.array([atom.endswith((".c", ".m", ".f")) for atom in _ATOMS])[numbered].any(axis=1)


def attributes(words: Sequence[str], tags: Sequence[str], paths: PathFeatures | None) -> np.ndarray:
    """(words + 1, A) uint32: a hash of each attribute of each word, and zeros for no word."""
    kinds: dict[tuple[str, str], int] = {}
    rows = [kinds.setdefault(pair, len(kinds)) for pair in zip(words, tags, strict=True)]
    table = np.zeros((len(kinds) + 1, len(_ATTRIBUTES)), np.uint32)
    for row, (word, tag) in enumerate(kinds):
        lower = word.lower()
        table[row, :5] = [_hash(value) for value in (lower, tag, lower[-1:], lower[-3:], shape(word))]
    if paths:
        table[:-1, 5:] = 1 + paths.ids[paths.rows(word for word, _ in kinds)]
    return table[[*rows, -1]]


def _hash(value: str) -> int:
    return zlib.crc32(value.encode("utf-8", "surrogatepass"))
