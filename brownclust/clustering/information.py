"""The arithmetic of mutual information in counts, shared by merging and reassignment.

A term of the average mutual information, q(a,b) = p(a,b) log p(a,b) / (p(a) p(b)) in Brown et al. 1992, is
in counts f(N[a,b]), less parts that depend on a or b alone. So every change to it is a sum of f and g.
Logarithms are natural, and docs/method.md derives the rest.
"""

import math
from functools import lru_cache

import numpy as np

from brownclust.runtime.jit import inline

_SMALLEST_TABLE, _LARGEST_TABLE = 1 << 10, 1 << 22


def f_table(tokens: int) -> np.ndarray:
    """f(x) for the counts that a corpus of this size mostly needs."""
    return _f_table(min(max(tokens // 4, _SMALLEST_TABLE), _LARGEST_TABLE))


@lru_cache(maxsize=1)  # Every stage of a run needs the same one.
def _f_table(size: int) -> np.ndarray:
    table = np.arange(size, dtype=np.float64)
    table[1:] *= np.log(table[1:])
    return table


@inline
def f(table: np.ndarray, x: int) -> float:
    """x log x."""
    at = np.uint64(x)
    return table[at] if at < np.uint64(table.size) else x * math.log(x)


@inline
def log(table: np.ndarray, x: float) -> float:
    """The logarithm of a positive count: several times quicker from the table."""
    return f(table, np.int64(x)) / x


@inline
def g(table: np.ndarray, x: int, y: int) -> float:
    """What pooling two counts gains: zero if either is zero, which is the source of all the sparsity."""
    return f(table, x + y) - f(table, x) - f(table, y)


@inline
def corner(table: np.ndarray, own: int, out: int, back: int, other: int) -> float:
    """The correction to a word's sum of g over classes, for the four cells that become one if it joins j.

    `own` counts the word after itself, `out` j after it, `back` it after j, and `other` j after j.
    """
    joined = f(table, own + out + back + other) - f(table, own) + f(table, other)
    return joined - f(table, out + other) - f(table, back + other)
