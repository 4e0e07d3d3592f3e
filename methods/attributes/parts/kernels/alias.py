"""Walker's alias method: weighted random draws in constant time."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Floats, Ints

from ....parts.kernels.compiled import inlined, kernel
from ....parts.kernels.sampling import State, below

AliasTable: TypeAlias = NDArray[np.uint32]
"""A row for each outcome: the share of 2**32 that it keeps, and the outcome that gets the rest."""


@inlined
def draw(state: State, table: AliasTable) -> int:
    row = below(state, len(table))
    keeps, other = table[row, 0], table[row, 1]
    return row if below(state, 2**32) < keeps else int(other)


def alias_table(weights: Floats) -> AliasTable:
    """Walker's table, from which `draw` takes an outcome in proportion to its weight in constant time."""
    shares = weights / weights.sum() * len(weights)
    table = np.column_stack([np.zeros(len(weights)), np.arange(len(weights))]).astype(np.uint32)
    small, large = np.flatnonzero(shares < 1), np.flatnonzero(shares >= 1)
    _pair_up(shares, small, large, table)
    return table


@kernel
def _pair_up(shares: Floats, small: Ints, large: Ints, table: AliasTable) -> None:
    """`small` and `large` are stacks."""
    smalls, larges = len(small), len(large)
    while smalls and larges:
        light, heavy = small[smalls - 1], large[larges - 1]
        table[light, 0], table[light, 1] = shares[light] * (2**32 - 1), heavy
        shares[heavy] -= 1 - shares[light]
        if shares[heavy] < 1:
            small[smalls - 1] = heavy
            larges -= 1
        else:
            smalls -= 1
