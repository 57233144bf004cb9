"""The kernel that turns spellings into words."""

import numpy as np

from brownclust.runtime.jit import kernel


@kernel
def expand(spellings: np.ndarray, offsets: np.ndarray, parts: np.ndarray, ids: np.ndarray) -> int:
    """Replace each spelling by its words. Returns the number of ids."""
    size = 0
    for spelling in spellings:
        for part in range(offsets[spelling], offsets[spelling + 1]):
            ids[size] = parts[part]
            size += 1
    return size
