"""Picking each row's best columns. Ties fall in an order that is drawn anew for every row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialbench.core.arrays import Floats, Ints

_SAMPLED_A_PLACE = 200
_LAST = np.iinfo(np.uint32).max


def best_columns(scores: Floats, depth: int, seeds: Ints | None = None) -> Ints:
    """The `depth` columns with the highest scores, best first. A row's order of ties depends only on its
    seed, which by default is its position.
    """
    rows, width = np.arange(len(scores)), scores.shape[1]
    seeds = rows if seeds is None else seeds
    depth = min(depth, width)
    # The best of a sample rule out nearly all columns in one pass, twenty times as fast on wide rows.
    sample = scores[:, :: max(1, width // (_SAMPLED_A_PLACE * depth))]
    bound = np.partition(sample, -depth, axis=1)[:, [-depth]]
    is_candidate = scores > bound
    short = np.flatnonzero(np.count_nonzero(is_candidate, axis=1) < depth)
    is_tied = scores[short] == bound[short]
    order = np.where(is_tied, _tie_order(seeds[short, None], np.arange(width)), _LAST)
    is_candidate[short] |= is_tied & (order <= np.partition(order, depth - 1, axis=1)[:, [depth - 1]])
    row, column = np.divmod(np.flatnonzero(is_candidate), width)
    column = column[np.lexsort((_tie_order(seeds[row], column), -scores[row, column], row))]
    return np.asarray(column[np.searchsorted(row, rows)[:, None] + np.arange(depth)])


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
