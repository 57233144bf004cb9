"""The one place where a file's bytes become text."""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any, AnyStr, NamedTuple

import webencodings

from brownclust.errors import BrownclustError
from brownclust.files.compression import compression_of, decompress
from brownclust.files.signatures import HEAD_BYTES, binary_format

PathName = str | os.PathLike[str]
BLOCK_BYTES = 1 << 18
MAX_LINE_CHARACTERS = 1 << 28
_SILENT_SECONDS = 300
_LINE_FEED_WITHIN = 1 << 20
"""A file with a CR but no LF in this many characters has lines that end in CR."""
_MOST_RETURNS = 1 << 10
_RETURNS_AT_LINE_END = re.compile(r"(?<!\r)\r++\n")


def display_name(path: PathName) -> str:
    """A file's name as messages give it. A URL loses its password and query, which may hold secrets."""
    name = os.fspath(path)
    if not is_remote(name):
        return "standard input" if name == "-" else name
    return "::".join(map(_without_secrets, re.split(r"::(?=\w+://)", name)))


def _without_secrets(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    host, slash, tail = rest.partition("?")[0].partition("/")
    return f"{scheme}{separator}{host.rpartition('@')[2]}{slash}{tail}"


def is_remote(path: PathName) -> bool:
    return "://" in os.fspath(path)


def cannot_open(path: PathName, error: Exception) -> BrownclustError:
    name = display_name(path)
    if isinstance(error, FileNotFoundError | KeyError):  # An archive raises KeyError for a missing member.
        return BrownclustError(f"{name}: no such file; check the path")
    if isinstance(error, IsADirectoryError):
        return BrownclustError(f"{name}: this is a folder; name a file in it")
    if isinstance(error, ModuleNotFoundError):
        return BrownclustError(f"{name}: this kind of URL needs {error.name}; run: pip install {error.name}")
    reason = getattr(error, "strerror", None) or str(error).replace(os.fspath(path), name)
    return BrownclustError(f"{name}: cannot be opened ({reason}); check the path and access")


def _is_web(name: str) -> bool:
    return name.startswith(("http://", "https://"))


def _open_url(url: str) -> AbstractContextManager[IO[bytes]]:
    import fsspec

    if not _is_web(url):
        return fsspec.open(url, "rb", expand=False)
    from aiohttp import ClientTimeout

    # One request for the whole file, however long it takes: not every server gives ranges.
    timeout = ClientTimeout(sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS)
    return fsspec.open(url, "rb", expand=False, block_size=0, client_kwargs={"timeout": timeout})


@contextmanager
def open_stored(path: PathName) -> Iterator[IO[bytes]]:
    """A file, URL or `-`, as it is stored."""
    if os.fspath(path) == "-":
        if sys.stdin is None or sys.stdin.closed:
            raise BrownclustError("standard input is closed; pipe text into it, or name a file")
        yield sys.stdin.buffer
        return
    with ExitStack() as stack:
        try:
            if is_remote(path):
                stored = stack.enter_context(_open_url(os.fspath(path)))
            else:
                stored = stack.enter_context(open(path, "rb"))
        except Exception as error:  # Each remote file system raises its own types.
            raise cannot_open(path, error) from None
        yield stored


class Contents(NamedTuple):
    """An open file, decompressed."""

    name: str
    """As messages give it."""
    head: bytes
    """The first bytes: at least HEAD_BYTES, if there are so many."""
    blocks: Iterator[bytes]
    """All of the bytes, `head` included."""
    file: IO[bytes] | None = None
    """The same bytes, if they can be read in any order."""


def peek(blocks: Iterator[AnyStr], empty: AnyStr, size: int) -> tuple[AnyStr, Iterator[AnyStr]]:
    """A stream's first blocks joined, until they reach `size`, and the whole stream again."""
    first, length = [], 0
    while length < size and (block := next(blocks, empty)):
        first.append(block)
        length += len(block)
    return empty.join(first), chain(first, blocks)


def contents_of(stored: IO[bytes], name: str, block_bytes: int | None = None) -> Contents:
    """Start to read a file that has just been opened."""
    size = block_bytes or BLOCK_BYTES
    head, blocks = peek(_checked(iter(partial(stored.read, size), b""), name), b"", HEAD_BYTES)
    if compression := compression_of(head, name):
        return Contents(name, *peek(_checked(decompress(blocks, compression, size), name), b"", HEAD_BYTES))
    can_seek = stored.seekable() and stored.tell() == len(head) and not _is_web(name)
    return Contents(name, head, blocks, stored if can_seek else None)


def _checked(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    done = 0
    try:
        for block in blocks:
            done += len(block)
            yield block
    except (BrownclustError, MemoryError):
        raise
    except Exception as error:  # Each decompressor and remote file system raises its own types.
        raise BrownclustError(
            f"{name}: damaged or cut short after {done:,} bytes of text ({error}); get a whole copy"
        ) from None


def refuse_binary(contents: Contents) -> None:
    if binary := binary_format(contents.head):
        raise BrownclustError(f"{contents.name}: this is {binary.description}; {binary.fix}")


def read_bytes(path: PathName, on_read: Callable[[int], None] | None = None) -> Iterator[bytes]:
    """Blocks of a file, URL or `-`, decompressed. `on_read` is told how many stored bytes are used up."""
    with open_stored(path) as stored:
        done = 0
        for block in contents_of(stored, display_name(path)).blocks:
            done += len(block)
            if on_read:
                on_read(stored.tell() if stored.seekable() else done)
            yield block


def _decoder(encoding: str, errors: str) -> Any:
    try:
        "".encode(encoding)
        codec = codecs.lookup(encoding)
    except LookupError:
        raise BrownclustError(
            f"--encoding {encoding} is unknown; use a Python codec name like cp1252"
        ) from None
    if codec.name.startswith("utf-32"):  # Its mark starts as UTF-16's does, and so must not override it.
        return codec.incrementaldecoder(errors)
    return webencodings.IncrementalDecoder(webencodings.Encoding(encoding, codec), errors)


def decode(contents: Contents, encoding: str, errors: str) -> Iterator[str]:
    """Non-empty blocks of text, cut anywhere, with line ends as they are stored.

    A byte-order mark wins over `encoding`. NUL marks a binary file, and counts as undecodable.
    """
    refuse_binary(contents)
    decoder, feeds, returns = _decoder(encoding, errors), 0, 0

    def where(before: str) -> str:
        ends = feeds + before.count("\n") or returns + before.count("\r")
        return f"{contents.name}, line {ends + 1}"

    for block in chain(contents.blocks, [b""]):
        try:
            text = decoder.decode(block, not block)
        except UnicodeError as error:
            before, codec = "", encoding
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
                codec = encoding if error.encoding == "charmap" else error.encoding
            raise BrownclustError(
                f"{where(before)}: not {codec} text; if it is text, "
                "name its encoding with --encoding, or pass --encoding-errors replace"
            ) from None
        has_nul = b"\0" in block and "\0" in text  # The first search is far the quicker.
        if has_nul and errors == "strict":
            before = text[: text.index("\0")]
            raise BrownclustError(
                f"{where(before)}: a NUL byte, as in a binary file; if it is text, "
                "name its encoding with --encoding (such as utf-16-le), or pass --encoding-errors replace"
            )
        feeds += text.count("\n")
        returns += 0 if feeds else text.count("\r")
        if text:
            yield text.replace("\0", "\ufffd") if has_nul and errors == "replace" else text


def with_line_feeds(texts: Iterator[str]) -> Iterator[str]:
    """The same text with every line end as LF. A lone CR ends a line only in a file that has no LF."""
    has_feeds = False
    for text in texts:
        has_feeds = has_feeds or "\n" in text
        if "\r" not in text:
            yield text
            continue
        rest: Iterator[str] = chain([text], texts)
        if not has_feeds:
            ahead, rest = peek(rest, "", _LINE_FEED_WITHIN)
            has_feeds = "\n" in ahead
        if has_feeds:
            yield from filter(None, _without_returns(rest))
        else:
            yield from _returns_as_feeds(rest)


def _without_returns(texts: Iterable[str]) -> Iterator[str]:
    """CRs at a line's end are dropped, and any other is a space."""
    held = ""  # Whether CRs at the end of a block end a line shows only in the next block.
    for text in texts:
        text = (held + text).replace("\r\n", "\n")
        whole = text.rstrip("\r")
        held = text[len(whole) :][:_MOST_RETURNS]
        yield _RETURNS_AT_LINE_END.sub("\n", whole).replace("\r", " ") if "\r" in whole else whole


def _returns_as_feeds(texts: Iterable[str]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    yield from filter(None, map(newlines.decode, texts))
    yield from filter(None, [newlines.decode("", final=True)])


def without_byte_order_marks(texts: Iterable[str]) -> Iterator[str]:
    """Drop the marks that joining files leaves at the starts of lines."""
    previous = "\n"
    for text in texts:
        if "\ufeff" in text:
            text = (previous + text).replace("\n\ufeff", "\n")[1:]
        if text:
            previous = text[-1]
            yield text


def read_text(
    path: PathName,
    encoding: str = "utf-8",
    errors: str = "strict",
    on_read: Callable[[int], None] | None = None,
) -> Iterator[str]:
    """Non-empty blocks of a file's text, cut anywhere, with every line end as LF."""
    contents = Contents(display_name(path), *peek(read_bytes(path, on_read), b"", HEAD_BYTES))
    yield from without_byte_order_marks(with_line_feeds(decode(contents, encoding, errors)))


def line_blocks(texts: Iterable[str], name: str) -> Iterator[tuple[str, range]]:
    """The same text in blocks of whole lines, each with its line end, and those lines' numbers."""
    pieces: list[str] = []
    first, length = 1, 0
    for text in texts:
        if cut := text.rfind("\n") + 1:
            numbers = range(first, first + text.count("\n"))
            yield "".join([*pieces, text[:cut]]), numbers
            pieces, first, length = [], numbers.stop, 0
        pieces.append(text[cut:])
        length += len(text) - cut
        if length > MAX_LINE_CHARACTERS:
            raise BrownclustError(f"{name}, line {first}: over {MAX_LINE_CHARACTERS:,} characters; split it")
    if length:
        yield "".join([*pieces, "\n"]), range(first, first + 1)


def line_batches(texts: Iterable[str], name: str) -> Iterator[list[str]]:
    """The lines of a text without their line ends, blank ones included, a block's worth at a time."""
    return (block.split("\n")[:-1] for block, _ in line_blocks(texts, name))


def read_lines(
    path: PathName,
    encoding: str = "utf-8",
    errors: str = "strict",
    on_read: Callable[[int], None] | None = None,
) -> Iterator[str]:
    """Each line of a file without its line end, blank ones included."""
    for lines in line_batches(read_text(path, encoding, errors, on_read), display_name(path)):
        yield from lines
