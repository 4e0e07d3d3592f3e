"""LINE's sampled edges."""

import numpy as np
from numpy.typing import NDArray

from ....parts.kernels.compiled import kernel
from ....parts.kernels.sampling import State
from ....parts.kernels.simd import Matrix
from .alias import AliasTable, draw
from .sgd import add_target, new_targets, prefetch_row, step

_LOOK_AHEAD = 4
_REUSED_AFTER = 16


@kernel
def sample_edges(
    ends: NDArray[np.int32],
    by_weight: AliasTable,
    noise: AliasTable,
    samples: int,
    negatives: int,
    state: State,
) -> NDArray[np.int32]:
    """Rows of an edge's source, its target, and then its negatives.

    Only the first negative is new. Each other served a recent edge, so its vector is still in the cache.
    """
    drawn = np.empty((samples, 2 + negatives), np.int32)
    for sample in range(samples):
        edge = draw(state, by_weight)
        drawn[sample, 0], drawn[sample, 1] = ends[edge, 0], ends[edge, 1]
        for column in range(2, 2 + negatives):
            is_new = column == 2 or sample < _REUSED_AFTER
            drawn[sample, column] = (
                draw(state, noise) if is_new else drawn[sample - _REUSED_AFTER, column - 1]
            )
    return drawn


@kernel
def fit_edges(drawn: NDArray[np.int32], inputs: Matrix, outputs: Matrix, rate: float) -> None:
    """Each source predicts its target against its negatives. For the first order, `outputs` is `inputs`."""
    targets = new_targets(drawn.shape[1])
    for sample in range(len(drawn)):
        ahead = min(sample + _LOOK_AHEAD, len(drawn) - 1)
        prefetch_row(inputs, drawn[ahead, 0])
        prefetch_row(outputs, drawn[ahead, 1])
        prefetch_row(outputs, drawn[ahead, 2])
        count = 0
        for index in range(1, drawn.shape[1]):
            node = drawn[sample, index]
            if index == 1 or (node != drawn[sample, 0] and node != drawn[sample, 1]):
                count = add_target(targets, count, node, index == 1, 1)
        step(inputs, drawn[sample, 0], outputs, targets, count, rate)
