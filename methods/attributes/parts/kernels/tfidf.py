"""TF-IDF in two passes over the counts, without the copies that a chain of sparse operations makes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Floats, Ints, Sparse, compact_csr

from ....parts.kernels.compiled import kernel
from ....parts.tfidf import smooth_idf

_Floats32: TypeAlias = NDArray[np.float32]
_Ints32: TypeAlias = NDArray[np.int32]


def joined_tfidf(blocks: list[Sparse], train: Ints, min_rows: int) -> Sparse:
    """Sublinear TF-IDF with smoothed IDF, for each block of counts at unit length, side by side.

    The IDF comes from the `train` rows, and a column is kept if at least `min_rows` of them have it.
    """
    height = blocks[0].shape[0]
    # Each row starts where it would if nothing were dropped. The gaps are closed at the end.
    starts = np.array([block.indptr for block in blocks], np.int64).sum(axis=0)
    values, columns = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
    stops, width = starts[:-1].copy(), 0
    for block in blocks:
        offsets = block.indptr.astype(np.int64)
        frequencies = _document_frequencies(block.indices, offsets, train, block.shape[1])
        kept = frequencies >= min_rows
        renumbered = np.where(kept, np.cumsum(kept) - 1 + width, -1).astype(np.int32)
        idf = smooth_idf(frequencies, len(train)).astype(np.float32)
        _append(block.data, block.indices, offsets, renumbered, idf, values, columns, stops)
        width += int(kept.sum())
    offsets = _close_gaps(values, columns, starts, stops)
    return compact_csr(values, columns, offsets, (height, width))


@kernel
def _document_frequencies(columns: _Ints32, offsets: Ints, rows: Ints, width: int) -> _Ints32:
    counts = np.zeros(width, np.int32)
    for row in rows:
        for column in columns[offsets[row] : offsets[row + 1]]:
            counts[column] += 1
    return counts


@kernel
def _append(
    counts: _Floats32, indices: _Ints32, offsets: Ints, renumbered: _Ints32, idf: Floats,
    values: _Floats32, columns: _Ints32, stops: Ints,
) -> None:  # fmt: skip
    sublinear = 1 + np.log(np.arange(1, 257))
    for row in range(len(stops)):
        stop, squares = stops[row], 0.0
        for cell in range(offsets[row], offsets[row + 1]):
            column, count = indices[cell], counts[cell]
            if renumbered[column] >= 0:
                value = idf[column] * (
                    sublinear[int(count) - 1] if count <= len(sublinear) else 1 + np.log(count)
                )
                values[stop], columns[stop] = value, renumbered[column]
                squares += value * value
                stop += 1
        for cell in range(stops[row], stop):
            values[cell] /= np.sqrt(squares)
        stops[row] = stop


@kernel
def _close_gaps(values: _Floats32, columns: _Ints32, starts: Ints, stops: Ints) -> Ints:
    offsets, filled = np.zeros(len(starts), np.int64), 0
    for row in range(len(stops)):
        for cell in range(starts[row], stops[row]):
            values[filled], columns[filled] = values[cell], columns[cell]
            filled += 1
        offsets[row + 1] = filled
    return offsets
