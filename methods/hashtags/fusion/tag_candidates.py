"""From signals to each post's candidate tags, with the features that they are reranked by."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import gen_batches

from socialbench.core.arrays import Floats, Ints, Ragged, divide
from socialbench.problems.hashtags import HashtagProblem, given_tags
from socialbench.problems.posts import Posts

from ...parts.kernels.top_k import top_k
from ..parts.kernels.products import cells
from ..parts.tag_counts import posts_by
from .tag_habits import Habit
from .tag_signals import MOST_NEIGHBOURS, Signals

_DEPTH = 30
_RANK_OFFSET = 5
_CELLS_AT_ONCE = 8_000_000


class CandidateTags(NamedTuple):
    query: Ints
    tag: Ints
    features: Floats
    """The first is the sum of the reciprocal ranks that the signals give."""


class CandidateGenerator:
    def __init__(
        self, problem: HashtagProblem, signals: list[Signals], habits: list[Habit], candidates: int
    ) -> None:
        self._signals, self._habits, self._candidates = signals, habits, candidates
        train, tags = problem.train, problem.train_tags
        self._uses = tags.sum(axis=0)
        self._popular, _ = top_k(self._uses[None], _DEPTH)
        by_user, by_item = posts_by(train.user, problem.users), posts_by(train.item, problem.items)
        self._user_posts, self._item_posts = by_user.sum(axis=1), by_item.sum(axis=1)
        users = (by_user @ tags).sign().sum(axis=0)
        self._of_tag = np.column_stack([self._uses / len(train), users, divide(users, self._uses, 0.0)])
        self._batch_size = _CELLS_AT_ONCE // max(len(self._uses), min(len(train), MOST_NEIGHBOURS)) + 1

    def generate(self, queries: Posts) -> Iterator[CandidateTags]:
        for rows in gen_batches(len(queries), self._batch_size):
            posts = queries.take(np.arange(rows.start, rows.stop))
            signals = [scores for signal in self._signals for scores in signal(posts).values()]
            tops = [top_k(scores, _DEPTH) for scores in signals]
            chosen, votes = self._fuse_ranks(posts, [top for top, _ in tops])
            query, tag = chosen.owners, chosen.values
            columns = [votes, self._of_tag[tag]]
            columns += [self._user_posts[posts.user[query]], self._item_posts[posts.item[query]]]
            for scores, (top, values) in zip(signals, tops, strict=True):
                best = np.append(values, 0)[top.offsets[:-1]] * (np.diff(top.offsets) > 0)
                value = cells(scores, query, tag)
                columns += [value, divide(value, best[query], 0.0).clip(-1)]
            columns += [column for habit in self._habits for column in habit(posts, query, tag)]
            if len(query):
                yield CandidateTags(query + rows.start, tag, np.column_stack(columns).astype(np.float32))

    def _fuse_ranks(self, posts: Posts, tops: list[Ragged]) -> tuple[Ragged, Floats]:
        """Reciprocal rank fusion of each signal's top tags, and of the most popular ones."""
        tops = [*tops, self._popular.take(np.zeros(len(posts), np.int64))]
        query, tag = (
            np.concatenate([top.owners for top in tops]),
            np.concatenate([top.values for top in tops]),
        )
        rank = np.concatenate([np.arange(len(top.values)) - top.offsets[top.owners] for top in tops])
        # A tag that only held-out posts have is known by name here, but a new tag in the test would not be.
        kept = (self._uses[tag] > 0) & (cells(given_tags(posts, len(self._uses)), query, tag) == 0)
        votes = csr_array(
            (1 / (rank[kept] + _RANK_OFFSET), (query[kept], tag[kept])), (len(posts), len(self._uses))
        )
        return top_k(votes, self._candidates)
