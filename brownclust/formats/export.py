"""Clusters in other tools' formats."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from brownclust.classes.clustering import Clustering
from brownclust.classes.storage import paths_text
from brownclust.errors import BrownclustError, at_least
from brownclust.files.atomic import atomic_text
from brownclust.files.text import PathName
from brownclust.formats import trees
from brownclust.formats.mkcls import mkcls_lines, write_mkcls
from brownclust.formats.spacy import spacy_lines
from brownclust.formats.srilm import srilm_lines


def class_ids(clusters: Clustering) -> list[str]:
    """Each class's number from 0, in the order of the paths. A class file's own names stay."""
    return list(map(str, range(clusters.classes))) if clusters.has_paths else clusters.names


def _class_lines(clusters: Clustering) -> Iterable[str]:
    ids = class_ids(clusters)
    return (
        f"{word}\t{ids[label]}\n"
        for word, label in zip(clusters.words, clusters.labels.tolist(), strict=True)
    )


_WRITERS: dict[str, Callable[[Clustering], Iterable[str]]] = {
    "paths": lambda clusters: [paths_text(clusters)],
    "classes": _class_lines,
    "mkcls": mkcls_lines,
    "srilm": srilm_lines,
    "spacy": spacy_lines,
    "json": trees.json_lines,
    "newick": trees.newick_lines,
    "linkage": trees.linkage_lines,
}
_WITHOUT_PATHS = ("classes", "mkcls", "srilm")


def coarsen(clusters: Clustering, classes: int | None = None, prefix: int | None = None) -> Clustering:
    """The clusters cut at exactly `classes` classes, or at paths of `prefix` bits, or as they are."""
    if classes is not None and prefix is not None:
        raise BrownclustError("-c and --prefix are two ways to cut the tree; give only one")
    if prefix is not None:
        return replace(clusters.prefix(prefix), tree=trees.tree_above(clusters, prefix))
    return clusters if classes is None else clusters.cut(classes)


def export(
    clusters: Clustering,
    format: str,
    output: PathName | None = None,
    *,
    classes: int | None = None,
    prefix: int | None = None,
    words: int | None = None,
) -> str:
    """The clusters as paths, classes, mkcls, srilm, spacy, json, newick or linkage.

    Returns the text, and writes it to `output` if one is given; mkcls writes `output`.cats too. `words`
    limits how many of each class's words a Newick tree shows.
    """
    if format not in _WRITERS:
        raise BrownclustError(f"--format {format} is unknown; give one of {', '.join(_WRITERS)}")
    writer = _WRITERS[format]
    if words is not None:
        at_least("--words", words, 0)
        if format != "newick":
            raise BrownclustError(f"--words is for --format newick; leave it out for {format}")
        writer = partial(trees.newick_lines, words=words)
    if format not in _WITHOUT_PATHS:
        clusters.require_paths()
    clusters = coarsen(clusters, classes, prefix)
    text = "".join(writer(clusters))
    if output is not None and format == "mkcls":
        write_mkcls(clusters, output)
    elif output is not None:
        with atomic_text(output) as stream:
            stream.write(text)
    return text
