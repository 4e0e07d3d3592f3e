"""Random numbers inside kernels. The state is an array of one number, so each thread has its own."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .compiled import inlined

State: TypeAlias = NDArray[np.uint64]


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
