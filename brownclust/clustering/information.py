"""The arithmetic of mutual information in counts, shared by merging and reassignment.

docs/method.md derives these. Logarithms are natural.
"""

import math

import numpy as np

from brownclust.jit import inline

_LN2 = math.log(2)
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD


def f_table(tokens: int) -> np.ndarray:
    """f(x) for the counts that a corpus of this size mostly needs."""
    counts = np.arange(min(max(tokens // 4, 1 << 10), 1 << 22), dtype=np.float64)
    return counts * np.log(np.maximum(counts, 1))


@inline
def f(table: np.ndarray, x: int) -> float:
    """x log x."""
    at = np.uint64(x)
    return table[at] if at < np.uint64(table.size) else x * math.log(x)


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


@inline
def vector_log(x: float) -> float:
    """log x for positive x, to full precision, in a form that the compiler vectorises as it cannot `log`."""
    bits = np.float64(x).view(np.int64)
    power = (bits - _ROOT_HALF_BITS + (1023 << 52)) >> 52 & 0x7FF
    scaled = np.int64(bits - (power - 1023 << 52)).view(np.float64)  # Between √½ and √2
    z = (scaled - 1) / (scaled + 1)
    square = z * z
    fourth = square * square
    even = 1 + fourth * (1 / 5 + fourth * (1 / 9 + fourth * (1 / 13 + fourth * (1 / 17))))
    odd = 1 / 3 + fourth * (1 / 7 + fourth * (1 / 11 + fourth * (1 / 15 + fourth * (1 / 19))))
    exponent = np.int64(power | 0x4330000000000000).view(np.float64) - (2.0**52 + 1023)
    return exponent * _LN2 + 2 * z * (even + square * odd)
