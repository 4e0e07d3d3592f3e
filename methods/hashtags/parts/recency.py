"""How old a user's training posts are at the time of a query, where either may lack a time."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats, Sparse
from socialbench.problems.posts import Posts

from .tag_counts import posts_by


class Recency:
    """A query without a time is its user's next post, which comes after their mean gap between posts. A
    training post without one is as old as the median of the user's others.
    """

    def __init__(self, train: Posts, users: int) -> None:
        self._time = train.time
        self._posts = posts_by(train.user, users)
        times = pd.Series(train.time).groupby(train.user)
        gap = (times.max() - times.min()) / (times.count() - 1).clip(lower=1)
        self._next = (times.max() + gap).reindex(range(users + 1)).to_numpy()

    def moments(self, queries: Posts) -> Floats:
        """NaN where neither the query nor any training post of its user has a time."""
        return np.where(np.isnan(queries.time), self._next[queries.user], queries.time)

    def ages(self, queries: Posts) -> Sparse:
        """Queries by their user's training posts: one more than the seconds between them, either way."""
        posts = self._posts[queries.user]
        query = np.repeat(np.arange(len(queries)), np.diff(posts.indptr))
        seconds = pd.Series(np.abs(self.moments(queries)[query] - self._time[posts.indices]))
        if seconds.hasnans:
            seconds = seconds.fillna(seconds.groupby(query).transform("median")).fillna(0)
        return csr_array((seconds.to_numpy() + 1, posts.indices, posts.indptr), posts.shape)
