"""Hashtags: which tags should a post have?"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from socialbench.arrays import Bools, Ints, Sparse
from socialbench.method import Method
from socialbench.problems.posts import Posts, ReadMedia
from socialbench.problems.splits import Holdout, Split


@dataclass(frozen=True, eq=False)
class HashtagProblem:
    train: Posts
    """No text holds a marked hashtag, here or in a query."""
    tags: tuple[str, ...]
    """An inner problem keeps its parent's tags, so some may have no training post."""
    train_tags: Sparse
    """Training posts by tags: one where the post has the tag."""
    users: int
    items: int
    follows: Sparse
    read_media: ReadMedia
    valid: Bools
    holdout: Holdout

    def inner_splits(self) -> list[Split[Self, Posts, Sparse]]:
        return [
            Split(self._keep(kept), as_queries(self.train.take(held)), self.train_tags[held], held)
            for kept, held in self.holdout.inner(self.valid, self.train.time, self.train.user)
        ]

    def _keep(self, rows: Ints) -> Self:
        return replace(
            self, train=self.train.take(rows), train_tags=self.train_tags[rows], valid=self.valid[rows]
        )


def as_queries(posts: Posts) -> Posts:
    """Posts as they are when their tags are chosen: nobody has liked them yet."""
    return replace(posts, likes=np.full(len(posts), np.nan))


class HashtagMethod(Method[HashtagProblem, Posts]):
    """`score` gets one batch of posts at a time, and returns posts by `tags`: higher is better."""
