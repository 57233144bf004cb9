"""Word vectors in word2vec's text format."""

from collections.abc import Iterator

import numpy as np

from brownclust.classes.clustering import Clustering

_DECIMALS = 5
_BATCH = 1 << 14


def _numerals() -> np.ndarray:
    """Every number from -1 to 1 at _DECIMALS places, each after a space and padded with NUL to one width."""
    scale = 10**_DECIMALS
    sizes = np.abs(np.arange(-scale, scale + 1))
    digits = ord("0") + sizes[:, None] // 10 ** np.arange(_DECIMALS, -1, -1) % 10
    numerals = np.insert(digits.astype(np.uint8), [0, 0, 1], list(b" -."), axis=1)
    numerals[scale:, 1] = 0
    return numerals


def vector_lines(clusters: Clustering) -> Iterator[str]:
    """A line `words dimensions`, and then each word with its numbers, by falling count."""
    from brownclust.classes.vectors import word_vectors  # Other formats need not wait for SciPy.

    vectors, numerals = word_vectors(clusters), _numerals()
    yield f"{len(vectors)} {vectors.shape[1]}\n"
    for start in range(0, len(vectors), _BATCH):
        steps = np.rint((vectors[start : start + _BATCH].astype(float) + 1) * 10**_DECIMALS).astype(np.intp)
        spelled = numerals.take(steps, axis=0).reshape(len(steps), -1)
        rows = spelled.view(f"S{spelled.shape[1]}").ravel().tolist()
        words = clusters.words[start : start + _BATCH]
        yield "".join(f"{word}{row.decode()}\n" for word, row in zip(words, rows, strict=True)).replace(
            "\0", ""
        )
