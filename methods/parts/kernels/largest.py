"""The few largest values of each row, in one pass and without sorting."""

from typing import Any

import numpy as np

from socialbench.arrays import Floats, Ints, Ragged

from .compiled import kernel


def largest(matrix: Any, count: int) -> tuple[Ragged, Floats]:
    """Of a dense or CSR matrix: where each row's largest values above zero are, best first; and those."""
    height, width = matrix.shape
    is_dense = isinstance(matrix, np.ndarray)
    values = matrix.ravel() if is_dense else matrix.data
    offsets = width * np.arange(height + 1) if is_dense else matrix.indptr.astype(np.int64)
    places = _places(values, offsets, count)
    found = places[places >= 0]
    columns = found % width if is_dense else matrix.indices[found].astype(np.int64)
    return Ragged(columns, np.append(0, (places >= 0).sum(axis=1).cumsum())), values[found].astype(float)


@kernel
def _places(values: Floats, offsets: Ints, count: int) -> Ints:
    places, best = np.full((len(offsets) - 1, count), -1), np.empty(count)
    for row in range(len(places)):
        best[:], least = 0.0, 0.0
        for place in range(offsets[row], offsets[row + 1]):
            if values[place] > least:
                rank = count - 1
                while rank and best[rank - 1] < values[place]:
                    best[rank], places[row, rank] = best[rank - 1], places[row, rank - 1]
                    rank -= 1
                best[rank], places[row, rank] = values[place], place
                least = best[-1]
    return places
