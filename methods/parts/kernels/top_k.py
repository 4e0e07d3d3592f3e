"""The k largest values of each row, in one pass and without sorting."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats, Ints, Ragged, Sparse

from .compiled import kernel


def top_k(matrix: Any, k: int) -> tuple[Ragged, Floats]:
    """The columns and values of each row's `k` largest values above zero, largest first.

    `matrix` is dense or CSR. Of equal values, the one that is stored first wins.
    """
    height, width = matrix.shape
    is_dense = isinstance(matrix, np.ndarray)
    values = matrix.ravel() if is_dense else matrix.data
    offsets = width * np.arange(height + 1) if is_dense else matrix.indptr.astype(np.int64)
    places = _places(values, offsets, min(k, np.diff(offsets).max(initial=1)))
    kept = places[places >= 0]
    columns = kept % width if is_dense else matrix.indices[kept].astype(np.int64)
    return Ragged(columns, np.append(0, (places >= 0).sum(axis=1).cumsum())), values[kept].astype(float)


def keep_top_k(matrix: Any, k: int) -> Sparse:
    """The matrix with only its `top_k` values."""
    columns, values = top_k(matrix, k)
    return csr_array((values, columns.values, columns.offsets), matrix.shape)


@kernel
def _places(values: Floats, offsets: Ints, k: int) -> Ints:
    places, best = np.full((len(offsets) - 1, k), -1), np.empty(k)
    for row in range(len(places)):
        best[:], least = 0.0, 0.0
        for place in range(offsets[row], offsets[row + 1]):
            if values[place] > least:
                rank = k - 1
                while rank and best[rank - 1] < values[place]:
                    best[rank], places[row, rank] = best[rank - 1], places[row, rank - 1]
                    rank -= 1
                best[rank], places[row, rank] = values[place], place
                least = best[-1]
    return places
