"""Arrays that wait for a later step: in memory while `--memory` allows, and in a temporary file past that."""

import io
import math
import threading

import numpy as np

from brownclust.files.scratch import ScratchFile


class Allowance:
    """The bytes of memory that all of one training's shelves share."""

    def __init__(self, size: int) -> None:
        self._left = size
        self._lock = threading.RLock()  # An array may be collected, and so given back, inside `take`.

    def take(self, size: int) -> bool:
        """Claim `size` bytes, if that many are left."""
        with self._lock:
            granted = size <= self._left
            self._left -= size * granted
        return granted

    def give_back(self, size: int) -> None:
        with self._lock:
            self._left += size


class _Held:
    def __init__(self, array: np.ndarray, allowance: Allowance) -> None:
        self._array, self._allowance = array, allowance

    def get(self) -> np.ndarray:
        return self._array

    def __del__(self) -> None:
        self._allowance.give_back(self._array.nbytes)


class _Spilled:
    def __init__(self, array: np.ndarray, file: ScratchFile, lock: threading.Lock) -> None:
        self._shape, self._dtype, self._file, self._lock = array.shape, array.dtype, file, lock
        with lock:
            self._offset = file.seek(0, io.SEEK_END)
            file.write(np.ascontiguousarray(array))

    def get(self) -> np.ndarray:
        with self._lock:
            self._file.seek(self._offset)
            return np.fromfile(self._file, self._dtype, math.prod(self._shape)).reshape(self._shape)


Shelved = _Held | _Spilled
"""`get()` gives the array, which must not be changed. Dropping this frees its memory."""


class Shelf:
    """One step's arrays. Its temporary file goes once the shelf and all that it spilled are dropped."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self._file: ScratchFile | None = None
        self._lock = threading.Lock()

    def put(self, array: np.ndarray) -> Shelved:
        """Only one thread may put; any may get."""
        if self._allowance.take(array.nbytes):  # A view would keep its whole base in memory.
            return _Held(array if array.base is None else array.copy(), self._allowance)
        self._file = self._file or ScratchFile()
        return _Spilled(array, self._file, self._lock)
