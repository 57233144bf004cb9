"""Compiled kernels on disk. Numba's private hooks are used here and nowhere else.

Each entry is one checksummed file, named for a hash of everything that shaped its code. With no index and
no timestamps, a damaged entry is a miss, old code is never found, and a cache may be copied or shared.
"""

import hashlib
import logging
import os
import pickle
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent.parent
_TOP_LEVEL_IMPORT = re.compile(r"\n(?:from|import) (brownclust[\w.]*)(?: import (\([^)]*\)|.*))?")
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_CODE_SETTINGS = ["BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE", "USING_SVML"]
_IMPORTED_AT = time.time()
_log = logging.getLogger("brownclust")


def chosen_folder() -> Path | None:
    """The folder that the user has named for the cache, if any."""
    if folder := os.environ.get("BROWNCLUST_CACHE_DIR"):
        return Path(folder)
    return Path(numba.config.CACHE_DIR, "brownclust") if numba.config.CACHE_DIR else None


def shared_folder() -> Path:
    """The folder that every user of this installation reads."""
    return chosen_folder() or _PACKAGE / "__pycache__" / "kernels"


def _folders() -> Iterator[Path]:
    yield shared_folder()
    if not chosen_folder():
        import platformdirs  # A warm installation never gets this far.

        yield platformdirs.user_cache_path("brownclust", appauthor=False)


def _is_trusted(status: os.stat_result) -> bool:
    """An entry is code, so unless the user chose its place, no stranger may be able to write it."""
    if chosen_folder() or os.name != "posix":
        return True
    owners = (0, os.geteuid(), _PACKAGE.stat().st_uid)
    return status.st_uid in owners and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def writable_folder() -> Path | None:
    """Where new entries go, made if need be."""
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK) and _is_trusted(folder.stat()):
                return folder
    return None


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _read_entry(name: str) -> bytes | None:
    for folder in _folders():
        with suppress(OSError), open(folder / name, "rb") as stream:
            checksum, content = stream.read(_CHECKSUM_BYTES), stream.read()
            trusted = _is_trusted(folder.stat()) and _is_trusted(os.fstat(stream.fileno()))
            if trusted and checksum == _checksum(name, content):
                return content
    return None


def _write_entry(path: Path, content: bytes) -> None:
    scratch = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        scratch.write_bytes(_checksum(path.name, content) + content)
        scratch.chmod(0o644)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@cache
def _say_once(level: int, message: str) -> None:
    _log.log(level, message)


def _say_unkept(reason: str) -> None:
    fix = "set BROWNCLUST_CACHE_DIR to a writable folder"
    _say_once(logging.WARNING, f"Compiling will be repeated on every run ({reason}); {fix}.")


@cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    """A hash of a module's source, and those of our modules that it imports at its top level."""
    source = Path(sys.modules[name].__file__ or "").read_bytes()
    imported = []
    for module, members in _TOP_LEVEL_IMPORT.findall("\n" + source.decode()):
        imported += [module, *(f"{module}.{member}" for member in re.findall(r"\w+", members))]
    return hashlib.sha256(source).digest(), [module for module in imported if module in sys.modules]


@cache
def _sources(name: str) -> dict[str, bytes]:
    """The hash of each module from which the kernels of one can take a callee or a constant."""
    hashes, waiting = {}, [name]
    while waiting:
        module = waiting.pop()
        if module not in hashes:
            hashes[module], imported = _read_module(module)
            waiting += imported
    return hashes


def _edited_since_import(module: str) -> bool:
    try:
        return _IMPORTED_AT < os.path.getmtime(sys.modules[module].__file__ or "") <= time.time()
    except OSError:
        return True


def _describe(value: Any) -> Any:
    """What sets a kernel, an option or an argument's type apart, in terms that every process shares."""
    if isinstance(value, Dispatcher):
        function = value.py_func
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        place = (function.__module__, function.__qualname__, function.__code__.co_firstlineno)
        options = sorted(value.targetoptions.items())
        return place, _describe(options), _describe([item for item in captured if item is not value])
    if isinstance(value, types.BaseNamedTuple):  # Numba's own name for it leaves out the fields.
        kind = value.instance_class
        return kind.__module__, kind.__qualname__, value.fields, _describe(value.types)
    if isinstance(value, types.BaseTuple):
        return "tuple", _describe(value.types)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, tuple | list):
        return [_describe(item) for item in value]
    return repr(value)


class _KernelCache(NullCache):
    """What numba asks for a kernel before compiling it, and gives the kernel to afterwards."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._sources = _sources(dispatcher.py_func.__module__)

    def _entry_name(self, signature: Any, codegen: Any) -> str:
        versions = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
        settings = [getattr(numba.config, name, None) for name in _CODE_SETTINGS]
        processor = codegen.magic_tuple()
        key = (self._sources, versions, settings, processor, _describe([self._dispatcher, signature]))
        return hashlib.sha256(repr(key).encode()).hexdigest()[:40] + ".kernel"

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        content = _read_entry(self._entry_name(signature, context.codegen()))
        if content is None:
            if writable_folder():
                _say_once(logging.INFO, "Compiling once for this machine; later runs skip this.")
            else:
                _say_unkept("no cache folder can be written")
            return None
        # Numba would refresh the context, and so import SciPy, which takes longer than a small job.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: CompileResult) -> None:
        holds_addresses = compiled.library.has_dynamic_globals or compiled.lifted
        if holds_addresses or any(map(_edited_since_import, self._sources)):
            return
        if folder := writable_folder():
            name = self._entry_name(signature, compiled.codegen)
            try:
                _write_entry(folder / name, serialize.dumps(compiled._reduce()))
            except OSError as error:
                _say_unkept(f"{folder}: {error.strerror}")


def keep_on_disk(kernel: Callable[..., Any]) -> None:
    """Give a kernel the cache, unless it runs uncompiled or its module has no source to hash."""
    if isinstance(kernel, Dispatcher):
        with suppress(OSError, AttributeError, KeyError):
            kernel._cache = _KernelCache(kernel)
