"""The container for everything that we store: JSON and arrays, versioned, checksummed and memory-mapped.

Layout: MAGIC, the header's length and CRC-32, the JSON header, then each array at a multiple of 64 bytes.
"""

import json
import mmap
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from zlib_ng.zlib_ng import crc32  # A tenth of a second for a gigabyte, so nothing need go unchecked

from brownclust.errors import BrownclustError
from brownclust.files.atomic import atomic_bytes
from brownclust.files.kinds import MAGIC, PREFIX
from brownclust.files.kinds import is_archive as is_archive
from brownclust.files.text import PathName

_ALIGNMENT = 64
_PIECE_BYTES = 1 << 24


@dataclass(frozen=True)
class Format:
    """A kind of stored file, and the version of it that this release writes."""

    kind: str
    version: int


def pack_strings(strings: Sequence[str]) -> np.ndarray:
    """Strings that hold no line feed, as one array of bytes."""
    return np.frombuffer("\n".join([*strings, ""]).encode("utf-8", "surrogateescape"), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return str(packed.data, "utf-8", "surrogateescape").split("\n")[:-1]


def _pieces(content: np.ndarray) -> Iterator[memoryview]:
    """An array of bytes, bit by bit. One that is mapped from a file is never brought into memory whole."""
    owner: Any = content
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    only_read = isinstance(owner, mmap.mmap) and memoryview(owner).readonly  # A written page would be lost.
    for start in range(0, content.size, _PIECE_BYTES):
        yield content[start : start + _PIECE_BYTES].data
        if only_read and sys.platform != "win32":
            owner.madvise(mmap.MADV_DONTNEED)


def _checksum(content: np.ndarray) -> int:
    checksum = 0
    for piece in _pieces(content):
        checksum = crc32(piece, checksum)
    return checksum


def write_archive(
    path: PathName, form: Format, meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Store atomically, in place of no file but one of this kind. The same content gives the same bytes."""
    contents = [np.ascontiguousarray(array).reshape(-1).view(np.uint8) for array in arrays.values()]
    entries, size = {}, 0
    for (name, array), content in zip(arrays.items(), contents, strict=True):
        entries[name] = {
            "dtype": array.dtype.str,
            "shape": array.shape,
            "at": size,
            "crc": _checksum(content),
        }
        size += content.size + -content.size % _ALIGNMENT
    header = json.dumps(
        {"kind": form.kind, "version": form.version, "meta": meta, "arrays": entries, "size": size}
    ).encode()
    header += b" " * (-(PREFIX.size + len(header)) % _ALIGNMENT)
    with atomic_bytes(path, form.kind) as stream:
        stream.write(PREFIX.pack(MAGIC, len(header), crc32(header)) + header)
        for content in contents:
            stream.writelines(_pieces(content))
            stream.write(bytes(-content.size % _ALIGNMENT))


def _contents(stream: BinaryIO) -> np.ndarray:
    """A whole file, read-only. Windows cannot replace a file that is mapped, so there it is copied."""
    if sys.platform != "win32":
        return np.frombuffer(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    stream.seek(0)
    data = np.fromfile(stream, np.uint8)
    data.flags.writeable = False
    return data


class Archive:
    """A stored file, opened by memory map. `archive[name]` is a read-only array, checked as it is fetched."""

    def __init__(self, path: PathName, form: Format) -> None:
        self.path = os.fspath(path)
        try:
            with open(path, "rb") as stream:
                if stream.read(len(MAGIC)) != MAGIC:
                    raise BrownclustError(f"{path}: not a brownclust {form.kind} file; check the path")
                data = _contents(stream)
        except OSError as error:
            raise BrownclustError(f"{path}: cannot be opened ({error.strerror}); check the path") from None
        if data.size < PREFIX.size:
            raise self.damaged("its header is cut short")
        _, length, crc = PREFIX.unpack_from(data.data)
        text = data[PREFIX.size : min(PREFIX.size + length, data.size)].data
        if crc32(text) != crc or not length:
            raise self.damaged("its header fails its checksum")
        header = json.loads(bytes(text))
        if header["kind"] != form.kind:
            raise BrownclustError(f"{path}: a {header['kind']} file, not a {form.kind} file; check the path")
        if header["version"] > form.version:
            raise BrownclustError(
                f"{path}: {form.kind} format {header['version']} is newer than this release's "
                f"{form.version}; upgrade brownclust"
            )
        self._body = data[PREFIX.size + length :]
        if self._body.size != header["size"]:
            raise self.damaged(f"it has {data.size:,} of {PREFIX.size + length + header['size']:,} bytes")
        self._entries: dict[str, Any] = header["arrays"]
        self.meta: dict[str, Any] = header["meta"]

    def damaged(self, how: str) -> BrownclustError:
        return BrownclustError(f"{self.path}: damaged ({how}); copy it again or make it anew")

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> np.ndarray:
        entry = self._entries[name]
        array = np.ndarray(entry["shape"], entry["dtype"], self._body, entry["at"])
        if crc32(array.reshape(-1).view(np.uint8).data) != entry["crc"]:
            raise self.damaged(f"its array {name} fails its checksum")
        return array
