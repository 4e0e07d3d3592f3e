"""Linear SVMs by dual coordinate descent (Hsieh et al. 2008), sixteen at a time.

Reading the sparse rows is most of the cost, so the SVMs of all classes and folds share each pass.
All texts have much in common, which makes each step undo the others. So the rows are centred, without
ever being made dense, which saves most of the passes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Bools, Floats, Ints, Sparse
from socialbench.core.progress import track

from .compiled import inlined, kernel
from .simd import SIMD_WIDTH, Matrix, load, multiply_add, prefetch, splat, store, zero_matrix

INTERCEPT_FEATURE = 0.2
"""The constant that every centred row gains. A larger one would undo the gain from centring."""
_TOLERANCE = 0.1  # As in LIBLINEAR.
_MAX_PASSES = 500
_LOOK_AHEAD = 48


class _Rows(NamedTuple):
    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    offsets: Ints
    dot_mean: Floats
    """Each row's product with the mean row."""
    mean_norm2: float
    """The mean row's product with itself."""


class _Svms(NamedTuple):
    """Each SVM's weights are a sum of uncentred rows. The other fields are what centring them needs."""

    weights: Matrix
    dot_mean: Floats
    total: Floats
    """The sum of the rows' coefficients."""


def svm_margins(
    features: Sparse, signs: Floats, costs: Floats, seed: int, tolerance: float = _TOLERANCE
) -> Floats:
    """Every row's margin under each SVM, which has the squared hinge loss and a penalised intercept.

    Signs, costs and margins are rows by SVMs. A sign is 1 or -1, or 0 for a row that the SVM skips.
    """
    rows, mean = _centred(features, np.asarray(signs.any(axis=1)))
    blocks = [slice(first, first + SIMD_WIDTH) for first in range(0, signs.shape[1], SIMD_WIDTH)]
    solved = (
        _solve(rows, len(mean), signs[:, b].copy(), costs[:, b].copy(), seed, tolerance) for b in blocks
    )
    return np.hstack([_all_margins(rows, svms) for svms in solved])


def one_against_rest(
    features: Sparse, labels: Sparse, cost: float, seed: int
) -> Iterator[tuple[Floats, Floats]]:
    """An SVM for each column of `labels`, a few at a time: weights, as features by SVMs, and intercepts."""
    rows, mean = _centred(features, np.ones(features.shape[0], bool))
    by_column = labels.tocsc()
    for first in track(range(0, labels.shape[1], SIMD_WIDTH), "Training"):
        signs = np.ascontiguousarray(2.0 * by_column[:, first : first + SIMD_WIDTH].toarray() - 1)
        svms = _solve(rows, len(mean), signs, np.full(signs.shape, cost), seed, _TOLERANCE)
        weights = svms.weights[:, : len(svms.total)] - np.outer(mean, svms.total)
        yield weights, svms.total * INTERCEPT_FEATURE**2 - mean @ weights


def _centred(features: Sparse, trained: Bools) -> tuple[_Rows, Floats]:
    mean = features.T @ (trained / trained.sum()).astype(np.float32)
    rows = _Rows(
        features.data.astype(np.float32, copy=False),
        features.indices.astype(np.int32, copy=False),
        features.indptr.astype(np.int64),
        (features @ mean).astype(float),
        float(np.square(mean, dtype=float).sum()),
    )
    return rows, mean


def _solve(rows: _Rows, width: int, signs: Floats, costs: Floats, seed: int, tolerance: float) -> _Svms:
    svms = _Svms(zero_matrix(width, SIMD_WIDTH), np.zeros(signs.shape[1]), np.zeros(signs.shape[1]))
    duals, trained = np.zeros(signs.shape), np.flatnonzero(signs.any(axis=1))
    random = np.random.RandomState(seed)
    for _ in range(_MAX_PASSES):
        if _descend(rows, random.permutation(trained), signs, costs, duals, svms) < tolerance:
            break
    return svms


@kernel
def _descend(rows: _Rows, order: Ints, signs: Floats, costs: Floats, duals: Floats, svms: _Svms) -> float:
    """One pass. It returns the largest projected gradient, which is zero at the optimum."""
    margins, steps = np.zeros((1, SIMD_WIDTH), np.float32), np.zeros((1, SIMD_WIDTH), np.float32)
    worst = 0.0
    for row in order:
        norm2 = _margins(rows, row, svms, margins)
        steps[:] = 0
        for svm in range(signs.shape[1]):
            if signs[row, svm]:
                ridge, dual = 0.5 / costs[row, svm], duals[row, svm]
                gradient = signs[row, svm] * margins[0, svm] - 1 + ridge * dual
                if dual > 0 or gradient < 0:
                    worst = max(worst, abs(gradient))
                    duals[row, svm] = max(dual - gradient / (norm2 + ridge), 0.0)
                    steps[0, svm] = (duals[row, svm] - dual) * signs[row, svm]
                    svms.dot_mean[svm] += steps[0, svm] * rows.dot_mean[row]
                    svms.total[svm] += steps[0, svm]
        if steps.any():
            sizes = load(steps, 0, 0)
            values, columns = _cells(rows, row)
            for cell in range(len(values)):
                weights = load(svms.weights, columns[cell], 0)
                store(svms.weights, columns[cell], 0, multiply_add(splat(values[cell]), sizes, weights))
    return worst


@kernel
def _all_margins(rows: _Rows, svms: _Svms) -> Floats:
    result, margins = np.empty((len(rows.dot_mean), len(svms.total))), np.zeros((1, SIMD_WIDTH), np.float32)
    for row in range(len(result)):
        _margins(rows, row, svms, margins)
        for svm in range(result.shape[1]):
            result[row, svm] = margins[0, svm]
    return result


@inlined
def _margins(rows: _Rows, row: int, svms: _Svms, margins: Matrix) -> float:
    """Fill in the centred row's margins, and return its squared length."""
    values, columns = _cells(rows, row)
    sums, norm2 = splat(0), np.float32(0)
    for cell in range(len(values)):
        if cell + _LOOK_AHEAD < len(values):
            prefetch(svms.weights, columns[cell + _LOOK_AHEAD], 0)
        sums = multiply_add(splat(values[cell]), load(svms.weights, columns[cell], 0), sums)
        norm2 += values[cell] * values[cell]
    store(margins, 0, 0, sums)
    shared = rows.mean_norm2 + INTERCEPT_FEATURE**2 - rows.dot_mean[row]
    for svm in range(len(svms.total)):
        margins[0, svm] += svms.total[svm] * shared - svms.dot_mean[svm]
    return float(norm2 - rows.dot_mean[row] + shared)


@inlined
def _cells(rows: _Rows, row: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    start, stop = rows.offsets[row], rows.offsets[row + 1]
    return rows.values[start:stop], rows.columns[start:stop]
