"""The one way in which kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first call, release the GIL, and cache on disk where some folder is writable."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # Numba found no writable cache folder.
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def lean(function: Function, **options: Any) -> Function:
    """A kernel that allocates nothing. Without reference counts, passing tuples of arrays costs nothing."""
    return kernel(function, _nrt=False, **options)


def inline(function: Function) -> Function:
    """A step that only kernels call. It is compiled into them, and has no entry from Python."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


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
