"""Finds the lowest so many of any number of values, exactly, without holding them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

Values = Callable[[], Iterable[np.ndarray]]
"""Gives all the values, in chunks, as often as it is called."""
_DIGIT_BITS = 16
_SIGN = np.uint64(1 << 63)


class Cut(NamedTuple):
    """The last of the lowest values. Of equal values, the earlier count as lower."""

    value: float
    place: int

    def holds(self, values: np.ndarray, first: int) -> np.ndarray:
        """Which of the values from place `first` on are among the lowest."""
        places = np.arange(first, first + values.size)
        return (values < self.value) | ((values == self.value) & (places <= self.place))


def _keys(values: np.ndarray) -> np.ndarray:
    """Unsigned integers in the order of the floats."""
    bits = (values + 0.0).view(np.uint64)  # The sum turns −0 into 0.
    return np.where(bits & _SIGN, ~bits, bits | _SIGN)


def lowest(values: Values, count: int) -> Cut:
    """By radix selection: each pass settles one more digit of the last value's key."""
    if not count:
        return Cut(-np.inf, -1)
    prefix, rank = 0, count - 1
    for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
        tally = np.zeros(1 << _DIGIT_BITS, np.int64)
        for chunk in values():
            heads = _keys(chunk) >> np.uint64(shift)
            digits = heads[heads >> np.uint64(_DIGIT_BITS) == prefix].astype(np.uint16)
            np.add.at(tally, digits, 1)
        digit = int(np.searchsorted(np.cumsum(tally), rank, "right"))
        prefix, rank = prefix << _DIGIT_BITS | digit, rank - int(tally[:digit].sum())
    first = 0
    for chunk in values():
        ties = np.flatnonzero(_keys(chunk) == prefix)
        if rank < ties.size:
            return Cut(float(chunk[ties[rank]]), first + int(ties[rank]))
        first, rank = first + chunk.size, rank - ties.size
    raise ValueError(f"there are fewer than {count} values")
