"""Whether an output and an input are one file, however each is named."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator

from brownclust.files.destinations import descriptor
from brownclust.files.kinds import is_archive, stored_kind
from brownclust.files.text import PathName, is_remote

Identity = tuple[int, int]
"""A file's device and inode, which all its names share."""
CLUSTERS_FILES = ("paths", "clusters.bin")
_STANDARD_INPUT = 0


def _identity(file: PathName | int) -> Identity | None:
    """None unless it is a regular file. A terminal may be both read and written."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def output_identity(path: PathName) -> Identity | int | str:
    """Equal for two names of one output, whether or not it exists yet."""
    if (number := descriptor(path)) is not None:
        return _identity(number) or number
    return _identity(path) or os.path.normcase(os.path.realpath(path))


def _local_paths(name: str) -> list[str]:
    """What an input names on this machine, be it a path, a pattern or a URL."""
    if is_remote(name):
        name = name.rpartition("::")[2]  # In a chain of URLs, the last holds the bytes.
    if name.startswith(("file:", "local:")) and not os.path.exists(name):
        import fsspec

        name = fsspec.url_to_fs(name)[1]
    if is_remote(name):
        return []
    return [name] if os.path.exists(name) else glob.glob(name, recursive=True)


def _with_partner(file: str) -> list[str]:
    """Either file of a clusters folder stands for both."""
    folder, name = os.path.split(file)
    return [os.path.join(folder, one) for one in CLUSTERS_FILES] if name in CLUSTERS_FILES else [file]


def _files_under(top: str) -> Iterator[str]:
    """Links are followed. Earlier clusters in a subfolder are not read as part of it, and are left out."""
    visited = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        if folder != top and is_archive(os.path.join(folder, "clusters.bin")):
            names = [name for name in names if name not in CLUSTERS_FILES]
        yield from (os.path.join(folder, name) for name in names)


def _input_files(inputs: Iterable[object], within_folders: bool) -> Iterator[str | int]:
    names = [os.fspath(name) for name in inputs if isinstance(name, str | os.PathLike)]
    if "-" in names:
        yield _STANDARD_INPUT
    for path in (path for name in names if name != "-" for path in _local_paths(name)):
        if not os.path.isdir(path):
            yield from _with_partner(path)
        elif within_folders:
            yield from _files_under(path)
        else:
            yield from _with_partner(os.path.join(path, "paths"))


def is_input(output: PathName, inputs: Iterable[object]) -> bool:
    """Whether writing `output` would change a file that `inputs` name or hold.

    Items that are not names are passed over.
    """
    number = descriptor(output)
    identity = _identity(output if number is None else number)
    if identity is None:
        return False
    # A model is no part of the corpus whose folder it lies in, and nor is the file that the shell writes.
    is_model = number is None and stored_kind(output) not in (None, "counts")
    files = _input_files(inputs, within_folders=number is None and not is_model)
    return any(_identity(file) == identity for file in files)
