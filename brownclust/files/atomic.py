"""Outputs that appear whole or not at all, and never in place of an input."""

import io
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO

from brownclust.errors import BrownclustError
from brownclust.files.text import PathName


def cannot_write(path: PathName, error: OSError) -> BrownclustError:
    return BrownclustError(
        f"{path}: cannot be written ({error.strerror}); free space or choose another place"
    )


def _is_device(path: Path) -> bool:
    """Pipes and devices, such as /dev/stdout, are written through and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_output(path: PathName, inputs: Iterable[PathName | None] = (), size: int = 0) -> None:
    """Before long work: refuse a file that is an input, cannot be written, or lacks room for `size` bytes."""
    if os.fspath(path) == "-" or _is_device(Path(path)):
        return
    target = Path(os.path.realpath(path))
    for source in inputs:
        if source is not None and target.exists() and os.path.exists(source) and target.samefile(source):
            raise BrownclustError(f"{path} is also an input; choose another output with -o")
    if target.is_dir():
        raise BrownclustError(f"{path} is a folder; name a file with -o")
    folder = next(parent for parent in target.parents if parent.exists())
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\0")
    except OSError as error:
        raise cannot_write(path, error) from None
    if (free := shutil.disk_usage(folder).free) < size:
        raise BrownclustError(
            f"{path}: needs {size:,} bytes and its disk has {free:,}; free space or choose another place"
        )


@contextmanager
def atomic_bytes(path: PathName) -> Iterator[BinaryIO]:
    """A stream that replaces `path` only once the block ends without an error. Makes missing folders."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name[:64]}.{os.urandom(4).hex()}.partial")
    try:
        if _is_device(Path(path)):
            with open(path, "wb") as stream:
                yield stream
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(scratch, "xb") as stream:
                if target.exists():
                    scratch.chmod(stat.S_IMODE(target.stat().st_mode))
                yield stream
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from None


@contextmanager
def atomic_text(path: PathName) -> Iterator[TextIO]:
    """`atomic_bytes` for UTF-8 text with "\\n" line ends. Bytes kept verbatim on reading go out unchanged."""
    with atomic_bytes(path) as stream, io.TextIOWrapper(stream, "utf-8", "surrogateescape", "\n") as text:
        yield text


def text_output(output: PathName | TextIO) -> AbstractContextManager[TextIO]:
    """`atomic_text` for a path, or else the caller's own stream, which is left open."""
    return atomic_text(output) if isinstance(output, str | os.PathLike) else nullcontext(output)
