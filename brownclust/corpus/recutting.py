"""Recuts blocks of text so that each can be tokenised on its own."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from brownclust.corpus.normalisation import Normalisation
from brownclust.corpus.reading import Reading
from brownclust.errors import BrownclustError
from brownclust.files import text as text_files
from brownclust.runtime.batches import batches

MAX_TOKEN_CHARACTERS = 1 << 24
_LONGEST_SUBWORD_LINE = 1 << 20
"""A subword model sees lines up to this length whole. Longer ones are cut before a space."""
_ASCII_SPACES = " \n\t\v\f"
_TO_LAST_SPACE = re.compile(r"(?s).*\S(?= )")


def _cut_between_characters(text: str) -> int:
    for cut in range(
        len(text) - 1, -1, -1
    ):  # Combining marks and Hangul's later jamo join what precedes them.
        if unicodedata.category(text[cut])[0] != "M" and not "\u1160" <= text[cut] <= "\u11ff":
            return cut
    return -1


def _safe_cut(text: str, normalisation: Normalisation, held: int) -> int:
    """The last place in `text` that no token can span, or -1. It follows `held` uncut characters."""
    if normalisation.subwords:
        if (cut := text.rfind("\n")) >= 0:
            return cut + 1
        words = _TO_LAST_SPACE.match(text) if held > _LONGEST_SUBWORD_LINE else None
        return words.end() if words else -1
    if (cut := max(text.rfind(space, -4096) for space in _ASCII_SPACES)) >= 0:
        return cut + 1
    if normalisation.chars:
        return _cut_between_characters(text)
    if not normalisation.verbatim:
        cut = len(text) if text[-1].isspace() else len(text) - len(text.rsplit(None, 1)[-1])
        return cut or -1
    return max(map(text.rfind, _ASCII_SPACES + "\r")) + 1 or -1


def whole_tokens(texts: Iterable[str], reading: Reading, name: str) -> Iterator[str]:
    """The same text, recut between tokens, and ending with a line end. Under `stream` it has no other."""
    held: list[str] = []
    ended, done, length = True, 0, 0
    for text in filter(None, reading.normalisation.marks.unwrapped_blocks(texts)):
        done += len(text)
        text = text.replace("\n", " ") if reading.stream else text
        ended = text.endswith("\n")
        if (cut := _safe_cut(text, reading.normalisation, length)) >= 0:
            yield "".join([*held, text[:cut]]) if length else text[:cut]
            held, length = [text[cut:]], len(text) - cut
            continue
        held.append(text)
        length += len(text)
        if length > MAX_TOKEN_CHARACTERS:
            raise BrownclustError(
                f"{name}, character {done - length + 1:,}: a token of over {MAX_TOKEN_CHARACTERS:,} "
                "characters; for text without spaces, pass --chars"
            )
    if not ended:
        yield "".join([*held, "\n"])


def gathered(blocks: Iterable[str]) -> Iterator[str]:
    """Small blocks joined, since a tokeniser spends as long on starting a block as on a short file."""
    return filter(None, map("".join, batches(blocks, len, text_files.BLOCK_BYTES // 4)))
