"""spaCy's lexeme attributes: JSON lines of `orth` and `cluster`."""

import json
from collections.abc import Iterator

from brownclust.classes.clustering import Clustering
from brownclust.errors import BrownclustError

MAX_BITS = 31


def spacy_lines(clusters: Clustering) -> Iterator[str]:
    """`cluster` is the path reversed, so that its low bits are the path's prefixes."""
    paths = clusters.paths
    if len(longest := max(paths, key=len)) > MAX_BITS:
        raise BrownclustError(
            f"{clusters.source}: the path of {clusters.words[paths.index(longest)][:80]!r} has "
            f"{len(longest)} bits and spaCy holds {MAX_BITS}; pass --prefix {MAX_BITS}"
        )
    numbers = {path: int(path[::-1], 2) for path in set(paths)}
    quote = json.JSONEncoder(ensure_ascii=False).encode
    return (
        f'{{"orth": {quote(word)}, "cluster": {numbers[path]}}}\n'
        for word, path in zip(clusters.words, paths, strict=True)
    )
