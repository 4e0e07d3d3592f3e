"""Sparse matrices whose rows are long: multiplying them, and looking cells up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Floats, Ints, Sparse

from ....parts.kernels.compiled import kernel

_Csr = tuple[Floats, NDArray[np.integer[Any]], NDArray[np.integer[Any]]]


def dense_product(left: Any, right: Any) -> Floats:
    """`left @ right`, of two dense or two CSR matrices.

    Most posts share a word or an n-gram, and SciPy would spend its time on listing the product's cells.
    """
    if isinstance(left, np.ndarray):
        return np.asarray(left @ right)
    product = np.zeros((left.shape[0], right.shape[1]), np.result_type(left.dtype, right.dtype))
    _add_product(_arrays(left), _arrays(right), product)
    return product


def cells(matrix: Any, rows: Ints, columns: Ints) -> Floats:
    """`matrix[rows, columns]`, where SciPy would search a row for each. It is fastest with rows in runs."""
    if isinstance(matrix, np.ndarray):
        return np.asarray(matrix[rows, columns])
    return _cells(_arrays(matrix.tocsr()), matrix.shape[1], rows % matrix.shape[0], columns)


def _arrays(matrix: Sparse) -> _Csr:
    # Unsigned, so that a kernel need not check for an index from the end.
    columns, offsets = (array.view(f"u{array.itemsize}") for array in (matrix.indices, matrix.indptr))
    return matrix.data, columns, offsets


@kernel
def _add_product(left: _Csr, right: _Csr, product: Floats) -> None:
    (factors, middles, starts), (values, columns, offsets) = left, right
    for row in range(len(product)):
        for cell in range(starts[row], starts[row + 1]):
            factor, middle = factors[cell], np.int64(middles[cell])
            for place in range(offsets[middle], offsets[middle + 1]):
                product[row, columns[place]] += factor * values[place]


@kernel
def _cells(matrix: _Csr, width: int, rows: Ints, wanted: Ints) -> Floats:
    values, columns, offsets = matrix
    found, dense = np.empty(len(rows), values.dtype), np.zeros(width, values.dtype)
    for at, row in enumerate(rows):
        if at == 0 or row != rows[at - 1]:
            for place in range(offsets[row], offsets[row + 1]):
                dense[columns[place]] += values[place]
        found[at] = dense[wanted[at]]
        if at + 1 == len(rows) or row != rows[at + 1]:
            for place in range(offsets[row], offsets[row + 1]):
                dense[columns[place]] = 0
    return found
