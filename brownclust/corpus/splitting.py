"""Kernels that find the tokens in a block of UTF-8."""

import numpy as np

from brownclust.runtime.jit import inline, kernel

LINE_END = 10
_SPACE, _WORD, _NEWLINE = 0, 1, 2
# For each pair of kinds (the previous byte's, this byte's): bit 0 if a token starts, bit 1 if one ends.
_EDGES = np.array([0, 1, 1, 0, 2, 0, 3, 0, 2, 3, 3, 0], np.uint8)


def byte_kinds(verbatim: bool) -> np.ndarray:
    """Each byte's kind. `str.split` takes four control characters for spaces that `bytes.split` does not."""
    kinds = np.full(256, _WORD, np.uint8)
    kinds[list(b" \t\r\v\f" if verbatim else b" \t\r\v\f\x1c\x1d\x1e\x1f")] = _SPACE
    kinds[LINE_END] = _NEWLINE
    return kinds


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
                    text[inside] = 32


@kernel
def space_characters(text: np.ndarray, spaced: np.ndarray) -> int:
    """Copy `text` with a space before each character. Returns the new length."""
    size = 0
    for byte in text:
        spaced[size] = 32
        size += (byte & 0xC0) != 0x80
        spaced[size] = byte
        size += 1
    return size


@kernel
def find_tokens(text: np.ndarray, kinds: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> int:
    """Fill in where tokens start and end, and return their number. A line end is a token.

    Branch-free, because word lengths are unpredictable. `text` ends in a space.
    """
    started = ended = np.uint64(0)
    previous = np.uint8(_SPACE)
    for at in range(text.size):
        kind = kinds[text[at]]
        edge = _EDGES[np.uint8(previous * 4 + kind)]
        starts[started] = at
        ends[ended] = at
        started += np.uint64(edge & 1)
        ended += np.uint64(edge >> 1)
        previous = kind
    return int(started)
