"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from brownclust.runtime.kernel_cache import keep_on_disk

Result = TypeVar("Result")
Function = Callable[..., Result]  # Numba checks a kernel's arguments itself, and takes any kind of integer.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function[Result], **options: Any) -> Function[Result]:
    """Compile on first call, release the GIL, and cache on disk where some folder is writable."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    keep_on_disk(dispatcher)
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
