"""The one way in which kernels are compiled."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

Result = TypeVar("Result")
Function = Callable[..., Result]  # Numba checks a kernel's arguments itself, and takes any kind of integer.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_STAMPS: dict[str, tuple[float, ...]] = {}


def _stamp(function: Callable[..., Any]) -> tuple[float, ...]:
    """When the function's file last changed, and every file from which it can reach a kernel."""
    file = function.__code__.co_filename
    if file not in _STAMPS:
        _STAMPS[file] = (os.path.getmtime(file),)
        imported = [value.py_func for value in function.__globals__.values() if isinstance(value, Dispatcher)]
        _STAMPS[file] = tuple(sorted({time for source in [function, *imported] for time in _stamp(source)}))
    return _STAMPS[file]


class _Cache(FunctionCache):
    """Numba's disk cache, mended in two ways."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = _stamp(function)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba's own key misses a change to a callee in another file."""
        return *super()._index_key(signature, codegen), self._sources

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, and SciPy, which takes longer than a small job."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function[Result], **options: Any) -> Function[Result]:
    """Compile on first call, release the GIL, and cache on disk where some folder is writable."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # Numba found no writable cache folder.
        dispatcher._cache = _Cache(function)
    return dispatcher


def lean(function: Function[Result], **options: Any) -> Function[Result]:
    """A kernel that allocates nothing. Without reference counts, passing tuples of arrays costs nothing."""
    return kernel(function, _nrt=False, **options)


def step(function: Function[Result], **options: Any) -> Function[Result]:
    """A lean function that only kernels may call. Having no entry from Python halves its compile time."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS, **options)(function)


def inline(function: Function[Result]) -> Function[Result]:
    """A few lines that only kernels may call, compiled into each of them."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


class _CompileNotice(event.Listener):
    """Explains the pause the first time that one of our kernels misses the disk cache."""

    told = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.told and compilation.data["dispatcher"].py_func.__module__.startswith("brownclust"):
            self.told = True
            logging.getLogger("brownclust").info("Compiling once for this machine; later runs skip this.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
