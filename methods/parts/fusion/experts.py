"""The first level of the stack. Each expert gives users by classes: evidence, on a scale of its own.

A training user's row comes from a model that never saw their label, so it is as good as any other user's.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Ints, Sparse, divide
from socialbench.problems.attributes import AttributeProblem
from socialbench.problems.splits import first_copies

from ..graph import undirected
from ..kernels.svm import svm_margins
from ..logistic import equal_class_weights

ByUser: TypeAlias = Callable[[Ints], Floats]
"""Gives a row for each of these positions in the network."""

_COST = 2.0
_RIDGES = np.logspace(-2, 3, 11)
_SPREADING_STEPS = 30
_PSEUDO_COUNT = 2


class Folds:
    """Several fits side by side. Each but the last lacks one fold of the training users."""

    def __init__(self, problem: AttributeProblem, folds: int) -> None:
        self.problem, self.count = problem, folds + 1
        self.fit_of: Ints = np.full(len(problem.network), folds)
        """For each user, the fit that scores them."""
        self.fit_of[problem.train] = problem.stratified(folds, problem.split_seed)
        self.sees = self.fit_of[problem.train, None] != np.arange(self.count)
        """Training users by fits."""
        self.targets = np.eye(len(problem.classes), dtype=np.float32)[problem.labels]

    def chosen(self, every: Floats) -> Floats:
        """From users by fits and classes, to users by classes."""
        return every.reshape(len(every), self.count, -1)[np.arange(len(every)), self.fit_of]


def svm(folds: Folds, features: Sparse, seed: int) -> ByUser:
    return _two_sided(folds.chosen(_margins(folds, features, slice(None), seed)))


def telling_svm(folds: Folds, features: Sparse, seed: int) -> ByUser:
    """On features that are scaled by how unevenly the classes have them, as in NBSVM."""
    present, margins = features[folds.problem.train].sign(), []
    for fit in range(folds.count):
        counts = present.T @ (folds.targets * folds.sees[:, [fit]]) + _PSEUDO_COUNT
        unevenness = np.log(counts / counts.sum(axis=0)).std(axis=1)
        scaled = csr_array(
            (features.data * unevenness[features.indices], features.indices, features.indptr), features.shape
        )
        margins.append(_margins(folds, normalize(scaled), slice(fit, fit + 1), seed))
    return _two_sided(folds.chosen(np.hstack(margins)))


def ridge(folds: Folds, vectors: ByUser) -> ByUser:
    """Least squares, whose leave-one-out predictions are exact, and also choose its penalty."""
    everyone = folds.problem.train
    # Of a user's copies one is fitted, or leaving it out would leave its label in.
    fitted, stand_in = np.unique(first_copies(folds.problem.network.copies[everyone]), return_inverse=True)
    train, targets = everyone[fitted], folds.targets[fitted] - folds.targets[fitted].mean(axis=0)
    known = vectors(train).astype(float)
    mean, spread = known.mean(axis=0), np.sqrt(known.var(axis=0).sum()) + 1e-9
    known = (known - mean) / spread
    values, axes = np.linalg.eigh(known.T @ known)
    turned = known @ axes
    products, squares = turned.T @ targets, turned**2

    def left_out(penalty: float) -> Floats:
        # The mean is fitted too, and takes its own share of each user's leverage.
        leverage = squares @ (1 / (values + penalty)) + 1 / (len(train) + 1)
        residuals = targets - turned @ (products / (values + penalty)[:, None])
        return np.asarray(targets - residuals / (1 - leverage)[:, None])

    penalty = min(_RIDGES, key=lambda own: float(np.square(left_out(own) - targets).sum()))
    weights = axes @ (products / (values + penalty)[:, None])
    unseen, place = left_out(penalty), np.full(len(folds.fit_of), -1)
    place[everyone] = stand_in
    return lambda users: np.where(
        place[users, None] >= 0, unseen[place[users]], (vectors(users) - mean) / spread @ weights
    )


def spread_labels(folds: Folds, alpha: float) -> ByUser:
    """The logarithm of each class's share of the labels that reach a user over the graph."""
    problem, graph = folds.problem, undirected(folds.problem.network)
    scale = diags_array(divide(1, np.sqrt(graph.sum(axis=1)), 0.0))
    step = csr_array(alpha * scale @ graph @ scale).astype(np.float32)
    given = (folds.sees[:, :, None] * folds.targets[:, None]).reshape(len(problem.train), -1)
    spread = np.zeros((graph.shape[0], given.shape[1]), np.float32)
    for _ in range(_SPREADING_STEPS):
        spread = step @ spread
        spread[problem.train] += given
    reached, usual = folds.chosen(spread).astype(float), folds.targets.mean(axis=0)
    amounts = reached.sum(axis=1, keepdims=True)
    # A faint signal moves a user only a little from the class frequencies.
    doubt = 0.05 * amounts[problem.train].mean() + 1e-12
    shares = (reached + doubt * usual) / (amounts + doubt)
    return lambda users: np.log(shares[users] + 1e-3) - np.log(usual + 1e-3)


def _margins(folds: Folds, features: Sparse, fits: slice, seed: int) -> Floats:
    """Users by fits and classes. Of two classes, only the second has an SVM."""
    train = folds.problem.train
    targets = folds.targets[:, 1:] if folds.targets.shape[1] == 2 else folds.targets
    own = (folds.sees[:, fits, None] * (2 * targets[:, None] - 1)).reshape(len(train), -1)
    signs, costs = np.zeros((2, features.shape[0], own.shape[1]))
    signs[train], costs[train] = own, _COST * equal_class_weights(folds.problem.labels)[:, None]
    return svm_margins(features, signs, costs, seed)


def _two_sided(margins: Floats) -> ByUser:
    return (
        (np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins).astype(np.float32).__getitem__
    )
