"""Walker's alias method: weighted random draws in constant time."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Floats

from ....parts.kernels.compiled import inlined, kernel
from ....parts.kernels.sampling import State, below

AliasTable: TypeAlias = NDArray[np.uint32]
"""A row for each outcome: the share of 2**32 that it keeps, and the outcome that gets the rest."""


@inlined
def draw(state: State, table: AliasTable) -> int:
    row = below(state, len(table))
    keeps, other = table[row, 0], table[row, 1]
    return row if below(state, 2**32) < keeps else int(other)


@kernel
def alias_table(weights: Floats) -> AliasTable:
    """Walker's table, from which `draw` takes an outcome in proportion to its weight in constant time."""
    size = len(weights)
    shares = weights / weights.sum() * size
    table = np.empty((size, 2), np.uint32)
    table[:, 0], table[:, 1] = 0, np.arange(size)
    small, large = list(np.flatnonzero(shares < 1)), list(np.flatnonzero(shares >= 1))
    while small and large:
        light, heavy = small.pop(), large[-1]
        table[light, 0], table[light, 1] = shares[light] * (2**32 - 1), heavy
        shares[heavy] -= 1 - shares[light]
        if shares[heavy] < 1:
            small.append(large.pop())
    return table
