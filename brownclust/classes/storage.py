"""A clusters folder: `paths` for any tool, and `clusters.bin` with everything."""

import logging
import os
import zlib
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from brownclust.classes.clustering import Clusters
from brownclust.classes.tree import Tree
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import Normalisation
from brownclust.errors import BrownclustError
from brownclust.files.archive import Archive, Format, is_archive, pack_strings, unpack_strings, write_archive
from brownclust.files.atomic import atomic_bytes
from brownclust.files.text import PathName
from brownclust.formats.class_file import read_class_file

FORMAT = Format("clusters", 1)


def folder_files(folder: PathName) -> list[str]:
    """The two files that `save` writes."""
    return [os.path.join(folder, "paths"), os.path.join(folder, "clusters.bin")]


def paths_text(clusters: Clusters) -> str:
    """wcluster's `bits⇥word⇥count` rows, sorted by bits and then in the order clustered."""
    words, paths, counts = clusters.words, clusters.paths, clusters.counts.tolist()
    if clusters.suffixes is None:
        order = np.argsort(clusters.labels, kind="stable").tolist()
    else:
        order = sorted(range(len(words)), key=paths.__getitem__)
    return "".join([f"{paths[place]}\t{words[place]}\t{counts[place]}\n" for place in order])


def to_stored(clusters: Clusters) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The JSON and the arrays that look-ups need, for this archive or for a model that embeds clusters."""
    meta = {
        "normalisation": asdict(clusters.normalisation),
        "has_paths": clusters.has_paths,
        "ami": clusters.ami,
    }
    arrays = {
        "words": pack_strings(clusters.words),
        "word_counts": clusters.counts,
        "labels": clusters.labels,
        "names": pack_strings(clusters.names),
    }
    if clusters.tree is not None:
        arrays |= clusters.tree._asdict()
    if clusters.suffixes is not None:
        arrays["suffixes"] = pack_strings(clusters.suffixes)
    return meta, arrays


def from_stored(archive: Archive, meta: dict[str, Any], prefix: str = "") -> Clusters:
    """The inverse of `to_stored`, where each array was stored under `prefix` + its name."""
    return Clusters(
        unpack_strings(archive[prefix + "words"]),
        archive[prefix + "word_counts"],
        archive[prefix + "labels"],
        unpack_strings(archive[prefix + "names"]),
        meta["has_paths"],
        Normalisation(**meta["normalisation"]),
        Tree(archive[prefix + "merges"], archive[prefix + "losses"])
        if prefix + "merges" in archive
        else None,
        unpack_strings(archive[prefix + "suffixes"]) if prefix + "suffixes" in archive else None,
        meta["ami"],
        partial(BigramCounts.from_archive, archive) if "stream" in meta else None,
        archive.path,
    )


def save(clusters: Clusters, folder: PathName) -> list[str]:
    if not clusters.has_paths:
        raise BrownclustError(f"{clusters.source} holds no paths; pass --corpus TEXT to build their tree")
    paths_file, archive_file = folder_files(folder)
    text = paths_text(clusters).encode("utf-8", "surrogateescape")
    meta, arrays = to_stored(clusters)
    meta["paths_crc"] = zlib.crc32(text)
    if clusters.fetch_bigrams is not None:
        meta["stream"] = clusters.bigrams.stream
        arrays |= {"pairs": clusters.bigrams.pairs, "counts": clusters.bigrams.counts}
    with atomic_bytes(paths_file) as stream:  # Nested, so that neither appears until both are written.
        stream.write(text)
        stream.flush()
        write_archive(archive_file, FORMAT, meta, arrays)
    return [paths_file, archive_file]


def load(path: PathName) -> Clusters:
    if is_archive(path):
        archive = Archive(path, FORMAT)
        return from_stored(archive, archive.meta)
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    paths_file, archive_file = folder_files(folder)
    if folder is not path and os.path.basename(path) != "paths":
        return read_class_file(path)
    if not os.path.exists(archive_file):
        return read_class_file(paths_file)
    archive = Archive(archive_file, FORMAT)
    if os.path.isfile(paths_file):
        with open(paths_file, "rb") as stream:
            edited = zlib.crc32(stream.read().replace(b"\r\n", b"\n")) != archive.meta["paths_crc"]
        if edited:
            logging.getLogger("brownclust").warning(
                "%s has changed, so it is read as a bare file.", paths_file
            )
            return read_class_file(paths_file, Normalisation(**archive.meta["normalisation"]))
    return from_stored(archive, archive.meta)
