"""The base learners of the stack. Each scores users by classes, on a scale of its own.

Training users are scored out of fold, so their scores are distributed as those of test users are.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Floats, Ints, Sparse
from socialbench.problems.attributes import AttributeProblem
from socialbench.problems.splits import first_copies

from ...parts.kernels.svm import svm_margins
from ..parts.graph import inverse_sqrt_degrees, spread_labels, undirected
from ..parts.regression import equal_class_weights

UserRows: TypeAlias = Callable[[Ints], Floats]
"""Maps users' positions in the network to a matrix with a row for each."""

_COST = 2.0
_RIDGE_PENALTIES = np.logspace(-2, 3, 11)
_SPREADING_STEPS = 29  # With the seeds, 30 terms of the series.
_PSEUDO_COUNT = 2


class Folds:
    """Cross-validation in one pass: a fit that holds out each fold, and a last fit on all training users."""

    def __init__(self, problem: AttributeProblem, folds: int) -> None:
        self.problem, self.count = problem, folds + 1
        self.fit_of: Ints = np.full(len(problem.network), folds)
        """For each user, the fit that scores them."""
        self.fit_of[problem.train] = problem.stratified(folds, problem.split_seed)
        self.is_training = self.fit_of[problem.train, None] != np.arange(self.count)
        """Training users by fits: whether the fit trains on the user."""
        self.targets = np.eye(len(problem.classes), dtype=np.float32)[problem.labels]

    def out_of_fold(self, scores: Floats) -> Floats:
        """From users by (fits × classes), each user's scores from the fit that did not train on them."""
        return scores.reshape(len(scores), self.count, -1)[np.arange(len(scores)), self.fit_of]


def svm(folds: Folds, features: Sparse, seed: int) -> UserRows:
    return _per_class(folds.out_of_fold(_margins(folds, features, slice(None), seed)))


def nbsvm(folds: Folds, features: Sparse, seed: int) -> UserRows:
    """An SVM on features that are scaled by how much their log frequency differs among the classes."""
    present, margins = features[folds.problem.train].sign(), []
    for fit in range(folds.count):
        counts = present.T @ (folds.targets * folds.is_training[:, [fit]]) + _PSEUDO_COUNT
        log_ratio_std = np.log(counts / counts.sum(axis=0)).std(axis=1)
        values = features.data * log_ratio_std[features.indices]
        scaled = csr_array((values, features.indices, features.indptr), features.shape)
        margins.append(_margins(folds, normalize(scaled), slice(fit, fit + 1), seed))
    return _per_class(folds.out_of_fold(np.hstack(margins)))


def ridge(folds: Folds, vectors: UserRows) -> UserRows:
    """Ridge regression. Its exact leave-one-out predictions score training users and choose the penalty."""
    # scikit-learn's RidgeCV took 3.6 to 5.4 times as long, on 3,000 to 10,000 users.
    everyone = folds.problem.train
    # Only one of a user's copies is fitted: another would leak the label that is left out.
    fitted, copy_of = np.unique(first_copies(folds.problem.network.copies[everyone]), return_inverse=True)
    train, targets = everyone[fitted], folds.targets[fitted] - folds.targets[fitted].mean(axis=0)
    inputs = vectors(train).astype(float)
    mean, std = inputs.mean(axis=0), np.sqrt(inputs.var(axis=0).sum()) + 1e-9
    inputs = (inputs - mean) / std
    values, axes = np.linalg.eigh(inputs.T @ inputs)
    rotated = inputs @ axes
    products, squares = rotated.T @ targets, rotated**2

    def leave_one_out(penalty: float) -> Floats:
        # The second term is the intercept's leverage.
        leverage = squares @ (1 / (values + penalty)) + 1 / (len(train) + 1)
        residuals = targets - rotated @ (products / (values + penalty)[:, None])
        return np.asarray(targets - residuals / (1 - leverage)[:, None])

    best = min(_RIDGE_PENALTIES, key=lambda penalty: float(np.square(leave_one_out(penalty) - targets).sum()))
    weights = axes @ (products / (values + best)[:, None])
    held_out, row = leave_one_out(best), np.full(len(folds.fit_of), -1)
    row[everyone] = copy_of
    return lambda users: np.where(
        row[users, None] >= 0, held_out[row[users]], (vectors(users) - mean) / std @ weights
    )


def label_spreading(folds: Folds, alpha: float) -> UserRows:
    """The log ratio of each class's share of the labels that reach a user, to its share in training."""
    problem, graph = folds.problem, undirected(folds.problem.network)
    scale = diags_array(inverse_sqrt_degrees(graph))
    step = csr_array(alpha * scale @ graph @ scale).astype(np.float32)
    seeds = np.zeros((graph.shape[0], folds.count, len(problem.classes)), np.float32)
    seeds[problem.train] = folds.is_training[:, :, None] * folds.targets[:, None]
    spread = spread_labels(step.dot, seeds.reshape(len(seeds), -1), 1, _SPREADING_STEPS)
    reached, prior = folds.out_of_fold(spread).astype(float), folds.targets.mean(axis=0)
    totals = reached.sum(axis=1, keepdims=True)
    # A faint signal moves a user only a little from the class frequencies.
    smoothing = 0.05 * totals[problem.train].mean() + 1e-12
    shares = (reached + smoothing * prior) / (totals + smoothing)
    return lambda users: np.log(shares[users] + 1e-3) - np.log(prior + 1e-3)


def _margins(folds: Folds, features: Sparse, fits: slice, seed: int) -> Floats:
    """Users by (fits × classes). Of two classes, only the second has an SVM."""
    train = folds.problem.train
    targets = folds.targets[:, 1:] if folds.targets.shape[1] == 2 else folds.targets
    train_signs = (folds.is_training[:, fits, None] * (2 * targets[:, None] - 1)).reshape(len(train), -1)
    signs, costs = np.zeros((2, features.shape[0], train_signs.shape[1]))
    signs[train], costs[train] = train_signs, _COST * equal_class_weights(folds.problem.labels)[:, None]
    return svm_margins(features, signs, costs, seed)


def _per_class(margins: Floats) -> UserRows:
    margins = np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins
    return margins.astype(np.float32).__getitem__
