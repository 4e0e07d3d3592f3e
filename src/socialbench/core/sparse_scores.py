"""Scores over many columns, of which each row has few of its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from socialbench.core.arrays import Floats, Sparse


@dataclass(frozen=True, eq=False)
class SparseScores:
    """The sum of a sparse matrix and of one row that all its rows share. `np.asarray` makes it dense."""

    own: Sparse
    shared: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.own.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.own.toarray() + self.shared, dtype)
