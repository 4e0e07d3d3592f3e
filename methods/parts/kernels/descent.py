"""The one gradient step behind skip-gram, hierarchical softmax, the label loss and LINE."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbench.arrays import Ints
from socialbench.errors import RunError
from socialbench.progress import bar

from .compiled import inlined
from .lanes import LANES, Matrix, load, multiply_add, prefetch, splat, store, total, zero_matrix

_REACH, _STEPS = 8, 4096
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-_REACH, _REACH, _STEPS + 1)))).astype(np.float32)
# Exactly 0 and 1 at the ends, so that a settled pair stops growing.
_SIGMOID[[0, -1]] = 0, 1
_LAST_RATE = 1e-4
_LARGEST_STEP = 1.0
_DIVERGED = 1e3


class Targets(NamedTuple):
    """What one vector is asked to predict: scratch space that a kernel fills before each step."""

    rows: Ints
    truths: NDArray[np.float32]
    weights: NDArray[np.float32]


@inlined
def new_targets(most: int) -> Targets:
    return Targets(np.zeros(most, np.int64), np.zeros(most, np.float32), np.zeros(most, np.float32))


def random_vectors(rows: int, dimensions: int, seed: int) -> Matrix:
    """Small uniform values. The padding is zero, and no step ever changes that."""
    vectors, random = zero_matrix(rows, dimensions), np.random.RandomState(seed)
    for block in np.array_split(vectors, -(-rows // 10_000)):
        block[:, :dimensions] = random.uniform(-1, 1, (len(block), dimensions)) / dimensions
    return vectors


@inlined
def aim(targets: Targets, count: int, row: int, truth: float, weight: float) -> int:
    """Add a target after the first `count`, and return the new count."""
    targets.rows[count], targets.truths[count], targets.weights[count] = row, truth, weight
    return count + 1


@inlined
def step(inputs: Matrix, row: int, outputs: Matrix, targets: Targets, count: int, rate: float) -> None:
    """One descent step, for the input row and each target's row, on the weighted sum of the targets'
    logistic losses: weight * cross_entropy(truth, sigmoid(input . output)). It overwrites the weights.

    All targets step from the same starting point, so many copies of a hub would overshoot together. The
    sum of their steps is therefore capped.
    """
    rows, truths, steps = targets
    width, size = inputs.shape[1], np.float32(0)
    for target in range(count):
        dot = splat(0)
        for column in range(0, width, LANES):
            dot = multiply_add(load(inputs, row, column), load(outputs, rows[target], column), dot)
        place = total(dot) * np.float32(_STEPS / (2 * _REACH)) + np.float32(_STEPS / 2 + 0.5)
        # Written so that a NaN, from a rate that is far too high, still lands inside the table.
        place = min(place, np.float32(_STEPS)) if place > 0 else np.float32(0)
        steps[target] *= np.float32(rate) * (truths[target] - _SIGMOID[np.uint32(place)])
        size += abs(steps[target])
    if size > _LARGEST_STEP:
        for target in range(count):
            steps[target] *= _LARGEST_STEP / size
    for column in range(0, width, LANES):
        before = load(inputs, row, column)
        after = before
        for target in range(count):
            output, own = load(outputs, rows[target], column), splat(steps[target])
            after = multiply_add(own, output, after)
            store(outputs, rows[target], column, multiply_add(own, before, output))
        store(inputs, row, column, after)


@inlined
def prefetch_row(matrix: Matrix, row: int) -> None:
    for column in range(0, matrix.shape[1], LANES):
        prefetch(matrix, row, column)


def descend(
    train: Callable[[int, float], None], batches: int, rate: float, threads: int, vectors: Matrix
) -> None:
    """Call `train(batch, rate)` for each batch, at a rate that falls in a straight line.

    Several threads write to the vectors without locks, as word2vec's do, so only one repeats exactly.
    """
    rates = np.linspace(rate, min(rate, _LAST_RATE), batches, endpoint=False).tolist()
    pool = ThreadPoolExecutor(threads)
    try:
        with bar("Learning vectors", batches) as advance:
            for _ in pool.map(train, range(batches), rates):
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    if not -_DIVERGED < vectors.min() <= vectors.max() < _DIVERGED:
        raise RunError(f"the embedding diverged at rate={rate:g}. Set a lower rate, window or label_weight.")
