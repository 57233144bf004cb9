"""Opens whatever a command takes as CLUSTERS: our folder, our archive, or any tool's class file."""

import logging
import os
import zlib
from dataclasses import replace

from brownclust.classes.clustering import Clustering
from brownclust.classes.storage import FORMAT, folder_files, from_stored
from brownclust.corpus.reading import Decoding, Normalisation
from brownclust.files.archive import Archive, is_archive
from brownclust.files.text import PathName
from brownclust.formats.class_file import read_class_file


def _edited(paths_file: str, archive: Archive) -> bool:
    if not os.path.isfile(paths_file):
        return False
    with open(paths_file, "rb") as stream:
        return zlib.crc32(stream.read().replace(b"\r\n", b"\n")) != archive.meta["paths_crc"]


def load_clusters(path: Clustering | PathName, decoding: Decoding = Decoding()) -> Clustering:
    """Clusters that are already open are returned as they are. `decoding` is for another tool's file."""
    if isinstance(path, Clustering):
        return path
    if is_archive(path):
        archive = Archive(path, FORMAT)
        return from_stored(archive, archive.meta)
    if not os.path.isdir(path) and os.path.basename(path) != "paths":
        return read_class_file(path, decoding)
    paths_file, archive_file = folder_files(path if os.path.isdir(path) else os.path.dirname(path))
    if not os.path.exists(archive_file):
        return read_class_file(paths_file, decoding)
    archive = Archive(archive_file, FORMAT)
    if not _edited(paths_file, archive):
        return from_stored(archive, archive.meta)
    logging.getLogger("brownclust").warning("%s has changed, so it is read as a bare file.", paths_file)
    bare = read_class_file(paths_file, Decoding(), Normalisation.restore(archive.meta["normalisation"]))
    return replace(bare, stream=archive.meta.get("stream", False))
