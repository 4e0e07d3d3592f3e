"""A linear layer that multiplies in 8-bit integers, over twice as fast as float32 under AVX2.

Each block of 128 inputs in a row has its own scale, and so has each block of weights. A row's result thus
does not depend on its batch, and an outlier coarsens only its own block.

The usual int8 product widens every sum to 32 bits, which takes half of its
multiplications. Here a block is summed in 16 bits, in two halves. The scales bound each half's length, so by
the Cauchy-Schwarz inequality its sum fits.
"""

from functools import cache

import numpy as np
from numba.core.registry import cpu_target
from numpy.typing import NDArray
from torch import Tensor, nn

from ..kernels.compiled import kernel
from ..kernels.simd import Matrix, load, store, zero_matrix
from .intrinsics import BLOCK, QUAD, TILE_COLUMNS, TILE_ROWS, ZERO, extent, multiply_tile, round_block

# Rounding adds at most 4 to a half's length, and 193 × 169 < 2**15. No pair saturates: 2 × 255 × 64 < 2**15.
_INPUT_LENGTH, _INPUT_PEAK = 189, 127
_WEIGHT_LENGTH, _WEIGHT_PEAK = 165, 64
# These stay in the cache while the weights pass by.
_ROWS_AT_ONCE = 32 * TILE_ROWS


@cache
def is_supported() -> bool:
    return "+avx2" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")


class Int8Linear:
    """`linear(inputs, weight, bias)` on the CPU, with an error of about 2%, and without gradients."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._outputs, self._padding = len(weight), -weight.shape[1] % BLOCK
        extra = -len(weight) % TILE_COLUMNS
        weights = (
            nn.functional.pad(weight.detach().float(), (0, self._padding, 0, extra)).contiguous().numpy()
        )
        rounded = np.empty(weights.shape, np.uint8)
        scales = np.empty((len(weights), weights.shape[1] // BLOCK), np.float32)
        _quantise(weights, _WEIGHT_LENGTH, _WEIGHT_PEAK, rounded, scales)
        signed = (rounded - ZERO).view(np.int8)
        # What the inputs' ZERO adds to each half. It may wrap around, as the sum that undoes it does.
        pairs = signed.reshape(*scales.shape, BLOCK // QUAD, QUAD).sum(axis=2, dtype=np.int16)
        offsets = (pairs[..., 0::2] + pairs[..., 1::2]) * -ZERO
        self._panels = _panels(signed), _panels(scales), _panels(offsets.reshape(len(weights), -1))
        self._bias = zero_matrix(1, len(weights))
        if bias is not None:
            self._bias[0, : len(bias)] = bias.detach().float().numpy()

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.detach().reshape(-1, inputs.shape[-1])
        rows = nn.functional.pad(rows, (0, self._padding)) if self._padding else rows
        outputs = rows.new_empty(len(rows), self._bias.shape[1])
        self.multiply(rows.contiguous().numpy(), outputs.numpy())
        return outputs[:, : self._outputs].contiguous().view(*inputs.shape[:-1], self._outputs)

    def multiply(self, inputs: Matrix, outputs: Matrix) -> None:
        """The inputs must be padded to whole blocks, and the outputs to whole tiles."""
        _multiply(inputs, *self._panels, self._bias, outputs)


def _panels(matrix: NDArray[np.generic]) -> Matrix:
    """A row for each tile's columns, with four bytes of each in turn."""
    words = matrix.view(np.int32).reshape(len(matrix) // TILE_COLUMNS, TILE_COLUMNS, -1).transpose(0, 2, 1)
    panels = zero_matrix(len(words), words[0].size)
    panels.view(np.int32).reshape(words.shape)[:] = words
    return panels


@kernel
def _quantise(rows: Matrix, length: int, peak: int, rounded: NDArray[np.uint8], scales: Matrix) -> None:
    by_length, by_peak = np.float32(1 / length**2), np.float32(1 / peak**2)
    for row in range(len(rows)):
        for block in range(scales.shape[1]):
            first, second, highest = extent(rows, row, block)
            # A sum, unlike a maximum, hands on a NaN.
            least = np.float32(1e-36) + np.float32(0) * (first + second)
            scales[row, block] = np.sqrt(max(max(first, second) * by_length, highest * by_peak) + least)
        for block in range(scales.shape[1]):
            round_block(rows, rounded, row, block, np.float32(1) / scales[row, block])


@kernel
def _multiply(
    inputs: Matrix, weights: Matrix, weight_scales: Matrix, offsets: Matrix, bias: Matrix, outputs: Matrix
) -> None:
    rounded = np.zeros((_ROWS_AT_ONCE, inputs.shape[1]), np.uint8)
    scales = np.zeros((_ROWS_AT_ONCE, inputs.shape[1] // BLOCK), np.float32)
    sums = np.empty((TILE_ROWS, TILE_COLUMNS), np.float32)
    for start in range(0, len(inputs), _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, len(inputs) - start)
        _quantise(inputs[start : start + count], _INPUT_LENGTH, _INPUT_PEAK, rounded, scales)
        for panel in range(len(weights)):
            column = panel * TILE_COLUMNS
            for first in range(0, count, TILE_ROWS):
                for row in range(TILE_ROWS):
                    store(sums, row, 0, load(bias, 0, column))
                multiply_tile(rounded, scales, first, weights, weight_scales, offsets, panel, sums)
                for row in range(min(TILE_ROWS, count - first)):
                    store(outputs, start + first + row, column, load(sums, row, 0))
