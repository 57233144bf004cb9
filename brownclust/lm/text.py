"""Text as the models take it: uint32 ids, with BOUNDARY after each sentence and POOL for unknown words."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL, Corpus, Reading
from brownclust.corpus.sources import list_sources
from brownclust.errors import BrownclustError
from brownclust.files.archive import is_archive


def text_sources(corpus: Corpus, reading: Reading) -> list[Any]:
    """`list_sources`, refusing our own stored files."""
    sources = list_sources(corpus, reading)
    for name in sources:
        if isinstance(name, str) and is_archive(name):
            raise BrownclustError(f"{name}: a stored brownclust file; a language model needs the text itself")
    return sources


def find_blank_lines(ids: np.ndarray, in_sentence: bool) -> tuple[np.ndarray, bool]:
    """Where blank lines end in a block, and whether it ends inside a sentence, given whether it starts so."""
    is_word = np.concatenate([[in_sentence], ids != BOUNDARY])
    return np.flatnonzero(~(is_word[1:] | is_word[:-1])), bool(is_word[-1])


def without_blank_lines(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    in_sentence = False
    for ids in blocks:
        if ids.size:
            blanks, in_sentence = find_blank_lines(ids, in_sentence)
            yield np.delete(ids, blanks) if blanks.size else ids


def pool_unknown(ids: np.ndarray, symbols: int) -> np.ndarray:
    return np.where(ids < symbols, ids, np.uint32(POOL))
