"""Processor operations on many bytes at once, which numba does not offer. LLVM picks the instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

STRETCH = 64
"""How many bytes `bytes_between` looks at."""
_BYTE, _INT, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """Of the element that the first two arguments give: a contiguous array, and a flat index."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), pointee.as_pointer())


@intrinsic
def load_eight(_context: Any, text: Any, at: Any) -> Any:
    """Eight bytes from any offset, as one little-endian integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _WORD), align=1)

    return types.uint64(text, types.int64), generate


@intrinsic
def bytes_between(_context: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """A mask whose bit i says that low ≤ text[at + i] ≤ high, for STRETCH bytes."""
    vector = ir.VectorType(_BYTE, STRETCH)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def repeated(byte: Any) -> Any:
            first = builder.insert_element(vector(ir.Undefined), byte, _INT(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_INT, STRETCH)(None))

        loaded = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        above_low = builder.sub(loaded, repeated(arguments[2]))
        width = repeated(builder.sub(arguments[3], arguments[2]))
        return builder.bitcast(builder.icmp_unsigned("<=", above_low, width), _WORD)

    return types.uint64(text, types.int64, types.uint8, types.uint8), generate


@intrinsic
def lowest_bit(_context: Any, mask: Any) -> Any:
    """The number of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@intrinsic
def prefetch(_context: Any, array: Any, at: Any) -> Any:
    """Start to bring the element at this flat index into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        form = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        for_reading, nearest_cache, as_data = _INT(0), _INT(3), _INT(1)
        address = _address(context, builder, signature, arguments, _BYTE)
        builder.call(function, [address, for_reading, nearest_cache, as_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate
