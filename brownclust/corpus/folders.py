"""The files that a name stands for: itself, a folder's, or those that a pattern in a URL matches."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from brownclust.corpus.reading import Reading
from brownclust.corpus.selection import report, select
from brownclust.errors import BrownclustError
from brownclust.files.compression import SUFFIXES
from brownclust.files.signatures import HEAD_BYTES, STORED, binary_format
from brownclust.files.text import cannot_open, contents_of, display_name, is_remote, open_stored

_FROM_FIRST_WILDCARD = re.compile(r"[^/]*[*?\[].*")


class Found(str):
    """The name of a file that was found in a folder."""

    inside = ""
    """Its path from that folder."""


class _Folder(NamedTuple):
    paths: list[str]
    """Of every file inside, at any depth."""
    name_of: Callable[[str], str]
    """From such a path to a name that can be opened."""
    head_of: Callable[[str], bytes]


def _walk(folder: str, above: frozenset[str] = frozenset()) -> Iterator[str]:
    """Follows links, except those that lead back up. Hidden folders, pipes and devices are left out.

    A broken link is listed, to be reported when it is opened.
    """
    if (real := os.path.realpath(folder)) in above:
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise BrownclustError(
            f"{folder}: cannot be listed ({error.strerror}); check its permissions"
        ) from None
    for entry in entries:
        if os.path.isfile(entry) or not os.path.exists(entry):
            yield entry.name
        elif os.path.isdir(entry) and not entry.name.startswith("."):
            yield from (f"{entry.name}/{path}" for path in _walk(entry.path, above | {real}))


def _head(name: str) -> bytes:
    with open_stored(name) as stored:
        return contents_of(stored, display_name(name), HEAD_BYTES).head


def _local_folder(name: str) -> _Folder:
    def name_of(path: str) -> str:
        return f"{name.rstrip('/')}/{path}"

    return _Folder(list(_walk(name)), name_of, lambda path: _head(name_of(path)))


def _matching(system: Any, pattern: str) -> list[str]:
    """The files that match, and those in the folders that do."""
    matches = system.glob(pattern, detail=True)
    folders = {path for path, about in matches.items() if about["type"] == "directory"}
    return [*matches.keys() - folders, *(file for folder in folders for file in system.find(folder))]


def _remote_folder(url: str) -> _Folder | None:
    """None for a URL of one file. In a chain such as zip://*.txt::all.zip, the first link is listed."""
    import fsspec

    is_chain = "::" in re.sub(r"\[.*?\]", "", url)  # An IPv6 address, in brackets, has :: too.
    first, link, rest = url.partition("::") if is_chain else (url, "", "")
    is_web = first.startswith("http")
    if is_web and "*" not in first.partition("?")[0]:
        return None
    try:
        system, path = fsspec.url_to_fs(url)
        if not is_web and system.isdir(path):
            root, files = path, system.find(path)
        elif _FROM_FIRST_WILDCARD.search(path) and (is_web or not system.exists(path)):
            root, first = _FROM_FIRST_WILDCARD.sub("", path), _FROM_FIRST_WILDCARD.sub("", first)
            files = _matching(system, path)
        else:
            return None
    except Exception as error:  # Each remote file system raises its own types.
        raise cannot_open(url, error) from None
    stored = {file.lstrip("/").removeprefix(root.strip("/")).lstrip("/"): file for file in files}
    start = first if first.endswith("/") else f"{first}/"

    def name_of(path: str) -> str:
        return f"{start}{path}{link}{rest}"

    def head_of(path: str) -> bytes:
        if is_web or path.endswith(SUFFIXES):
            return _head(name_of(path))
        try:
            with system.open(stored[path], block_size=HEAD_BYTES) as file:
                return file.read(HEAD_BYTES)
        except Exception as error:
            raise cannot_open(name_of(path), error) from None

    return _Folder(list(stored), name_of, head_of)


def _folder_at(name: str) -> _Folder | None:
    if is_remote(name):
        return _remote_folder(name)
    return _local_folder(name) if name != "-" and os.path.isdir(name) else None


def _standard_outputs() -> Iterator[os.stat_result]:
    for descriptor in (1, 2):
        with suppress(OSError):
            if (status := os.fstat(descriptor)).st_ino:
                yield status


def _each_once(paths: list[str], folder: _Folder) -> list[str]:
    """Of several paths to one local file, keep the one that passes through no link, or else the first.

    A file that is catching this process's own output is left out, or it would be read for ever.
    """
    root, outputs = os.path.realpath(folder.name_of("")), list(_standard_outputs())
    by_file: dict[tuple[int, int] | str, list[str]] = {}
    for path in paths:
        status = os.stat(folder.name_of(path))
        if not any(os.path.samestat(status, output) for output in outputs):
            by_file.setdefault((status.st_dev, status.st_ino) if status.st_ino else path, []).append(path)

    def is_linked(path: str) -> bool:
        return os.path.realpath(folder.name_of(path)) != os.path.normpath(os.path.join(root, path))

    kept = {min(same, key=is_linked) if same[1:] else same[0] for same in by_file.values()}
    return [path for path in paths if path in kept]


def _check_exists(name: str) -> None:
    if name != "-" and not is_remote(name) and not os.path.exists(name):
        hint = ""
        if name.count(" ") > 2 or "\n" in name:
            hint = ", or give sentences as lists of tokens, or texts as a pandas or NumPy column"
        elif "*" in name:
            hint = ", or name the folder and give the pattern to --include"
        raise BrownclustError(f"{name.strip()[:300]}: no such file or folder; check the path{hint}")


def files_at(name: str, reading: Reading) -> list[str]:
    """A file itself, or a folder's corpus files at any depth, each once, in name order."""
    if isinstance(name, Found):
        return [name]
    if (folder := _folder_at(name)) is None:
        _check_exists(name)
        return [name]
    paths, counts = sorted(folder.paths, key=lambda path: path.split("/")), set()

    def head_of(path: str) -> bytes:
        head = folder.head_of(path)
        if binary_format(head) is STORED:
            counts.add(path)
        return head

    chosen = select(paths, head_of, reading)
    chosen = chosen if is_remote(name) else _each_once(chosen, folder)
    if (saved := [path for path in chosen if path in counts]) and len(saved) < len(chosen):
        raise BrownclustError(
            f"{display_name(name)}: holds both text and counts ({saved[0]}), which may be of the same text; "
            f"choose one kind with --include or --exclude, such as --exclude '{saved[0]}'"
        )
    report(display_name(name), paths, chosen)
    found = [Found(folder.name_of(path)) for path in chosen]
    for file, path in zip(found, chosen, strict=True):
        file.inside = path
    return list(found)
