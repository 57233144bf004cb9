"""Tables as format 1 stored them: all n-grams in two flat arrays, with 32 bits for each value."""

import numpy as np

from brownclust.lm.store.levels import Level


def levels_of(grams: np.ndarray, contexts: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, list[Level]]:
    """The unigrams and the levels.

    The n-grams are numbered through all lengths, which begin at `starts`. Each has 8 bytes in `grams`, its
    last symbol and its share; and below the top order 8 in `contexts`, its first extension and its backoff.
    """
    words, shares = grams.view("<u4")[::2], grams.view("<f4")[1::2]
    firsts, backoffs = contexts.view("<u4")[::2], contexts.view("<f4")[1::2]
    levels = [
        Level(
            np.diff(firsts[below : start + 1]),
            backoffs[below:start].copy(),
            words[start:end].copy(),
            shares[start:end].copy(),
        )
        for below, start, end in zip(starts, starts[1:], starts[2:], strict=False)
    ]
    return shares[: starts[1]].copy(), levels
