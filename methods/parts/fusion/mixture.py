"""A mixture of Gaussians of one shape for a post's vector, and of naive Bayes for each kind of its counts."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax
from sklearn.utils import gen_batches

from socialbench.arrays import Floats, Ints, Sparse

_PSEUDO_COUNT = 0.1
_SHRINKAGE = 0.5
_POSTS_A_PASS = 2000


class Mixture:
    likelihood: float
    labels: Ints

    def __init__(self, meaning_weight: float, count_weights: tuple[float, ...]) -> None:
        self._meaning_weight, self._weights = meaning_weight, count_weights

    def fit(self, meanings: Floats, counts: list[Sparse], shares: Floats, rounds: int) -> Self:
        scatter = meanings.T @ meanings
        for _ in range(rounds):
            sizes = shares.sum(axis=0) + 1e-3
            centres = shares.T @ meanings / sizes[:, None]
            shape = (scatter - (centres.T * sizes) @ centres) / len(shares)
            shape += np.eye(len(shape)) * (_SHRINKAGE * shape.diagonal().mean() + 1e-6)
            self._directions = self._meaning_weight * np.linalg.solve(shape, centres.T)
            self._priors, self._offsets = np.log(sizes), -(centres * self._directions.T).sum(axis=1) / 2
            self._uses = [own.T @ shares for own in counts]
            logarithms = self.logarithms(meanings, counts, shares)
            shares = softmax(logarithms, axis=1)
        # What every cluster shares is no matter to a post, but differs between starts.
        common = len(shares) * np.linalg.slogdet(shape)[1] + np.trace(np.linalg.solve(shape, scatter))
        self.likelihood = float(logsumexp(logarithms, axis=1).sum() - self._meaning_weight * common / 2)
        self.labels = shares.argmax(axis=1)
        return self

    def logarithms(self, meanings: Floats, counts: list[Sparse], own_shares: Floats | None = None) -> Floats:
        """Posts by clusters. `own_shares` is what these very posts have added to the clusters' counts.

        A vector of zeros is a missing one, and favours no cluster.
        """
        offsets = meanings.any(axis=1, keepdims=True) * self._offsets
        found: Floats = meanings @ self._directions + offsets + self._priors
        for weight, own, uses in zip(self._weights, counts, self._uses, strict=True):
            if not own.nnz:
                continue
            totals = uses.sum(axis=0) + _PSEUDO_COUNT * len(uses)
            for rows in gen_batches(len(found), _POSTS_A_PASS):
                shares = None if own_shares is None else own_shares[rows]
                found[rows] += weight * _of_counts(own[rows], uses, totals, shares)
        return found


def _of_counts(counts: Sparse, uses: Floats, totals: Floats, own_shares: Floats | None) -> Floats:
    others = uses[counts.indices]
    if own_shares is not None:
        others = (others - np.repeat(own_shares, np.diff(counts.indptr), axis=0)).clip(0)
    # A word or author that no other post has says nothing, and would favour the smallest cluster.
    is_shared = (others.sum(axis=1) > 0.5).astype(float)
    by_post = csr_array((is_shared, np.arange(counts.nnz), counts.indptr), (counts.shape[0], counts.nnz))
    return np.asarray(by_post @ np.log((others + _PSEUDO_COUNT) / totals))
