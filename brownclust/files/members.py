"""The files inside zip and tar archives, in the order in which a folder would give them."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from brownclust.errors import BrownclustError
from brownclust.files.scratch import ScratchFile
from brownclust.files.signatures import ZIP, binary_format
from brownclust.files.text import Contents

_ZIP_LINK = 0o120000  # The file type in a member's Unix mode


class Member(NamedTuple):
    path: str
    open: Callable[[], IO[bytes]]


@contextmanager
def random_access(contents: Contents) -> Iterator[IO[bytes]]:
    """The contents as a file that can seek. A pipe or a compressed file is copied to a temporary one."""
    if contents.file is not None:
        contents.file.seek(0)
        yield contents.file
        return
    with ScratchFile() as copy:
        for block in contents.blocks:
            copy.write(block)
        copy.seek(0)
        yield copy


@contextmanager
def open_members(contents: Contents) -> Iterator[list[Member]]:
    """An archive's regular files, sorted by path. Links are left out, so each file comes once."""
    list_members = _zip_members if binary_format(contents.head) is ZIP else _tar_members
    with random_access(contents) as file:
        try:
            members = list_members(file)
        except (zipfile.BadZipFile, tarfile.TarError, OSError, ValueError, NotImplementedError) as error:
            raise BrownclustError(
                f"{contents.name}: damaged or cut short ({error}); get a whole copy"
            ) from None
        latest = {_tidy(member.path): member.open for member in members}  # As unpacking overwrites
        yield [Member(path, latest[path]) for path in sorted(latest, key=lambda path: path.split("/"))]


def _tidy(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", ".", ".."))


def _zip_members(file: IO[bytes]) -> list[Member]:
    archive = zipfile.ZipFile(file)

    def member(entry: zipfile.ZipInfo) -> Member:
        return Member(entry.filename, lambda: archive.open(entry))

    entries = (entry for entry in archive.infolist() if not entry.filename.endswith("/"))
    return [member(entry) for entry in entries if entry.external_attr >> 16 & 0o170000 != _ZIP_LINK]


def _tar_members(file: IO[bytes]) -> list[Member]:
    archive = tarfile.TarFile(fileobj=file)
    entries = archive.getmembers()
    # tarfile takes a damaged or missing header for the end. A true end is a block of zeros.
    file.seek(archive.offset)
    if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError(f"no sound header at byte {archive.offset:,}")

    def member(entry: tarfile.TarInfo) -> Member:
        return Member(entry.name, lambda: tarfile.ExFileObject(archive, entry))

    return [member(entry) for entry in entries if entry.isfile()]
