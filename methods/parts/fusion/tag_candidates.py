"""From signals to each post's candidate tags, with the features that they are reranked by."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import gen_batches

from socialbench.arrays import Floats, Ints, Ragged, count_pairs, divide
from socialbench.problems.hashtags import HashtagProblem, given_tags
from socialbench.problems.posts import Posts

from ..kernels.largest import largest
from .tag_habits import Habit
from .tag_signals import MOST_NEIGHBOURS, Signals, cells

_DEPTH = 30
_RANK_OFFSET = 5
_CELLS_AT_ONCE = 8_000_000


class Candidates(NamedTuple):
    query: Ints
    tag: Ints
    features: Floats
    """The first is the sum of the reciprocal ranks that the signals give."""


class Suggester:
    def __init__(
        self, problem: HashtagProblem, signals: list[Signals], habits: list[Habit], candidates: int
    ) -> None:
        self._signals, self._habits, self._candidates = signals, habits, candidates
        train, tags = problem.train, problem.train_tags
        self._uses = tags.sum(axis=0)
        self._popular, _ = largest(self._uses[None], _DEPTH)
        # The extra row stays empty, for an unknown owner, whose number is -1.
        by_user, by_item = (
            count_pairs(owner, np.arange(len(train)), (owners + 1, len(train)))
            for owner, owners in ((train.user, problem.users), (train.item, problem.items))
        )
        self._user_posts, self._item_posts = by_user.sum(axis=1), by_item.sum(axis=1)
        users = (by_user @ tags).sign().sum(axis=0)
        self._of_tag = np.column_stack([self._uses / len(train), users, divide(users, self._uses, 0.0)])
        self._queries_at_once = _CELLS_AT_ONCE // max(len(self._uses), min(len(train), MOST_NEIGHBOURS)) + 1

    def suggest(self, queries: Posts) -> Iterator[Candidates]:
        for rows in gen_batches(len(queries), self._queries_at_once):
            posts = queries.take(np.arange(rows.start, rows.stop))
            signals = [own for signal in self._signals for own in signal(posts).values()]
            tops = [largest(own, _DEPTH) for own in signals]
            chosen, votes = self._merged(posts, [own for own, _ in tops])
            query, tag = chosen.owners, chosen.values
            columns = [
                votes,
                self._of_tag[tag],
                self._user_posts[posts.user[query]],
                self._item_posts[posts.item[query]],
            ]
            for own, (top, values) in zip(signals, tops, strict=True):
                best = np.append(values, 0)[top.offsets[:-1]] * (np.diff(top.offsets) > 0)
                value = cells(own, query, tag)
                columns += [value, divide(value, best[query], 0.0).clip(-1)]
            columns += [own for habit in self._habits for own in habit(posts, query, tag)]
            if len(query):
                yield Candidates(query + rows.start, tag, np.column_stack(columns).astype(np.float32))

    def _merged(self, posts: Posts, lists: list[Ragged]) -> tuple[Ragged, Floats]:
        lists = [*lists, self._popular.take(np.zeros(len(posts), np.int64))]
        query, tag = (
            np.concatenate([own.owners for own in lists]),
            np.concatenate([own.values for own in lists]),
        )
        rank = np.concatenate([np.arange(len(own.values)) - own.offsets[own.owners] for own in lists])
        # A tag that only held-out posts have is known by name here, but its like in the test would not be.
        kept = (self._uses[tag] > 0) & (cells(given_tags(posts, len(self._uses)), query, tag) == 0)
        votes = csr_array(
            (1 / (rank[kept] + _RANK_OFFSET), (query[kept], tag[kept])), (len(posts), len(self._uses))
        )
        return largest(votes, self._candidates)
