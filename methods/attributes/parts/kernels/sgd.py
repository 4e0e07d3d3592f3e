"""The stochastic gradient descent behind skip-gram, CBOW, the label loss and LINE."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Ints
from socialbench.core.progress import bar
from socialbench.errors import RunError

from ....parts.kernels.compiled import inlined
from ....parts.kernels.simd import (
    SIMD_WIDTH,
    Matrix,
    load,
    multiply_add,
    prefetch,
    reduce_add,
    splat,
    store,
    zero_matrix,
)

_MAX_LOGIT, _BINS = 8, 4096
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-_MAX_LOGIT, _MAX_LOGIT, _BINS + 1)))).astype(np.float32)
# Exactly 0 and 1 at the ends, so that the vectors of a well-fitted pair stop growing.
_SIGMOID[[0, -1]] = 0, 1
_LAST_RATE = 1e-4
_MAX_STEP = 1.0
_DIVERGED = 1e3
_TOKENS_PER_BATCH = 40_000
MIN_BATCHES = 100
"""The rate decays between batches, so even a small input needs many."""


class Targets(NamedTuple):
    """The output rows that one input vector must predict. A kernel refills it before each step."""

    rows: Ints
    truths: NDArray[np.float32]
    weights: NDArray[np.float32]


@inlined
def new_targets(size: int) -> Targets:
    return Targets(np.zeros(size, np.int64), np.zeros(size, np.float32), np.zeros(size, np.float32))


def random_vectors(rows: int, dimensions: int, seed: int) -> Matrix:
    """Small uniform values. The padding is zero, and no step ever changes that."""
    vectors, random = zero_matrix(rows, dimensions), np.random.RandomState(seed)
    for block in np.array_split(vectors, -(-rows // 10_000)):
        block[:, :dimensions] = random.uniform(-1, 1, (len(block), dimensions)) / dimensions
    return vectors


@inlined
def add_target(targets: Targets, count: int, row: int, truth: float, weight: float) -> int:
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
        for column in range(0, width, SIMD_WIDTH):
            dot = multiply_add(load(inputs, row, column), load(outputs, rows[target], column), dot)
        index = reduce_add(dot) * np.float32(_BINS / (2 * _MAX_LOGIT)) + np.float32(_BINS / 2 + 0.5)
        # Written so that a NaN, from a rate that is far too high, still lands inside the table.
        index = min(index, np.float32(_BINS)) if index > 0 else np.float32(0)
        steps[target] *= np.float32(rate) * (truths[target] - _SIGMOID[np.uint32(index)])
        size += abs(steps[target])
    if size > _MAX_STEP:
        for target in range(count):
            steps[target] *= _MAX_STEP / size
    for column in range(0, width, SIMD_WIDTH):
        before = load(inputs, row, column)
        after = before
        for target in range(count):
            output, delta = load(outputs, rows[target], column), splat(steps[target])
            after = multiply_add(delta, output, after)
            store(outputs, rows[target], column, multiply_add(delta, before, output))
        store(inputs, row, column, after)


@inlined
def step_mean(
    inputs: Matrix, rows: Ints, size: int, mean: Matrix,
    outputs: Matrix, targets: Targets, count: int, rate: float,
) -> None:  # fmt: skip
    """CBOW's step, on the mean of the first `size` input rows. As in word2vec, each row takes all of it.

    `mean` is two rows of scratch space, for the mean before and after its step.
    """
    share = splat(1 / size)
    for column in range(0, inputs.shape[1], SIMD_WIDTH):
        summed = splat(0)
        for index in range(size):
            summed = multiply_add(share, load(inputs, rows[index], column), summed)
        store(mean, 0, column, summed)
        store(mean, 1, column, summed)
    step(mean, 1, outputs, targets, count, rate)
    for column in range(0, inputs.shape[1], SIMD_WIDTH):
        change = multiply_add(splat(-1), load(mean, 0, column), load(mean, 1, column))
        for index in range(size):
            row = rows[index]
            store(inputs, row, column, multiply_add(splat(1), change, load(inputs, row, column)))


@inlined
def prefetch_row(matrix: Matrix, row: int) -> None:
    for column in range(0, matrix.shape[1], SIMD_WIDTH):
        prefetch(matrix, row, column)


def batches_per_epoch(tokens: int, epochs: int) -> int:
    return max(tokens // _TOKENS_PER_BATCH, -(-MIN_BATCHES // epochs))


def run_sgd(
    train: Callable[[int, float], None], batches: int, rate: float, threads: int, vectors: Matrix
) -> None:
    """Call `train(batch, rate)` for each batch, with a linearly decaying rate.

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
