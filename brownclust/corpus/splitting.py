"""Kernels that find the tokens in a block of UTF-8."""

import numpy as np

from brownclust.corpus.wide_loads import STRETCH, bytes_between, lowest_bit
from brownclust.runtime.jit import inline, kernel, lean

_TAB, LINE_END, _RETURN, _SPACE = b"\t\n\r "
_ONE, _LAST_BIT = np.uint64(1), np.uint64(STRETCH - 1)


def first_space_byte(verbatim: bool) -> int:
    """Where the spaces start: `str.split` takes four control characters that `bytes.split` does not."""
    return _SPACE if verbatim else _SPACE - 4


@inline
def _wide_space(first: int, second: int, third: int) -> bool:
    """Whether these bytes start one of the non-ASCII spaces of `str.split`."""
    general = (third <= 0x8A) | (third == 0xA8) | (third == 0xA9) | (third == 0xAF)
    return (
        ((first == 0xC2) & ((second == 0x85) | (second == 0xA0)))
        | ((first == 0xE1) & (second == 0x9A) & (third == 0x80))
        | ((first == 0xE2) & (((second == 0x80) & general) | ((second == 0x81) & (third == 0x9F))))
        | ((first == 0xE3) & (second == 0x80) & (third == 0x80))
    )


@kernel
def blank_wide_spaces(text: np.ndarray) -> None:
    """Overwrite non-ASCII spaces with ASCII ones. `text` ends in padding."""
    found = False
    for at in range(text.size - 2):  # Vectorised, unlike the loop that is seldom needed.
        found |= _wide_space(text[at], text[at + 1], text[at + 2])
    if found:
        for at in range(text.size - 2):
            if _wide_space(text[at], text[at + 1], text[at + 2]):
                for inside in range(at, at + (2 if text[at] == 0xC2 else 3)):
                    text[inside] = _SPACE


@kernel
def space_characters(text: np.ndarray, spaced: np.ndarray) -> int:
    """Copy `text` with a space before each character. Returns the new length."""
    size = 0
    for byte in text:
        spaced[size] = _SPACE
        size += (byte & 0xC0) != 0x80
        spaced[size] = byte
        size += 1
    return size


@inline
def _list_bits(mask: np.uint64, offset: int, found: np.ndarray, size: np.uint64) -> np.uint64:
    """Append the offset of each bit that is set, and return the new size."""
    while mask:
        found[size] = offset + lowest_bit(mask)
        size += _ONE
        mask &= mask - _ONE
    return size


@lean
def find_tokens(text: np.ndarray, first_space: int, starts: np.ndarray, ends: np.ndarray) -> int:
    """Fill in where tokens start and end, and return their number. A line end is a token.

    Spaces are tab to CR, and `first_space` to the space itself. `text` ends in at least STRETCH spaces.
    """
    started = ended = np.uint64(0)
    after_word = after_line = np.uint64(0)  # Masks of the bytes that follow one in a word, or a line end
    for at in range(0, text.size - STRETCH + 1, STRETCH):
        words = ~(bytes_between(text, at, _TAB, _RETURN) | bytes_between(text, at, first_space, _SPACE))
        lines = bytes_between(text, at, LINE_END, LINE_END)
        after_word |= words << _ONE
        after_line |= lines << _ONE
        started = _list_bits(words & ~after_word | lines, at, starts, started)
        ended = _list_bits(after_word & ~words | after_line, at, ends, ended)
        after_word, after_line = words >> _LAST_BIT, lines >> _LAST_BIT
    return int(started)
