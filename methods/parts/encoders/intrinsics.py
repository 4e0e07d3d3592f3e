"""The AVX2 instructions behind `int8` and `bert_layer`, for use inside their kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 128
"""This many inputs share a scale."""
QUAD = 4
"""One instruction multiplies this many inputs, and adds the first pair and the second."""
TILE_ROWS, TILE_COLUMNS = 4, 16
ZERO = 128
"""The byte that stands for zero, since the instruction takes one side unsigned."""

_LANES = 8
_BYTE, _SHORT, _INT, _FLOAT = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()
_BYTES, _SHORTS = ir.VectorType(_BYTE, 4 * _LANES), ir.VectorType(_SHORT, 2 * _LANES)
_INTS, _FLOATS = ir.VectorType(_INT, _LANES), ir.VectorType(_FLOAT, _LANES)
_INDEX = ir.IntType(64)
# Packing works within each half of a register. This order of the quads undoes that.
_UNPACKED = (0, 4, 1, 5, 2, 6, 3, 7)


class _Emitter:
    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self._context, self._builder, self._types, self._values = context, builder, signature.args, values

    def array(self, argument: int) -> Any:
        make = self._context.make_array(self._types[argument])
        return make(self._context, self._builder, self._values[argument])

    def pointer(self, argument: int, row: Any, kind: Any) -> Any:
        """A row of the matrix that is this argument, as an array of `kind`."""
        where = self._types[argument], self.array(argument), [row, _INDEX(0)]
        start = cgutils.get_item_pointer(self._context, self._builder, *where)
        return self._builder.bitcast(start, kind.as_pointer())

    def at(self, pointer: Any, index: Any, stride: int = 1, offset: int = 0) -> Any:
        builder = self._builder
        return builder.gep(pointer, [builder.add(builder.mul(index, _INDEX(stride)), _INDEX(offset))])

    def load(self, pointer: Any, index: Any, stride: int = 1, offset: int = 0) -> Any:
        return self._builder.load(self.at(pointer, index, stride, offset), align=1)

    def call(self, name: str, result: Any, *values: Any) -> Any:
        declared = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self._builder.module, declared, name)
        return self._builder.call(function, values)

    def splat(self, number: Any, count: int = _LANES) -> Any:
        first = self._builder.insert_element(ir.VectorType(number.type, count)(None), number, _INT(0))
        return self.pick(first, [0] * count)

    def pick(self, vector: Any, lanes: Any) -> Any:
        return self._builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(lanes))(list(lanes)))

    def larger(self, first: Any, second: Any) -> Any:
        return self._builder.select(self._builder.fcmp_ordered(">", first, second), first, second)

    def fold(self, vector: Any, combine: Any, count: int) -> Any:
        while (half := vector.type.count // 2) >= count:
            vector = combine(self.pick(vector, range(half)), self.pick(vector, range(half, 2 * half)))
        return vector


def _extent(_typing: Any, matrix: Any, row: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = _Emitter(context, builder, signature, values)
        numbers = code.load(code.pointer(0, values[1], ir.VectorType(_FLOAT, BLOCK)), values[2])
        squares = builder.fmul(numbers, numbers)
        quad = code.fold(squares, builder.fadd, QUAD)
        halves = builder.fadd(code.pick(quad, [0, 2]), code.pick(quad, [1, 3]))
        peak = builder.extract_element(code.fold(squares, code.larger, 1), _INT(0))
        lengths = [builder.extract_element(halves, _INT(half)) for half in range(2)]
        return context.make_tuple(builder, signature.return_type, [*lengths, peak])

    return types.UniTuple(types.float32, 3)(matrix, types.intp, types.intp), emit


def _round_block(_typing: Any, matrix: Any, rounded: Any, row: Any, block: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code = _Emitter(context, builder, signature, values)
        source, factors = code.pointer(0, values[2], _FLOATS), code.splat(values[4])
        target, count = code.pointer(1, values[2], _BYTES), BLOCK // _LANES
        scaled = (builder.fmul(code.load(source, values[3], count, part), factors) for part in range(count))
        ints = [code.call("llvm.x86.avx.cvt.ps2dq.256", _INTS, part) for part in scaled]
        shorts = [code.call("llvm.x86.avx2.packssdw", _SHORTS, *ints[i : i + 2]) for i in range(0, count, 2)]
        for part in range(count // 4):
            packed = code.call("llvm.x86.avx2.packsswb", _BYTES, *shorts[2 * part : 2 * part + 2])
            ordered = builder.bitcast(code.pick(builder.bitcast(packed, _INTS), _UNPACKED), _BYTES)
            unsigned = builder.add(ordered, _BYTES([ZERO] * _BYTES.count))
            builder.store(unsigned, code.at(target, values[3], count // 4, part), align=1)

    return types.void(matrix, rounded, types.intp, types.intp, types.float32), emit


def _multiply_tile(
    _typing: Any, inputs: Any, input_scales: Any, first: Any,
    weights: Any, weight_scales: Any, offsets: Any, panel: Any, sums: Any,
) -> Any:  # fmt: skip
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        code, width = _Emitter(context, builder, signature, values), TILE_COLUMNS // _LANES
        rows = [builder.add(values[2], _INDEX(row)) for row in range(TILE_ROWS)]
        quads, scales = (
            [code.pointer(i, row, kind) for row in rows] for i, kind in enumerate((_INT, _FLOAT))
        )
        columns, column_scales, starts = (
            code.pointer(i, values[6], kind) for i, kind in enumerate((_BYTES, _FLOATS, _SHORTS), 3)
        )
        cells = [(row, part) for row in range(TILE_ROWS) for part in range(width)]
        totals = {
            (row, part): code.at(code.pointer(7, _INDEX(row), _FLOATS), _INDEX(part)) for row, part in cells
        }
        partial = {cell: cgutils.alloca_once(builder, _SHORTS) for cell in cells}
        with cgutils.for_range(builder, builder.extract_value(code.array(1).shape, 1)) as block:
            for row, part in cells:
                builder.store(code.load(starts, block.index, width, part), partial[row, part])
            with cgutils.for_range(builder, _INDEX(BLOCK // QUAD)) as step:
                quad = builder.add(builder.mul(block.index, _INDEX(BLOCK // QUAD)), step.index)
                right = [code.load(columns, quad, width, part) for part in range(width)]
                for row in range(TILE_ROWS):
                    left = builder.bitcast(code.splat(code.load(quads[row], quad)), _BYTES)
                    for part in range(width):
                        pairs = code.call("llvm.x86.avx2.pmadd.ub.sw", _SHORTS, left, right[part])
                        summed = builder.add(builder.load(partial[row, part]), pairs)
                        builder.store(summed, partial[row, part])
            for row, part in cells:
                halves, ones = builder.load(partial[row, part]), _SHORTS([1] * _SHORTS.count)
                whole = builder.sitofp(code.call("llvm.x86.avx2.pmadd.wd", _INTS, halves, ones), _FLOATS)
                scaled = builder.fmul(whole, code.load(column_scales, block.index, width, part))
                scale, total = code.splat(code.load(scales[row], block.index)), totals[row, part]
                added = code.call("llvm.fmuladd.v8f32", _FLOATS, scaled, scale, builder.load(total, align=1))
                builder.store(added, total, align=1)

    index = types.intp
    return types.void(inputs, input_scales, index, weights, weight_scales, offsets, index, sums), emit


def _maximum(_typing: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _Emitter(context, builder, signature, values).larger(*values)

    return first(first, second), emit


maximum = intrinsic(_maximum)
"""Of two SIMD vectors, lane by lane."""
extent = intrinsic(_extent)
"""Of one block: the squared lengths of its two halves, and its greatest square. One half has the
first pair of each quad, and the other the second."""
round_block = intrinsic(_round_block)
"""Multiply one block by `factor`, round it, and add `ZERO`."""
multiply_tile = intrinsic(_multiply_tile)
"""Add to `sums` the products of a tile's rows, from `first`, with one panel of weights."""
