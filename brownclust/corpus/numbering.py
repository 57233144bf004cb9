"""Tokenises on several threads, and gives the ids that one thread would."""

import threading
from collections.abc import Iterator
from functools import partial

import numpy as np

from brownclust.corpus.reading import BOUNDARY, POOL, Corpus, Reading
from brownclust.corpus.sources import text_blocks
from brownclust.corpus.tokens import Tokeniser
from brownclust.runtime.batches import batches
from brownclust.runtime.machine import ordered_map
from brownclust.runtime.progress import Progress

_THREADS_PER_TOKENISER = 2  # Reading and sorting take about as long again.
_MOST_TOKENISERS = 6  # Each holds a vocabulary, and more could not be kept fed.
_BLOCKS_PER_TASK = 8  # Enough for a tokeniser to go on while the reader waits for a sort


class _Share:
    """One thread's own tokeniser, and the common id of each of its words."""

    def __init__(self, tokeniser: Tokeniser) -> None:
        self.tokeniser = tokeniser
        self.common_ids = bytearray(np.array([BOUNDARY, POOL], np.uint32).data)


def _encode(tokeniser: Tokeniser, threads: int, batch: list[str]) -> np.ndarray:
    return np.concatenate([tokeniser.encode(text, threads) for text in batch])


def numbered_blocks(
    corpus: Corpus, reading: Reading, tokeniser: Tokeniser, threads: int, progress: Progress
) -> Iterator[np.ndarray]:
    """The ids that `token_blocks` gives, in larger blocks.

    Each thread numbers words as it meets them. A word that is new to the corpus is new to its thread too, so
    giving `tokeniser` each block's new words, in the order of the blocks, numbers them by first appearance.
    """
    tasks = batches(text_blocks(corpus, reading, progress), lambda _: 1, _BLOCKS_PER_TASK)
    workers = min(threads // _THREADS_PER_TOKENISER, _MOST_TOKENISERS)
    if workers < 2:
        yield from ordered_map(partial(_encode, tokeniser, threads), tasks, workers)
        return
    local = threading.local()

    def encode(batch: list[str]) -> tuple[_Share, np.ndarray, list[str]]:
        if not hasattr(local, "share"):
            local.share = _Share(Tokeniser(reading.normalisation))
        own, known = local.share.tokeniser, len(local.share.tokeniser)
        return local.share, _encode(own, _THREADS_PER_TOKENISER, batch), own.words(known)

    for share, ids, new_words in ordered_map(encode, tasks, workers):
        share.common_ids += tokeniser.add_words(new_words).data
        yield np.frombuffer(share.common_ids, np.uint32).take(ids)
