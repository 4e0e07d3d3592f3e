"""Finding the rows of a matrix of ones that have the same columns, or nearly."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import triu

from socialbench.core.arrays import Floats, Ints, Sparse, count_pairs

_BANDS, _HASHES_A_BAND = 16, 2
_LARGEST_BUCKET = 5
_ODDS_AGAINST_CHANCE = 1000


def equal_rows(matrix: Sparse) -> Ints:
    """One number for the rows that have the same columns, found by a sum of the columns' hashes."""
    hashes = pd.util.hash_array(matrix.indices.astype(np.int64) + 1)
    sums = np.append(np.uint64(0), np.cumsum(hashes))
    return pd.factorize(np.diff(sums[matrix.indptr]))[0].astype(np.int64)


def alike_rows(matrix: Sparse, least: float) -> tuple[Ints, Ints]:
    """Pairs with at least this Jaccard index, whose common columns are too rare to meet by chance.

    MinHash proposes them. What many rows agree in, such as a platform's first follows, is passed over.
    """
    filled = np.flatnonzero(np.diff(matrix.indptr))
    if len(filled) < 2:
        return filled[:0], filled[:0]
    rows, width = matrix[filled], matrix.shape[1]
    buckets = []
    for band in range(_BANDS):
        hashes = pd.util.hash_array(np.arange(width * _HASHES_A_BAND) + 1 + band * width * _HASHES_A_BAND)
        lowest = np.minimum.reduceat(hashes.reshape(width, -1)[rows.indices], rows.indptr[:-1])
        bucket = pd.factorize(lowest.sum(axis=1))[0]
        buckets.append(
            np.where(np.bincount(bucket)[bucket] <= _LARGEST_BUCKET, bucket + band * len(filled), -1)
        )
    members = np.tile(np.arange(len(filled)), _BANDS)
    proposed = count_pairs(members, np.concatenate(buckets), (len(filled), _BANDS * len(filled)))
    first, second = pairs_of(triu(proposed @ proposed.T, k=1))
    surprisal = np.log(len(filled) / np.maximum(rows.sum(axis=0), 1))
    is_rare = rows[first].multiply(rows[second]) @ surprisal >= np.log(
        _ODDS_AGAINST_CHANCE * len(filled) ** 2
    )
    is_alike = is_rare & (jaccard(rows, first, second) >= least)
    return filled[first[is_alike]], filled[second[is_alike]]


def jaccard(matrix: Sparse, first: Ints, second: Ints) -> Floats:
    shared, sizes = matrix[first].multiply(matrix[second]).sum(axis=1), matrix.sum(axis=1)
    return np.asarray(shared / (sizes[first] + sizes[second] - shared))


def pairs_of(matrix: Any) -> tuple[Ints, Ints]:
    row, column = matrix.nonzero()
    return row.astype(np.int64), column.astype(np.int64)
