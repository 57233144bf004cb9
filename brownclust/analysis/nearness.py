"""How often words occur near each other."""

from collections.abc import Iterable

import numpy as np

from brownclust.runtime.jit import lean

LEFT_OUT = np.iinfo(np.uint16).max


@lean
def _add_earlier(
    text: np.ndarray, words: np.ndarray, order: np.ndarray, spans: np.ndarray, near: np.ndarray
) -> None:
    """Count `words[first:last]` in the row of each token. `order` keeps a row in the cache."""
    for token in order:
        row = near[text[token]]
        for at in range(np.uint64(spans[0, token]), np.uint64(spans[1, token])):
            row[words[at]] += np.uint32(1)


def add_near_counts(
    blocks: Iterable[np.ndarray], starts: np.ndarray, window: int, skip: int, near: np.ndarray
) -> None:
    """Add to `near[a, b]` the times that b is more than `skip` and at most `window` places before a.

    `blocks` are the consecutive parts of a corpus, as uint16 rows of `near`, or LEFT_OUT. `starts` are the
    places where its documents start, from 0. Words in different documents are never near.
    """
    text, done = np.full(window, LEFT_OUT, np.uint16), 0
    for block in blocks:
        text, offset = np.concatenate([text[-window:], block]), done - window
        kept = text != LEFT_OUT
        kept_before = np.cumsum(kept, dtype=np.int32) - kept
        places = window + np.flatnonzero(kept[window:])
        own_start = starts[np.searchsorted(starts, places + offset, "right") - 1] - offset
        spans = kept_before[np.maximum(np.stack([places - window, places - skip]), own_start)]
        _add_earlier(text[places], text[kept], np.argsort(text[places], kind="stable"), spans, near)
        done += block.size
