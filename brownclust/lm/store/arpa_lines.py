"""Kernels that take apart the n-gram lines of an ARPA file: a number, some words, and perhaps a number."""

from typing import NamedTuple

import numpy as np

from brownclust.lm.store.bits import Whole, count_ones, load
from brownclust.runtime.jit import inline, lean

NEVER = -99.0
"""ARPA's logarithm of zero."""
_TAB, _LINE_END, _RETURN, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n\r +-.0e"
_LOWER_CASE = 0x20
_EACH_BYTE = 0x0101010101010101
_MINUS_INF = int.from_bytes(b"-inf", "little")
_MOST_DIGITS = 10**17
_POWERS = 10.0 ** np.arange(-60, 61)
_LARGEST = 1e30


class Lines(NamedTuple):
    """Room for a block's lines, less the blank ones."""

    numbers: np.ndarray  # Each line's place in the block, from 0
    scores: np.ndarray
    backoffs: np.ndarray
    starts: np.ndarray  # (lines, words)
    ends: np.ndarray


@inline
def _byte(text: np.ndarray, at: int) -> Whole:
    return np.int64(text[np.uint64(at)])


@inline
def _is_gap(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)


@inline
def _skip_gap(text: np.ndarray, at: int) -> int:
    while _is_gap(_byte(text, at)):
        at += 1
    return at


@inline
def _word_end(text: np.ndarray, at: int) -> int:
    """Looks at eight bytes at once, since a loop over a word's bytes ends unpredictably."""
    while True:
        piece = load(text, at)
        low_bytes = ((piece - _EACH_BYTE * (_SPACE + 1)) & ~piece) >> 7 & _EACH_BYTE
        at += count_ones((low_bytes - 1) & ~low_bytes) >> 3
        if low_bytes:
            if _is_gap(_byte(text, at)) | (_byte(text, at) == _LINE_END):
                return at
            at += 1


@inline
def _digits(text: np.ndarray, at: int, value: int) -> tuple[int, int, int]:
    """Append digits to `value`. Returns where they end, the value, and how many were too many for it."""
    dropped = 0
    while 0 <= _byte(text, at) - _ZERO <= 9:
        if value < _MOST_DIGITS:
            value = 10 * value + _byte(text, at) - _ZERO
        else:
            dropped += 1
        at += 1
    return at, value, dropped


@inline
def _sign(text: np.ndarray, at: int) -> tuple[int, int]:
    byte = _byte(text, at)
    return at + ((byte == _MINUS) | (byte == _PLUS)), -1 if byte == _MINUS else 1


@inline
def _number(text: np.ndarray, start: int) -> tuple[int, float]:
    """Where a number ends, and its value; NaN if the word there is no number."""
    first, sign = _sign(text, start)
    at, value, exponent = _digits(text, first, 0)
    digits = at - first
    if _byte(text, at) == _POINT:
        end, value, dropped = _digits(text, at + 1, value)
        decimals = end - at - 1
        at, digits, exponent = end, digits + decimals, exponent - decimals + dropped
    if _byte(text, at) | _LOWER_CASE == _E:
        first, power_sign = _sign(text, at + 1)
        at, power, _ = _digits(text, first, 0)
        digits, exponent = digits * (at > first), exponent + power_sign * power
    if digits and (_is_gap(_byte(text, at)) | (_byte(text, at) == _LINE_END)):
        size = value * _POWERS[min(max(exponent + _POWERS.size // 2, 0), _POWERS.size - 1)]
        return at, sign * size if size < _LARGEST else np.nan
    is_minus_infinity = (load(text, start) | _EACH_BYTE * _LOWER_CASE) & 0xFFFFFFFF == _MINUS_INF
    return _word_end(text, start), NEVER if is_minus_infinity else np.nan


@lean
def split_lines(text: np.ndarray, size: int, lines: Lines) -> tuple[int, int, bool]:
    """Of `size` bytes of whole lines, which padding follows. Stops at a line that has the wrong form.

    Returns the number of lines filled in, the number passed, and whether it stopped.
    """
    at = filled = passed = 0
    while at < size:
        at = _skip_gap(text, at)
        if _byte(text, at) != _LINE_END:
            at, score = _number(text, at)
            whole, backoff = True, 0.0
            for word in range(lines.starts.shape[1]):
                start = _skip_gap(text, at)
                at = _word_end(text, start)
                lines.starts[filled, word], lines.ends[filled, word] = start, at
                whole &= at > start
            at = _skip_gap(text, at)
            if _byte(text, at) != _LINE_END:
                at, backoff = _number(text, at)
                at = _skip_gap(text, at)
            if not whole or np.isnan(score + backoff) or _byte(text, at) != _LINE_END:
                return filled, passed, True
            lines.numbers[filled], lines.scores[filled], lines.backoffs[filled] = passed, score, backoff
            filled += 1
        at, passed = at + 1, passed + 1
    return filled, passed, False
