"""Clusters in other tools' formats."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from brownclust.classes.clustering import Clustering
from brownclust.classes.storage import paths_text
from brownclust.errors import BrownclustError, at_least
from brownclust.files.atomic import atomic_text, check_outputs
from brownclust.files.text import PathName
from brownclust.formats import trees
from brownclust.formats.mkcls import mkcls_files, mkcls_lines, write_mkcls
from brownclust.formats.spacy import spacy_lines
from brownclust.formats.srilm import srilm_lines
from brownclust.formats.word2vec import vector_lines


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
    "vectors": vector_lines,
}
_WITHOUT_PATHS = ("classes", "mkcls", "srilm", "vectors")
_SPLIT_AT_SPACES = ("mkcls", "srilm", "vectors")
"""The programs that read these take a space for the end of a word."""


def _without_spaces(clusters: Clustering) -> Clustering:
    """Each space in a word becomes `_`. Where another word is spelled so already, more are added."""
    words = list(clusters.words)
    spaced = [place for place, word in enumerate(words) if " " in word]
    taken = set(words) if spaced else set()
    for place in spaced:
        word = words[place].replace(" ", "_")
        while word in taken:
            word += "_"
        taken.add(word)
        words[place] = word
    return replace(clusters, words=words)


def export_files(format: str, output: PathName) -> list[PathName]:
    """The files that `export` writes."""
    return [*mkcls_files(output)] if format == "mkcls" and output != "-" else [output]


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
    """The clusters as paths, classes, mkcls, srilm, spacy, json, newick, linkage or vectors.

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
    files = [] if output is None else export_files(format, output)
    check_outputs(files, [clusters.source])
    clusters = coarsen(clusters, classes, prefix)
    if format in _SPLIT_AT_SPACES:
        clusters = _without_spaces(clusters)
    text = "".join(writer(clusters))
    if len(files) > 1:
        write_mkcls(clusters, files[0])
    elif files:
        with atomic_text(files[0]) as stream:
            stream.write(text)
    return text
