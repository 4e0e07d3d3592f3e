"""Random draws inside kernels. The state is an array of one number, so each thread has its own."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialbench.arrays import Floats

from .compiled import inlined, kernel

State: TypeAlias = NDArray[np.uint64]
AliasTable: TypeAlias = NDArray[np.uint32]
"""A row for each outcome: the share of 2**32 that it keeps, and the outcome that gets the rest."""


def new_state(*keys: int) -> State:
    return np.random.SeedSequence(keys).generate_state(1, np.uint64).astype(np.uint64)


@inlined
def _bits(state: State) -> np.uint64:
    """SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed: np.uint64 = (state[0] ^ state[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)


@inlined
def below(state: State, limit: int) -> int:
    """Uniform from 0 to `limit` - 1, for a limit of at most 2**32."""
    return int(np.int64((_bits(state) >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)))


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
