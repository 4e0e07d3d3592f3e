"""How old a user's training posts are at the time of a query, where either may lack a time."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats, Ints, Ragged, Sparse
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts

from .kernels.ages import nearest_run, power_law_sums
from .tag_counts import posts_by

# A user with more posts has a long history, which a query can't afford to read post by post.
_LONG_HISTORY = 5000
_RANKED_OF_LONG = 500
_LONG_ERROR = 0.005


class Recency:
    """A post's age is one more than the seconds between it and the query, either way.

    A query without a time is its user's next post, which comes after their mean gap between posts. A
    training post without one is as old as the median of the user's others.
    """

    def __init__(self, problem: HashtagProblem) -> None:
        train, tags, users = problem.train, problem.train_tags, np.arange(problem.users + 1)
        times = pd.Series(train.time).groupby(train.user)
        gap = (times.max() - times.min()) / (times.count() - 1).clip(lower=1)
        self._next = (times.max() + gap).reindex(users).to_numpy()
        self._posts = _Timelines(train.user, train.time, users)
        self._is_long = self._posts.stops - self._posts.starts > _LONG_HISTORY
        used = Ragged.from_csr(csr_array(posts_by(train.user, problem.users) @ tags))
        self._time, self._tag, self._width = train.time, used.values, tags.shape[1]
        # Each user's pairs with a tag, by number.
        self._pairs = Ragged(np.arange(len(used.values)), used.offsets)
        post, tag = tags.nonzero()
        pairs = used.owners * self._width + used.values
        self._uses = _Timelines(train.user[post] * self._width + tag, train.time[post], pairs)
        self._sums = np.append(0, np.nancumsum(self._uses.times))

    def moments(self, queries: Posts) -> Floats:
        """NaN where neither the query nor any training post of its user has a time."""
        return np.where(np.isnan(queries.time), self._next[queries.user], queries.time)

    def activation(self, queries: Posts, decay: float) -> Sparse:
        """Queries by tags: the sum of the ages of the user's uses, each to the power of minus `decay`.

        In a long history, uses of nearly one age count at their mean age. A sum is then at most 0.5% too low.
        """
        pairs, now, uses = (
            self._pairs.take(queries.user % len(self._pairs)),
            self.moments(queries),
            self._uses,
        )
        query, pair = pairs.owners, pairs.values
        starts, untimed, stops = uses.starts[pair], uses.untimed[pair], uses.stops[pair]
        # By Taylor's theorem, ages within a share s of each other err by under (s × (decay + 1/2))² / 8.
        spread = self._is_long[queries.user] * np.sqrt(8 * _LONG_ERROR) / (decay + 0.5)
        sums = power_law_sums(uses.times, self._sums, starts, untimed, now[query], spread[query], decay)
        sums += (stops - untimed) * (self._median_ages(queries) ** -decay)[query]
        return csr_array((sums, self._tag[pair], pairs.offsets), (len(queries), self._width))

    def ranks(self, queries: Posts) -> Sparse:
        """Queries by their user's training posts: 1 for the youngest, 2 for the next, and so on.

        Of a long history, only the 500 youngest with a time are ranked, and 500 without.
        """
        posts, user, now = self._posts, queries.user, self.moments(queries)
        most = np.where(self._is_long[user], _RANKED_OF_LONG, _LONG_HISTORY)
        untimed = posts.untimed[user]
        count = np.minimum(untimed - posts.starts[user], most)
        first = nearest_run(posts.times, posts.starts[user], untimed, now, count)
        starts, stops = (
            np.append(first, untimed),
            np.append(first + count, posts.stops[user].clip(max=untimed + most)),
        )
        ranked = Ragged.from_slices(posts.order, starts, stops)
        query, post = ranked.owners % len(queries), ranked.values
        ages = np.abs(now[query] - self._time[post]) + 1
        ages = np.where(np.isnan(ages), self._median_ages(queries)[query], ages)
        ranks = csr_array((ages, (query, post)), (len(queries), len(self._time)))
        query = Ragged.from_csr(ranks).owners
        ranks.data[np.lexsort((ranks.data, query))] = np.arange(ranks.nnz) - ranks.indptr[query] + 1
        return ranks

    def _median_ages(self, queries: Posts) -> Floats:
        """Over the user's posts that have a time. If none has, 1."""
        posts, ages = self._posts, np.ones(len(queries))
        timed = posts.untimed[queries.user] > posts.starts[queries.user]
        user, now = queries.user[timed], self.moments(queries)[timed]
        starts, stops, middle = posts.starts[user], posts.untimed[user], []
        for count in (stops - starts + 1) // 2, (stops - starts) // 2 + 1:
            first = nearest_run(posts.times, starts, stops, now, count)
            middle.append(np.maximum(now - posts.times[first], posts.times[first + count - 1] - now))
        ages[timed] += np.mean(middle, axis=0)
        return ages


class _Timelines:
    """Events in the `order` of their key, then of their time. Those of each `wanted` key run from `starts`
    to `stops`, and from `untimed` on they have no time.
    """

    def __init__(self, keys: Ints, times: Floats, wanted: Ints) -> None:
        self.order = np.lexsort((times, keys))
        self.times = times[self.order]
        halves = 2 * keys[self.order] + np.isnan(self.times)
        self.starts, self.untimed, self.stops = (np.searchsorted(halves, 2 * wanted + n) for n in range(3))
