"""Picking each row's best columns. Ties fall in an order that is drawn anew for every row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats, Ints, Sparse
from socialbench.core.sparse_scores import SparseScores

_SAMPLED_A_PLACE = 200
_FEW_TIES = 20
_LAST, _LOWEST = np.iinfo(np.uint32).max, np.finfo(float).min


def best_columns(scores: Floats, depth: int, seeds: Ints | None = None) -> Ints:
    """The `depth` columns with the highest scores, best first. A row's order of ties depends only on its
    seed, which by default is its position.
    """
    return _best_places(scores, np.arange(scores.shape[1])[None], depth, seeds)


def best_scores(
    scores: Floats | SparseScores, barred: Sparse, depth: int, seeds: Ints
) -> tuple[Ints, Floats]:
    """`best_columns` with their scores. The cells that `barred` stores rank last."""
    if isinstance(scores, SparseScores):
        values, columns = _contenders(scores, barred, depth)
    else:
        values, columns = scores, np.arange(scores.shape[1])[None]
        if barred.nnz:
            values = np.where(barred.toarray() > 0, _LOWEST, values)
    places = _best_places(values, columns, depth, seeds)
    return np.take_along_axis(columns, places, axis=1), np.take_along_axis(values, places, axis=1)


def _contenders(scores: SparseScores, barred: Sparse, depth: int) -> tuple[Floats, Ints]:
    """Each row's own cells and the best shared ones, as scores and columns that are padded to one width."""
    own, (height, width) = scores.own, scores.shape
    # A row may push some of the best shared columns down.
    lowered = np.diff(barred.indptr) + (np.diff((own < 0).indptr) if own.data.min(initial=0) < 0 else 0)
    needed = min(depth + int(lowered.max()), width)
    common = np.flatnonzero(scores.shared >= np.partition(scores.shared, -needed)[-needed])
    pattern = np.ones(height * len(common)), np.tile(common, height), len(common) * np.arange(height + 1)
    # As imaginary parts, these keep their cells stored without changing a score.
    cells = own + (csr_array(pattern, own.shape) + 2 * barred).astype(complex) * 1j
    sizes = np.diff(cells.indptr)
    is_filled = np.arange(sizes.max()) < sizes[:, None]
    values, columns = np.full(is_filled.shape, -np.inf), np.zeros(is_filled.shape, np.int64)
    values[is_filled] = np.where(cells.data.imag > 1, _LOWEST, cells.data.real + scores.shared[cells.indices])
    columns[is_filled] = cells.indices
    return values, columns


def _best_places(scores: Floats, columns: Ints, depth: int, seeds: Ints | None) -> Ints:
    """`columns` says which column each place of `scores` stands for. One row of it may serve all."""
    rows, width = np.arange(len(scores)), scores.shape[1]
    seeds = rows if seeds is None else seeds
    depth = min(depth, width)
    # The best of a sample rule out nearly all columns in one pass, twenty times as fast on wide rows.
    sample = scores[:, :: max(1, width // (_SAMPLED_A_PLACE * depth))]
    bound = np.partition(sample, -depth, axis=1)[:, [-depth]]
    is_candidate = scores > bound
    short = np.flatnonzero(np.count_nonzero(is_candidate, axis=1) < depth)
    is_tied = scores[short] == bound[short]
    if np.count_nonzero(is_tied) > _FEW_TIES * len(short):
        order = _tie_order(seeds[short, None], columns[short] if len(columns) > 1 else columns)
        order = np.where(is_tied, order, _LAST)
        is_tied &= order <= np.partition(order, depth - 1, axis=1)[:, [depth - 1]]
    is_candidate[short] |= is_tied
    row, place = np.divmod(np.flatnonzero(is_candidate), width)
    column = np.broadcast_to(columns, scores.shape)[row, place]
    place = place[np.lexsort((_tie_order(seeds[row], column), -scores[row, place], row))]
    return np.asarray(place[np.searchsorted(row, rows)[:, None] + np.arange(depth)])


def tie_seeds(ids: Mapping[str, Any], count: int) -> Ints:
    """Seeds from the rows' ids, if they have any, so that a row's answer does not depend on the others."""
    if not ids:
        return np.arange(count)
    return (pd.util.hash_array(np.asarray(next(iter(ids.values())), object)) >> np.uint64(2)).astype(np.int64)


def _tie_order(row: Ints, column: Ints) -> NDArray[np.uint32]:
    """A number for each cell that looks random, and is the same on every machine. The lowest wins."""
    of_row, of_column = (
        pd.util.hash_array(part.ravel()).reshape(part.shape) for part in (2 * row + 1, 2 * column + 2)
    )
    multiplier = (of_row >> np.uint64(32)).astype(np.uint32) | np.uint32(1)
    return np.asarray((of_column.astype(np.uint32) ^ of_row.astype(np.uint32)) * multiplier)
