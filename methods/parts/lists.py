"""Making ragged lists and one-hot matrices."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from socialbench.core.arrays import Ints, Ragged, Sparse, count_pairs


def ragged(lists: Sequence[Sequence[int] | Ints]) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(lists), np.int64), np.cumsum([0, *map(len, lists)]))


def one_hot(values: Ints, width: int) -> Sparse:
    """A row for each value. That of -1, which means unknown, is empty."""
    return count_pairs(np.arange(len(values)), values, (len(values), width))
