"""Making and joining ragged lists."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from socialbench.arrays import Floats, Ints, Ragged, Sparse


def ragged(lists: Sequence[Sequence[int] | Ints]) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(lists), np.int64), np.cumsum([0, *map(len, lists)]))


def columns_of(matrix: Sparse) -> Ragged:
    """Each row's columns, in the order of `matrix.data`."""
    return Ragged(matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64))


def singly(values: Ints) -> Ragged:
    return Ragged(values, np.arange(len(values) + 1))


def joined(first: Ragged, second: Ragged, shift: int = 0) -> Ragged:
    """Each list of `first`, then that of `second` with `shift` added to its values."""
    order = np.argsort(np.append(first.owners, second.owners), kind="stable")
    return Ragged(np.append(first.values, second.values + shift)[order], first.offsets + second.offsets)


def chained(parts: Sequence[Ragged]) -> Ragged:
    """The lists of each part in turn."""
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Ragged(np.concatenate([part.values for part in parts]), np.cumsum(lengths))


def heaviest(matrix: Sparse, count: int) -> tuple[Ragged, Floats]:
    """The columns of each row's `count` largest stored values, largest first; and those values."""
    columns = columns_of(matrix)
    order = np.lexsort((columns.values, -matrix.data, columns.owners))
    starts = columns.offsets[:-1]
    kept = Ragged.from_slices(order, starts, np.minimum(starts + count, columns.offsets[1:]))
    return Ragged(columns.values[kept.values], kept.offsets), matrix.data[kept.values]
