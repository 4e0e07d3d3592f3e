"""Scores over many columns, of which each row has few of its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from socialbench.core.arrays import Floats, Sparse


@dataclass(frozen=True, eq=False)
class SparseScores(NDArrayOperatorsMixin):
    """The sum of a sparse matrix and of one row that all its rows share.

    The evaluator ranks it as it is. To any other code, such as a subclass's, it acts as the dense array.
    """

    own: Sparse
    shared: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.own.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.own.toarray() + self.shared, dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        # As in `scores += 1`, whose result takes its name.
        if any(out is self for out in options.get("out", ())):
            del options["out"]
        return getattr(ufunc, method)(*(np.asarray(x) if x is self else x for x in inputs), **options)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("own", "shared"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)
