"""How well classes agree with other classes, or with gold tags."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.corpus.columns.shape import (
    COLUMNS,
    CONLLU,
    SAMPLE,
    TEXT,
    detect_layout,
    label_column,
    measure_shape,
)
from brownclust.corpus.columns.table import find_shape, tables_in
from brownclust.corpus.reading import Decoding
from brownclust.errors import BrownclustError
from brownclust.features.paths import PathFeatures
from brownclust.files.archive import is_archive
from brownclust.files.text import PathName, display_name, read_lines, read_text
from brownclust.formats.loading import load_clusters

TaggedSentences = Iterable[Sequence[tuple[str, str]]]


def _scores(ours: np.ndarray, theirs: np.ndarray) -> dict[str, float]:
    from sklearn import metrics

    homogeneity, completeness, v_measure = metrics.homogeneity_completeness_v_measure(theirs, ours)
    table = metrics.cluster.contingency_matrix(theirs, ours, sparse=True)
    return {
        "classes": table.shape[1],
        "other_classes": table.shape[0],
        "many_to_one": float(table.max(axis=0).sum() / ours.size),
        "v_measure": float(v_measure),
        "homogeneity": float(homogeneity),
        "completeness": float(completeness),
        "adjusted_rand": float(metrics.adjusted_rand_score(theirs, ours)),
    }


def _against_classes(clusters: Clustering, other: Clustering) -> dict[str, float]:
    """Each word that both have counts once."""
    shared = [
        (place, at) for at, word in enumerate(other.words) if (place := clusters.find(word)) is not None
    ]
    if not shared:
        raise BrownclustError(
            f"{clusters.source} and {other.source} share no word; check that both come from like text"
        )
    ours, theirs = np.transpose(shared)
    figures = {"words": len(shared), "coverage": 100 * len(shared) / len(other)}
    return figures | _scores(clusters.labels[ours], other.labels[theirs])


def _against_tags(
    clusters: Clustering, batches: Iterable[tuple[list[str], list[str]]], name: str
) -> dict[str, float]:
    """Each token counts once. Words with no class and no guess make one more class."""
    features, numbers = PathFeatures(replace(clusters, suffixes=None), window=0), dict[str, int]()
    ours, theirs = [np.empty(0, np.int32)], []
    coverage = features.coverage([])
    for words, tags in batches:
        coverage += features.coverage(words)
        ours.append(features.rows(words))
        theirs += [numbers.setdefault(tag, len(numbers)) for tag in tags]
    rows = np.concatenate(ours)
    if not coverage.percent:
        raise BrownclustError(
            f"{name}: none of its words is in {clusters.source}; check that words come first"
        )
    if list(numbers) == ["_"]:
        raise BrownclustError(f"{name}: every tag is _; choose another --column")
    return {"tokens": rows.size, "coverage": coverage.percent} | _scores(rows, np.array(theirs))


def _holds_tags(path: PathName, encoding: str, errors: str) -> bool:
    """Whether this is running text, with words repeated and sentences set apart, and not a list of words."""
    if not os.path.isfile(path) or is_archive(path):
        return False
    sample = list(islice(read_lines(path, encoding, errors), SAMPLE))
    name = display_name(path)
    if detect_layout(sample, name) == CONLLU:
        return True
    rows = [line.split() for line in sample]
    if not any(rows) or all(rows[: max(at for at, row in enumerate(rows) if row)]):
        return False
    firsts, lasts = ([row[end] for row in rows if row] for end in (0, -1))
    if 2 * sum(map(str.isdecimal, firsts)) > len(firsts):  # Row numbers, or classes before their words.
        has_counts = all(map(str.isdecimal, lasts))
        shape = measure_shape(sample, name, COLUMNS)
        return shape.numbered and shape.width > 2 and not has_counts
    return len(set(firsts)) < len(firsts) and len(set(lasts)) < len(lasts)


def compare(
    clusters: Clustering,
    other: Clustering | PathName | TaggedSentences,
    *,
    tags: bool | None = None,
    column: int | str | None = None,
    encoding: str = "utf-8",
    encoding_errors: str = "strict",
) -> dict[str, float]:
    """Many-to-one accuracy, V-measure and the adjusted Rand index, from 0 to 1, and coverage in percent.

    `other` is other classes, a tagged CoNLL file, or sentences of (word, tag). `tags` says which kind a file
    is where that is not plain, and `column` where its tags are.
    """
    if isinstance(other, Clustering):
        return _against_classes(clusters, other)
    if not isinstance(other, str | os.PathLike):
        given = (([word for word, _ in pairs], [tag for _, tag in pairs]) for pairs in other)
        return _against_tags(clusters, given, "the tagged text")
    if tags is None:
        tags = column is not None or _holds_tags(other, encoding, encoding_errors)
    if not tags:
        return _against_classes(clusters, load_clusters(other, Decoding(encoding, encoding_errors)))
    texts = read_text(other, encoding, encoding_errors)
    shape, texts = find_shape(texts, display_name(other), accept=(CONLLU, COLUMNS))
    if shape.layout == TEXT or (label := label_column(shape, column)) is None:
        raise BrownclustError(f"{shape.source}: holds no tags; give CoNLL-U, or `word tag` rows")
    batches = ((table.words, table.column(label)) for table in tables_in(texts, shape))
    return _against_tags(clusters, batches, shape.source)
