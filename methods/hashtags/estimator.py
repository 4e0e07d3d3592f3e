from typing import Any

from scipy.sparse import hstack

from socialbench.core.arrays import Floats
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.posts import Posts

from ..parts.estimators import Adapter, class_scores
from ..parts.lists import one_hot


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
        return hstack([one_hot(owner, max(size, 1)) for owner, size in sides], "csr")
