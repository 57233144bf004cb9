"""The one place where a file's bytes become text."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

import webencodings

from brownclust.errors import BrownclustError

PathName = str | os.PathLike[str]
BLOCK_BYTES = 1 << 18
MAX_LINE_CHARACTERS = 1 << 28


def display_name(path: PathName) -> str:
    """A file's name as messages give it. A URL loses its password and query, which may hold secrets."""
    name = os.fspath(path)
    if is_remote(name):
        scheme, _, rest = name.partition("://")
        host, slash, tail = rest.partition("?")[0].partition("/")
        return f"{scheme}://{host.rpartition('@')[2]}{slash}{tail}"
    return "standard input" if name == "-" else name


def is_remote(path: PathName) -> bool:
    return "://" in os.fspath(path)


def _open(path: PathName) -> AbstractContextManager[BinaryIO]:
    if is_remote(path):
        import fsspec

        return fsspec.open(path, "rb").open()
    return nullcontext(sys.stdin.buffer) if os.fspath(path) == "-" else open(path, "rb")


def read_bytes(path: PathName, on_read: Callable[[int], None] | None = None) -> Iterator[bytes]:
    """Blocks of a file, URL or `-`, decompressed. `on_read` is told how many stored bytes are used up."""
    from xopen import xopen

    name, done = display_name(path), 0
    try:
        source = _open(path)
    except FileNotFoundError:
        raise BrownclustError(f"{name}: no such file; check the path") from None
    except IsADirectoryError:
        raise BrownclustError(f"{name}: this is a folder; name a file in it") from None
    except (OSError, ImportError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise BrownclustError(f"{name}: cannot be opened ({reason}); check the path and access") from None
    with source as stored:
        try:
            with xopen(stored, "rb", threads=0) as stream:
                while block := stream.read(BLOCK_BYTES):
                    done += len(block)
                    if on_read:
                        on_read(stored.tell() if stored.seekable() else done)
                    yield block
        except Exception as error:  # Each decompressor and remote file system raises its own types.
            raise BrownclustError(
                f"{name}: damaged or cut short after {done:,} bytes of text ({error}); get a whole copy"
            ) from None


def _decoder(encoding: str, errors: str) -> webencodings.IncrementalDecoder:
    try:
        "".encode(encoding)
        return webencodings.IncrementalDecoder(
            webencodings.Encoding(encoding, codecs.lookup(encoding)), errors
        )
    except LookupError:
        raise BrownclustError(
            f"--encoding {encoding} is unknown; use a Python codec name like cp1252"
        ) from None


def read_text(
    path: PathName,
    encoding: str = "utf-8",
    errors: str = "strict",
    on_read: Callable[[int], None] | None = None,
) -> Iterator[str]:
    """Non-empty blocks of decoded text, cut anywhere, with every line end as "\\n".

    A byte-order mark wins over `encoding`. NUL marks a binary file, and counts as undecodable.
    """
    decoder = _decoder(encoding, errors)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    blocks, line, final = read_bytes(path, on_read), 1, False
    while not final:
        block = next(blocks, b"")
        final = not block
        try:
            text = newlines.decode(decoder.decode(block, final), final)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
                line += newlines.decode(before, True).count("\n")
            raise BrownclustError(
                f"{display_name(path)}, line {line}: not {decoder.encoding.name} text; if it is text, "
                "name its encoding with --encoding, or pass --encoding-errors replace"
            ) from None
        if "\0" in text and errors == "strict":
            line += text.count("\n", 0, text.index("\0"))
            raise BrownclustError(
                f"{display_name(path)}, line {line}: a NUL byte, as in a binary file; if it is text, "
                "name its encoding with --encoding (such as utf-16-le), or pass --encoding-errors replace"
            )
        line += text.count("\n")
        if text:
            yield text.replace("\0", "\ufffd") if errors == "replace" else text


def read_lines(
    path: PathName,
    encoding: str = "utf-8",
    errors: str = "strict",
    on_read: Callable[[int], None] | None = None,
) -> Iterator[str]:
    """Each line of a file without its line end, blank ones included."""
    pieces: list[str] = []
    number, length = 1, 0
    for text in read_text(path, encoding, errors, on_read):
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = "".join([*pieces, lines[0]])
            pieces, length = [], 0
            number += len(lines)
            yield from lines
        pieces.append(rest)
        length += len(rest)
        if length > MAX_LINE_CHARACTERS:
            raise BrownclustError(
                f"{display_name(path)}, line {number}: over {MAX_LINE_CHARACTERS:,} characters; split it"
            )
    if length:
        yield "".join(pieces)
