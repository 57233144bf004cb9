"""Decompresses a stream of blocks: all of it, or with an error."""

import bz2
import io
import lzma
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, Literal, cast

Compression = Literal["gz", "bz2", "xz", "zst"]
_SIGNATURES: dict[Compression, re.Pattern[bytes]] = {
    "gz": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\0"),
    "zst": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),  # The second is a skippable frame.
}
SUFFIXES = tuple(f".{compression}" for compression in _SIGNATURES)


def compression_of(head: bytes, name: str) -> Compression | None:
    """The compression that a file's first bytes show, or else the one that its name claims."""
    shown = (compression for compression, signature in _SIGNATURES.items() if signature.match(head))
    claimed = (compression for compression in _SIGNATURES if head and name.endswith(f".{compression}"))
    return next(shown, None) or next(claimed, None)


def decompress(blocks: Iterator[bytes], compression: Compression, size: int) -> Iterator[bytes]:
    """Non-empty blocks of at most `size` bytes."""
    if compression == "bz2":
        yield from _every_stream(blocks, bz2.BZ2Decompressor, size)
    elif compression == "xz":
        yield from _every_stream(blocks, lzma.LZMADecompressor, size)
    else:
        from xopen import xopen

        stored = cast(BinaryIO, io.BufferedReader(_BlockReader(blocks)))
        with xopen(stored, "rb", threads=0, format=compression) as stream:
            while block := stream.read(size):
                yield block


def _every_stream(blocks: Iterator[bytes], new_decompressor: Callable[[], Any], size: int) -> Iterator[bytes]:
    """`bz2.open` and `lzma.open` stop in silence at padding between streams, or at a damaged later one."""
    for data in blocks:
        while data := data.lstrip(b"\0"):
            decompressor = new_decompressor()
            while not decompressor.eof:
                if decompressor.needs_input and not (data := data or next(blocks, b"")):
                    raise EOFError("the last stream has no end")
                if block := decompressor.decompress(data, size):
                    yield block
                data = b""
            data = decompressor.unused_data


class _BlockReader(io.RawIOBase):
    """Blocks as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = blocks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
