"""Counts of what a text has said so far, in which older sightings fade."""

import numpy as np

from brownclust.runtime.jit import kernel

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_NEVER = -1
_FORGOTTEN = 30.0
"""A sighting that has faded by e to this power is dropped, before it becomes a slow subnormal number."""


@kernel
def joined(keys: np.ndarray, symbols: np.ndarray) -> np.ndarray:
    """(T,) uint64: a hash of each key with one more symbol."""
    result = np.empty(keys.size, np.uint64)
    for place in range(keys.size):
        mixed = (keys[place] + np.uint64(symbols[place]) + np.uint64(1)) * _MIX
        result[place] = (mixed ^ (mixed >> _HALF)) * _MIX
    return result


@kernel
def last_seen(keys: np.ndarray) -> np.ndarray:
    """(T,) int32: the latest earlier place with the same hash, or −1."""
    size = 2
    while size < 2 * keys.size:
        size *= 2
    latest, earlier = np.full(size, _NEVER, np.int32), np.empty(keys.size, np.int32)
    last = np.uint64(size - 1)
    for place in range(keys.size):
        slot = (keys[place] >> _HALF) & last
        while latest[slot] != _NEVER and keys[latest[slot]] != keys[place]:
            slot = (slot + np.uint64(1)) & last
        earlier[place] = latest[slot]
        latest[slot] = place
    return earlier


@kernel
def faded_counts(earlier: np.ndarray, weights: np.ndarray, span: float) -> np.ndarray:
    """(T,) float32: the weights of each place's earlier sightings, each fading by e every `span` tokens."""
    counts, rate = np.zeros(earlier.size, np.float32), np.float32(1 / span)
    for place in range(earlier.size):
        seen = earlier[place]
        age = np.float32(place - seen) * rate
        if seen != _NEVER and age < _FORGOTTEN:
            counts[place] = (counts[seen] + weights[seen]) * np.exp(-age)
    return counts
