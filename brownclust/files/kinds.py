"""Tells our stored files from others, and from each other, by their first bytes."""

import json
import os
import struct
from typing import BinaryIO

from brownclust.files.text import PathName

MAGIC = b"\x89brownclust\0"
PREFIX = struct.Struct(f"<{len(MAGIC)}sQI")
"""MAGIC, the header's length and the header's CRC-32."""
DAMAGED = "damaged"


def is_archive(path: PathName) -> bool:
    """Whether `path` is a local file that starts as ours do. A pipe is never read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def _header(stream: BinaryIO) -> bytes:
    _, length, _ = PREFIX.unpack(stream.read(PREFIX.size))
    return stream.read(min(length, os.fstat(stream.fileno()).st_size))


def stored_kind(path: PathName) -> str | None:
    """The kind of a stored file, such as "counts"; DAMAGED if it cannot be told; None for any other file."""
    if not is_archive(path):
        return None
    with open(path, "rb") as stream:
        try:
            return json.loads(_header(stream))["kind"]
        except (struct.error, ValueError, KeyError):
            return DAMAGED
