"""SIMD intrinsics on vectors of sixteen floats, for use inside kernels.

The rows of an embedding are too short for the compiler's own vectoriser, which spends its time on
checks and remainders. LLVM maps these vectors onto whatever registers the processor has.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

SIMD_WIDTH = 16
Matrix: TypeAlias = NDArray[np.float32]
"""From `zero_matrix`, so that its width is a multiple of `SIMD_WIDTH`."""

_VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_INT = ir.IntType(32)


class _SimdVector(types.Type):  # type: ignore[misc]
    pass


_simd = _SimdVector("simd_vector")
register_model(_SimdVector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def zero_matrix(rows: int, columns: int) -> Matrix:
    """Zeros, padded to whole SIMD vectors, and aligned so that no load straddles two cache lines."""
    width = -(-columns // SIMD_WIDTH) * SIMD_WIDTH
    memory = np.zeros(rows * width + SIMD_WIDTH, np.float32)
    skip = -memory.ctypes.data // 4 % SIMD_WIDTH
    return memory[skip : skip + rows * width].reshape(rows, width)


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], array, values[1:3])
    return builder.bitcast(pointer, pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    declared = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), values)


def _load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _VECTOR), align=4, typ=_VECTOR)

    return _simd(matrix, types.intp, types.intp), emit


def _store(_typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values, _VECTOR), align=4)

    return types.void(matrix, types.intp, types.intp, _simd), emit


def _prefetch(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        for_writing, keep_close, as_data = _INT(1), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_writing, keep_close, as_data)

    return types.void(matrix, types.intp, types.intp), emit


def _splat(_typing: Any, number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, SIMD_WIDTH)(None))

    return _simd(types.float32), emit


def _multiply_add(_typing: Any, first: Any, second: Any, addend: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{SIMD_WIDTH}f32", _VECTOR, *values)

    return _simd(_simd, _simd, _simd), emit


def _reduce_add(_typing: Any, vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = values[0]
        while (half := vector.type.count // 2) > 0:
            picks = [ir.VectorType(_INT, half)(list(range(start, start + half))) for start in (0, half)]
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, pick) for pick in picks))
        return builder.extract_element(vector, _INT(0))

    return types.float32(_simd), emit


load = intrinsic(_load)
"""`matrix[row, column : column + SIMD_WIDTH]`. As everywhere in a kernel, bounds are not checked."""
store = intrinsic(_store)
prefetch = intrinsic(_prefetch)
"""Start bringing `matrix[row, column]` into the cache, without waiting for it."""
splat = intrinsic(_splat)
"""Broadcast a number to a vector."""
multiply_add = intrinsic(_multiply_add)
reduce_add = intrinsic(_reduce_add)
