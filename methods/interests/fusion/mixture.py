"""A mixture model: tied Gaussians for a post's embedding, and naive Bayes for each kind of its counts."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax
from sklearn.utils import gen_batches

from socialbench.core.arrays import Floats, Ints, Sparse

_PSEUDO_COUNT = 0.1
_SHRINKAGE = 0.5
_BATCH_SIZE = 2000


class Mixture:
    likelihood: float
    labels: Ints

    def __init__(self, embedding_weight: float, count_weights: tuple[float, ...]) -> None:
        self._embedding_weight, self._weights = embedding_weight, count_weights

    def fit(self, vectors: Floats, counts: list[Sparse], shares: Floats, rounds: int) -> Self:
        scatter = vectors.T @ vectors
        for _ in range(rounds):
            sizes = shares.sum(axis=0) + 1e-3
            centres = shares.T @ vectors / sizes[:, None]
            covariance = (scatter - (centres.T * sizes) @ centres) / len(shares)
            covariance += np.eye(len(covariance)) * (_SHRINKAGE * covariance.diagonal().mean() + 1e-6)
            self._directions = self._embedding_weight * np.linalg.solve(covariance, centres.T)
            self._priors, self._offsets = np.log(sizes), -(centres * self._directions.T).sum(axis=1) / 2
            self._uses = [matrix.T @ shares for matrix in counts]
            log_joint = self.log_joint(vectors, counts, shares)
            shares = softmax(log_joint, axis=1)
        # These terms are the same for every cluster, but differ between starts.
        log_det, distances = np.linalg.slogdet(covariance)[1], np.trace(np.linalg.solve(covariance, scatter))
        constant = self._embedding_weight * (len(shares) * log_det + distances) / 2
        self.likelihood = float(logsumexp(log_joint, axis=1).sum() - constant)
        self.labels = shares.argmax(axis=1)
        return self

    def log_joint(self, vectors: Floats, counts: list[Sparse], left_out: Floats | None = None) -> Floats:
        """Posts by clusters. `left_out` holds training posts' responsibilities, to take off the counts.

        A vector of zeros is a missing one, and favours no cluster.
        """
        offsets = vectors.any(axis=1, keepdims=True) * self._offsets
        log_joint: Floats = vectors @ self._directions + offsets + self._priors
        for weight, matrix, uses in zip(self._weights, counts, self._uses, strict=True):
            if not matrix.nnz:
                continue
            totals = uses.sum(axis=0) + _PSEUDO_COUNT * len(uses)
            for rows in gen_batches(len(log_joint), _BATCH_SIZE):
                shares = None if left_out is None else left_out[rows]
                log_joint[rows] += weight * _log_likelihood(matrix[rows], uses, totals, shares)
        return log_joint


def _log_likelihood(counts: Sparse, uses: Floats, totals: Floats, left_out: Floats | None) -> Floats:
    others = uses[counts.indices]
    if left_out is not None:
        others = (others - np.repeat(left_out, np.diff(counts.indptr), axis=0)).clip(0)
    # A word or author that no other post has says nothing, and would favour the smallest cluster.
    is_shared = (others.sum(axis=1) > 0.5).astype(float)
    by_post = csr_array((is_shared, np.arange(counts.nnz), counts.indptr), (counts.shape[0], counts.nnz))
    return np.asarray(by_post @ np.log((others + _PSEUDO_COUNT) / totals))
