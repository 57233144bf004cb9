"""What an output's name means: a file, a compressed file, a device or a stream that is already open."""

import os
import re
from pathlib import Path
from typing import Literal

from brownclust.errors import BrownclustError
from brownclust.files.text import PathName, display_name

Compression = Literal["gz", "bz2", "xz", "zst"]
STANDARD_OUTPUT = 1
_COMPRESSIONS: dict[str, Compression] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
_UNWRITTEN_PACKING = re.compile(r"\.(zip|7z|rar|lz4|lzma|br|tgz|tar(\.(gz|bz2|xz|zst))?)$", re.IGNORECASE)
_URL = re.compile(r"[a-z][a-z0-9+]+:[:/\\]", re.IGNORECASE)  # pathlib leaves one slash of the two.
_NAMED_AFTER_A_STREAM = re.compile(r"(-|/dev/(stdout|stderr|null|fd/\d+))(\.cats$|[/\\])")
_DESCRIPTOR = re.compile(r"/(?:dev|proc/(\d+)(?:/task/\d+)?)/fd/(\d+)")
_MOST_LINKS = 40


def output_name(path: PathName) -> str:
    """An output's name as messages give it."""
    return "standard output" if os.fspath(path) == "-" else display_name(path)


def check_name(path: PathName) -> None:
    """Refuse a name that promises something other than what would be written."""
    name = os.fspath(path)
    if not name:
        raise BrownclustError("the output's name is empty; give one")
    if _URL.match(name):
        raise BrownclustError(f"{display_name(name)}: a URL cannot be written; name a local path")
    if stream := _NAMED_AFTER_A_STREAM.match(name):
        raise BrownclustError(
            f"several files are written, and {output_name(stream[1])} cannot hold them; name a path"
        )
    if packing := _UNWRITTEN_PACKING.search(name):
        raise BrownclustError(
            f"{name}: {packing[0]} files are not written; to compress, end the name in .gz, .zst, .xz or .bz2"
        )


def compression(path: PathName) -> Compression | None:
    """The compression that the name's extension asks for."""
    return _COMPRESSIONS.get(Path(path).suffix.lower())


def descriptor(path: PathName) -> int | None:
    """The open descriptor that a name such as `-`, /dev/stdout or /dev/fd/3 stands for.

    Opening such a name anew would empty a file that the shell had opened to append to.
    """
    name = os.fspath(path)
    if name == "-":
        return STANDARD_OUTPUT
    for _ in range(_MOST_LINKS):  # One link at a time, since the last leads on to the file itself.
        folder, file = os.path.split(name)
        match = _DESCRIPTOR.fullmatch(os.path.join(os.path.realpath(folder), file))
        if match and match[1] in (None, str(os.getpid())):
            return int(match[2])
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


def is_device(path: PathName) -> bool:
    """Named pipes and devices are written through and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
