"""What kernels need to read packed bytes quickly: fields at any bit, and choices without branches."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from brownclust.runtime.jit import inline

Whole = Any
"""In a kernel, an integer of any type: numba widens it as it is used."""
LOAD_BYTES = 8
_INT64 = ir.IntType(64)


@intrinsic
def load(_context: Any, data: Any, at: Any) -> Any:
    """The little-endian int64 at any byte of `data`. An offset out of bounds reads the last eight bytes,
    so that no file, whatever it holds, can lead a kernel astray."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        last = builder.sub(array.nitems, _INT64(LOAD_BYTES))
        offset = builder.select(builder.icmp_unsigned("<", arguments[1], last), arguments[1], last)
        return builder.load(builder.bitcast(builder.gep(array.data, [offset]), _INT64.as_pointer()), align=1)

    return types.int64(data, types.int64), generate


@intrinsic
def count_ones(_context: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic
def choose(_context: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """`chosen if condition else other`, without the branch that a compiler would make of it."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        selection = builder.select(*arguments)
        selection.set_metadata("unpredictable", builder.module.add_metadata([]))
        return selection

    return types.int64(types.boolean, types.int64, types.int64), generate


@inline
def field(data: np.ndarray, bit: int, width: int) -> int:
    """The unsigned number in `width` bits, at most 56, from any bit of `data`."""
    return (load(data, bit >> 3) >> (bit & 7)) & ((1 << width) - 1)


@inline
def load_float(data: np.ndarray, at: int) -> np.float32:
    return np.int32(load(data, at)).view(np.float32)


@inline
def put(words: np.ndarray, end: tuple[int, np.uint64], value: int, width: int) -> tuple[int, np.uint64]:
    """Append a field of up to 64 bits to uint64 `words`, and return the new `end`: the next bit, and what the
    word of that bit has so far. That is written only with the next field, which may have no width."""
    bit, word = end
    shift = np.uint64(bit & 63)
    word |= np.uint64(value) << shift
    words[np.uint64(bit >> 6)] = word
    overflow = (np.uint64(value) >> np.uint64(1)) >> (np.uint64(63) - shift)
    return bit + width, np.uint64(choose((bit & 63) + width >= 64, np.int64(overflow), np.int64(word)))


@inline
def bit_length(value: int) -> Whole:
    """Of a number from 0 to 2^52."""
    return max(0, (np.float64(value).view(np.int64) >> 52) - 1022)
