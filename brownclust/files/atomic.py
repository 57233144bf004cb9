"""Outputs that appear whole or not at all, and never in place of an input."""

import errno
import glob
import io
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from brownclust.errors import BrownclustError
from brownclust.files.destinations import (
    STANDARD_OUTPUT,
    check_name,
    compression,
    descriptor,
    is_device,
    output_name,
)
from brownclust.files.kinds import DAMAGED, stored_kind
from brownclust.files.overlap import is_input, output_identity
from brownclust.files.text import PathName

_FIXES = {
    errno.EACCES: "check its permissions, and that no other program holds it open",
    errno.EPERM: "check its permissions",
    errno.EBADF: "it is closed, so redirect it or name a file",
    errno.ENOTDIR: "a file stands where a folder is needed, so choose another place",
    errno.EEXIST: "a file stands where a folder is needed, so choose another place",
    errno.ENOSPC: "free space or choose another place",
    errno.EDQUOT: "free space or choose another place",
    errno.EFBIG: "free space or choose another place",
}


def cannot_write(path: PathName, error: OSError) -> BrownclustError:
    fix = _FIXES.get(error.errno or 0, "choose another place")
    return BrownclustError(f"{output_name(path)}: cannot be written ({error.strerror or error}); {fix}")


def _check_destination(path: PathName, kind: str | None) -> None:
    """The checks that hold whatever the inputs are."""
    check_name(path)
    if kind and descriptor(path) == STANDARD_OUTPUT:
        raise BrownclustError(f"a {kind} file cannot go to standard output; name a file with -o")
    if kind and compression(path):
        raise BrownclustError(
            f"{path}: a {kind} file is read in place, so it cannot be compressed; drop {Path(path).suffix}"
        )
    if descriptor(path) is not None:
        return
    if os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep)):
        raise BrownclustError(f"{path} is a folder; name a file with -o")
    if os.path.isfile(path) and not os.access(path, os.W_OK):
        raise BrownclustError(f"{path} is write-protected; choose another output, or delete it first")


def _check_kind(path: PathName, kind: str | None) -> None:
    """A stored file replaces only one of its own kind, and nothing else replaces it."""
    if descriptor(path) is not None or not os.path.isfile(path) or not os.path.getsize(path):
        return
    found = stored_kind(path)
    if found not in (kind, DAMAGED):
        content = f"a {found} file" if found else f"not a {kind} file"
        raise BrownclustError(
            f"{path} exists and is {content}, so it is kept; choose another output, or delete it first"
        )


def _check_room(path: PathName, size: int) -> None:
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if os.path.exists(parent))
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\0")
    except OSError as error:
        raise cannot_write(path, error) from None
    if (free := shutil.disk_usage(folder).free) < size:
        raise BrownclustError(
            f"{path}: needs {size:,} bytes and its disk has {free:,}; free space or choose another place"
        )


def check_output(
    path: PathName, inputs: Iterable[object] = (), size: int = 0, kind: str | None = None
) -> None:
    """Before long work: refuse an output that is an input, cannot be written, or lacks room for `size` bytes.

    `inputs` are files, folders, URLs or `-`; anything else among them is passed over. Give `kind` for a
    stored format, so that what `write_archive` would refuse at the end is refused now.
    """
    _check_destination(path, kind)
    if is_input(path, inputs):
        raise BrownclustError(f"{output_name(path)} is also an input; choose another output with -o")
    if kind:
        _check_kind(path, kind)
    if descriptor(path) is None and not is_device(path):
        _check_room(path, size)


def check_outputs(paths: Iterable[PathName], inputs: Iterable[object] = ()) -> None:
    """`check_output` for several outputs, no two of which may be one file."""
    sources, seen = list(inputs), set()
    for path in paths:
        check_output(path, sources)
        if (identity := output_identity(path)) in seen and not (is_device(path) and descriptor(path) is None):
            raise BrownclustError(f"two outputs name one file, {output_name(path)}; give each its own")
        seen.add(identity)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    if sys.stdout is None:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    if not hasattr(sys.stdout, "buffer"):
        raise io.UnsupportedOperation("here it takes only text")
    sys.stdout.flush()
    if isinstance(sys.stdout.buffer, io.RawIOBase):  # Unbuffered, a write may stop short without an error.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            yield stream
    else:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


def _partial_stem(target: Path) -> str:
    """Short enough for any file system, and still its own where long names start alike."""
    return f".{target.name[:48]}.{zlib.crc32(os.fsencode(target.name)):08x}."


def remove_partials(path: PathName) -> None:
    """Delete what killed runs left of `path`. No other process may be writing it."""
    target = Path(os.path.realpath(path))
    for partial in target.parent.glob(f"{glob.escape(_partial_stem(target))}*.partial"):
        partial.unlink(missing_ok=True)


@contextmanager
def _replacement(path: PathName) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f"{_partial_stem(target)}{os.urandom(4).hex()}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(scratch, "xb") as stream:
            with suppress(OSError):  # There may be no target yet, and some file systems keep no modes.
                scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _open(path: PathName) -> AbstractContextManager[BinaryIO]:
    number = descriptor(path)
    if number == STANDARD_OUTPUT:
        return _standard_output()
    if number is not None:
        return open(number, "wb", closefd=False)
    return open(path, "wb") if is_device(path) else _replacement(path)


def _compressed(stream: BinaryIO, path: PathName) -> AbstractContextManager[BinaryIO]:
    if (format := compression(path)) is None:
        return nullcontext(stream)
    from xopen import xopen

    return xopen(stream, "wb", format=format, threads=0)


@contextmanager
def atomic_bytes(path: PathName, kind: str | None = None) -> Iterator[BinaryIO]:
    """A stream that replaces `path` only once the block ends without an error. Makes missing folders.

    `-` is standard output. A name that ends in .gz, .bz2, .xz or .zst is compressed. `kind` is the stored
    format being written, if it is one.
    """
    _check_destination(path, kind)
    _check_kind(path, kind)
    try:
        with _open(path) as stored, _compressed(stored, path) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from None


class _Text(io.TextIOWrapper):
    """Leaves the stream beneath it open, since that may be standard output."""

    def close(self) -> None:
        with suppress(OSError, ValueError):
            self.flush()


@contextmanager
def atomic_text(path: PathName) -> Iterator[TextIO]:
    """`atomic_bytes` for UTF-8 text with "\\n" line ends. Bytes kept verbatim on reading go out unchanged."""
    if descriptor(path) == STANDARD_OUTPUT and sys.stdout and not hasattr(sys.stdout, "buffer"):
        yield sys.stdout  # A notebook's takes only text.
        return
    with atomic_bytes(path) as stream, _Text(stream, "utf-8", "surrogateescape", "\n") as text:
        text.reconfigure(line_buffering=stream.isatty())
        yield text
        text.flush()


def text_output(output: PathName | TextIO) -> AbstractContextManager[TextIO]:
    """`atomic_text` for a path, or else the caller's own stream, which is left open."""
    return atomic_text(output) if isinstance(output, str | os.PathLike) else nullcontext(output)
