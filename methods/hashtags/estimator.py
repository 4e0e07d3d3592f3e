from typing import Any

import numpy as np
from scipy.sparse import hstack

from socialbench.arrays import Floats, count_pairs
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.posts import Posts

from ..parts.estimators import Adapter, class_scores


class Estimator(Adapter, HashtagMethod):
    """A user's classifier, with one training row for each tag of each post. It reads the post's text, or
    without texts its user and item.
    """

    def fit(self, problem: HashtagProblem) -> None:
        self._problem, self._has_text = problem, problem.train.text.astype(bool).any()
        self.input_kinds = ("text",) if self._has_text else ("users", "items")
        train = self._inputs(problem.train)
        self._features = self.text_features(train) if self._has_text else self.number_features(train)
        post, tag = problem.train_tags.nonzero()
        self._fitted = self.fresh(problem.tags).fit(self._features(train[post]), tag)

    def score(self, queries: Posts) -> Floats:
        return class_scores(self._fitted, self._features(self._inputs(queries)), len(self._problem.tags))

    def _inputs(self, posts: Posts) -> Any:
        if self._has_text:
            return posts.text
        sides = (posts.user, self._problem.users), (posts.item, self._problem.items)
        rows = np.arange(len(posts))
        return hstack([count_pairs(rows, own, (len(posts), max(size, 1))) for own, size in sides], "csr")
