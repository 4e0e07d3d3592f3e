"""A post's user's earlier training posts."""

from __future__ import annotations

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from socialbench.core.arrays import Floats, Ints, Ragged, Sparse, divide
from socialbench.problems.impressions import Clicks

from .features import PostFeatures

_LONGEST = 200
# Before any date, and small enough that whole seconds stay exact.
_LONG_AGO = -1e15


class EarlierPosts:
    """Finds them by time. If most posts have none, the shuffled order stands in, and all training posts come
    before a query. If few have none, those come before all others, in their shuffled order.

    Using all of a user's other posts would leak: what is missing from them gives away a training post's tags.
    """

    def __init__(self, train: PostFeatures, longest: int) -> None:
        self._is_timed, self._longest = np.isnan(train.time).mean() < 0.5, longest
        places = np.arange(len(train), dtype=float)
        self._moments = (
            np.where(np.isnan(train.time), _LONG_AGO + places, train.time) if self._is_timed else places
        )
        authored = np.flatnonzero(train.user >= 0)
        self._posted = Clicks(train.user[authored], authored, self._moments[authored])

    def __call__(self, posts: PostFeatures, rows: Ints | None) -> Ragged:
        """The latest ones, for each post. `rows` are the posts' positions, if they are training posts."""
        asked = np.where(self._is_timed & ~np.isnan(posts.time), posts.time, np.inf)
        return self._posted.histories(
            posts.user, asked if rows is None else self._moments[rows], self._longest
        )


class HistoryMean:
    """The mean of some features over the user's earlier posts."""

    def __init__(self, train: PostFeatures, features: Sparse | Floats) -> None:
        self._earlier, self._features = EarlierPosts(train, _LONGEST), features

    def __call__(self, posts: PostFeatures, rows: Ints | None, device: torch.device) -> Tensor:
        earlier = self._earlier(posts, rows)
        sums = earlier.counts(self._features.shape[0]) @ self._features
        dense = sums.toarray() if isinstance(sums, csr_array) else sums
        means = divide(dense, np.diff(earlier.offsets)[:, None], 0.0)
        return torch.tensor(means, dtype=torch.float32, device=device)
