"""Binary formats, known by their first bytes, so that none is taken for badly encoded text."""

import re
from typing import NamedTuple

HEAD_BYTES = 1024
"""Enough of a file's start to tell its format."""


class Binary(NamedTuple):
    description: str
    signature: bytes
    """A regular expression."""
    fix: str = "give a text file"


_UNPACK, _CONVERT = "unpack it first", "save its text as Parquet, JSON Lines or CSV"
ZIP = Binary("a zip archive", rb"PK(\x03\x04|\x05\x06)", _UNPACK)
TAR = Binary("a tar archive", rb".{257}ustar(\x0000|  \0)", _UNPACK)
PARQUET = Binary("a Parquet file", rb"PAR1\x15", "only a corpus can be one, as in brownclust cluster")
STORED = Binary("a stored brownclust file", rb"\x89brownclust\0", "give the text that it was made from")
OFFICE = Binary(
    "an office document",
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/|mimetypeapplication/)",
    "save it as plain text or CSV",
)
_FORMATS = [
    OFFICE,
    ZIP,
    TAR,
    PARQUET,
    STORED,
    Binary("a 7z archive", rb"7z\xbc\xaf\x27\x1c", _UNPACK),
    Binary("a RAR archive", rb"Rar!\x1a\x07", _UNPACK),
    Binary("an LZ4 file", rb"\x04\x22\x4d\x18", _UNPACK),
    Binary("an lzip file", rb"LZIP\x01", _UNPACK),
    Binary("a file made by compress", rb"\x1f\x9d", _UNPACK),
    Binary("a file that is compressed twice", rb"\x1f\x8b\x08|\xfd7zXZ\0|\x28\xb5\x2f\xfd", _UNPACK),
    Binary("an Arrow file", rb"ARROW1\0\0|\xff\xff\xff\xff..\0\0\x10\0\0\0", _CONVERT),
    Binary("an Avro file", rb"Obj\x01", _CONVERT),
    Binary("an HDF5 file", rb"\x89HDF\r\n", _CONVERT),
    Binary("an SQLite database", rb"SQLite format 3\0", _CONVERT),
    Binary("a pickle", rb"\x80[\x04\x05]\x95", _CONVERT),
    Binary("a NumPy array", rb"\x93NUMPY", "load it in Python, and pass the array"),
    Binary("a PDF document", rb"%PDF-\d\.\d[\r\n]", "extract its text first"),
    Binary("an image", rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,8}[\0-\x08]"),
    Binary("a program", rb"\x7fELF"),
]
_ANY_FORMAT = re.compile(b"|".join(binary.signature for binary in _FORMATS), re.DOTALL)


def binary_format(head: bytes) -> Binary | None:
    """The format of a file that starts so. None for text, and for formats that we do not know."""
    if not _ANY_FORMAT.match(head):
        return None
    return next(binary for binary in _FORMATS if re.match(binary.signature, head, re.DOTALL))
