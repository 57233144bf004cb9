"""A clusters folder: `paths` for any tool, and `clusters.bin` with everything."""

import os
import zlib
from functools import partial
from typing import Any

import numpy as np

from brownclust.classes.clustering import Clustering
from brownclust.classes.tree import Tree
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import Normalisation
from brownclust.files.archive import Archive, Format, pack_strings, unpack_strings, write_archive
from brownclust.files.atomic import atomic_bytes
from brownclust.files.text import PathName

FORMAT = Format("clusters", 2)


def folder_files(folder: PathName) -> list[str]:
    """The two files that `save` writes."""
    return [os.path.join(folder, "paths"), os.path.join(folder, "clusters.bin")]


def paths_text(clusters: Clustering) -> str:
    """wcluster's `bits⇥word⇥count` rows, sorted by bits and then in the order clustered."""
    words, paths, counts = clusters.words, clusters.paths, clusters.counts.tolist()
    if clusters.suffixes is None:
        order = np.argsort(clusters.labels, kind="stable").tolist()
    else:
        order = sorted(range(len(words)), key=paths.__getitem__)
    return "".join([f"{paths[place]}\t{words[place]}\t{counts[place]}\n" for place in order])


def to_stored(clusters: Clustering) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The JSON and the arrays that look-ups need, for this archive or for a model that embeds clusters."""
    meta = {
        "normalisation": clusters.normalisation.stored(),
        "has_paths": clusters.has_paths,
        "ami": clusters.ami,
        "spelled": clusters.spelled,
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
    if clusters.axes is not None:
        arrays["axes"] = clusters.axes
    return meta, arrays


def from_stored(archive: Archive, meta: dict[str, Any], prefix: str = "") -> Clustering:
    """The inverse of `to_stored`, where each array was stored under `prefix` + its name."""
    tree = suffixes = axes = None
    if prefix + "merges" in archive:
        tree = Tree(archive[prefix + "merges"], archive[prefix + "losses"])
    if prefix + "suffixes" in archive:
        suffixes = unpack_strings(archive[prefix + "suffixes"])
    if prefix + "axes" in archive:
        axes = archive[prefix + "axes"]
    return Clustering(
        unpack_strings(archive[prefix + "words"]),
        archive[prefix + "word_counts"],
        archive[prefix + "labels"],
        unpack_strings(archive[prefix + "names"]),
        normalisation=Normalisation.restore(meta["normalisation"]),
        source=archive.path,
        has_paths=meta["has_paths"],
        tree=tree,
        suffixes=suffixes,
        ami=meta["ami"],
        stream=meta.get("stream", False),
        spelled=meta.get("spelled", False),
        axes=axes,
        fetch_bigrams=partial(BigramCounts.from_archive, archive) if "stream" in meta else None,
    )


def save(clusters: Clustering, folder: PathName) -> list[str]:
    clusters.require_paths()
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
