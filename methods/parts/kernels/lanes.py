"""Sixteen floats at a time, for use inside kernels.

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

LANES = 16
Matrix: TypeAlias = NDArray[np.float32]
"""From `zero_matrix`, so that its width is a multiple of `LANES`."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def zero_matrix(rows: int, columns: int) -> Matrix:
    """Widened to whole lanes, and aligned so that no load straddles two cache lines."""
    width = -(-columns // LANES) * LANES
    memory = np.zeros(rows * width + LANES, np.float32)
    skip = -memory.ctypes.data // 4 % LANES
    return memory[skip : skip + rows * width].reshape(rows, width)


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, signature.args[0], array, values[1:3]),
        pointee.as_pointer(),
    )


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    declared = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), values)


def _load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _VECTOR), align=4, typ=_VECTOR)

    return _lanes(matrix, types.intp, types.intp), emit


def _store(_typing: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values, _VECTOR), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), emit


def _prefetch(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        for_writing, keep_close, as_data = _INT(1), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_writing, keep_close, as_data)

    return types.void(matrix, types.intp, types.intp), emit


def _splat(_typing: Any, number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))

    return _lanes(types.float32), emit


def _multiply_add(_typing: Any, first: Any, second: Any, addend: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, *values)

    return _lanes(_lanes, _lanes, _lanes), emit


def _total(_typing: Any, lanes: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = values[0]
        while (half := vector.type.count // 2) > 0:
            picks = [ir.VectorType(_INT, half)(list(range(start, start + half))) for start in (0, half)]
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, pick) for pick in picks))
        return builder.extract_element(vector, _INT(0))

    return types.float32(_lanes), emit


load = intrinsic(_load)
"""`matrix[row, column : column + LANES]`. As everywhere in a kernel, bounds are not checked."""
store = intrinsic(_store)
prefetch = intrinsic(_prefetch)
"""Start bringing `matrix[row, column]` into the cache, without waiting for it."""
splat = intrinsic(_splat)
"""One number in every lane."""
multiply_add = intrinsic(_multiply_add)
total = intrinsic(_total)
